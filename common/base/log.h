/* log - the three kinds of trouble: warn and go on, fatal for the environment, panic for a broken invariant.
 * Each is one line on standard error, after the program's name, with control characters removed. */
#pragma once

#include "base/mem.h"

enum exit_code { EXIT_DONE, EXIT_TROUBLE, EXIT_USAGE, EXIT_STOPPED, EXIT_FAULTS };

void log_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* Exits with EXIT_TROUBLE. The message names the thing, the cause and the way out. */
_Noreturn void log_fatal(const char *format, ...) PRINTF_LIKE(1, 2);

/* Exits with EXIT_USAGE. */
_Noreturn void log_usage(const char *format, ...) PRINTF_LIKE(1, 2);

/* Aborts. Nothing from the network may lead here. */
_Noreturn void log_panic(const char *format, ...) PRINTF_LIKE(1, 2);

/* Gives `handler` the message of log_fatal() before the exit. It returns whether to print it as well. */
void log_on_fatal(bool (*handler)(const char *message));

/* Appends events and warnings to this file from now on. A log that cannot be written is no reason to stop. */
void log_open(const char *path);

/* One dated line in the file of log_open(), and nowhere else. */
void log_event(const char *format, ...) PRINTF_LIKE(1, 2);
