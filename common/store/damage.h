/* damage - what this process does about a damaged store.
 *
 * Damage to one row or body costs only its page: the reader names it here, and goes on. Damage that leaves no
 * way on ends the process. That includes a crash inside LMDB, which trusts its file and follows whatever it
 * finds. */
#pragma once

#include "store/store.h"

/* Warns, once for each text, that something damaged is passed over. For any thread. */
void damage_pass_over(const char *format, ...) PRINTF_LIKE(1, 2);

/* How many such warnings there have been. A command that had any exits with EXIT_FAULTS. */
uint64_t damage_count(void);

/* Gives `handler` the cause of damage that ends the process, before it is reported as usual. That may be in a
 * signal handler. */
void damage_on_fatal(void (*handler)(const char *cause));

/* The rest is for the files of the store. */
void damage_tell_handler(const char *cause);

/* From now on, a crash that the next two put down to the store is reported as damage. */
void damage_catch_crashes(void);

/* The directory of the store in which this thread has a transaction, and whether it is looking up a row. */
extern _Thread_local const char *volatile damage_directory;
extern _Thread_local volatile bool damage_is_in_lookup;
