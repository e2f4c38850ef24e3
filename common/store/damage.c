#include "store/damage.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/set.h"

_Thread_local const char *volatile damage_directory;
_Thread_local volatile bool damage_is_in_lookup;

static const int crashes[] = {SIGBUS, SIGSEGV, SIGABRT};
static struct sigaction earlier[COUNT_OF(crashes)];
static void (*fatal_handler)(const char *cause);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct set named;

void damage_pass_over(const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    int len = vsnprintf(buf_reserve(&text, 4 * KIB), 4 * KIB, format, arguments);
    va_end(arguments);
    text.len = (size_t)MIN(len, 4 * KIB - 1);
    pthread_mutex_lock(&mutex);
    if (set_add(&named, hash_64(buf_str(&text), 0))) {
        progress_clear();
        log_warn("damaged, and passed over: %s", text.ptr);
    }
    pthread_mutex_unlock(&mutex);
    buf_free(&text);
}

uint64_t damage_count(void)
{
    pthread_mutex_lock(&mutex);
    uint64_t count = named.count;
    pthread_mutex_unlock(&mutex);
    return count;
}

void damage_on_fatal(void (*handler)(const char *cause))
{
    fatal_handler = handler;
}

void damage_tell_handler(const char *cause)
{
    if (fatal_handler)
        fatal_handler(cause);
}

/* SIGBUS is the store's anywhere in a transaction, since bodies are read straight from the map. */
static void on_crash(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    bool was_sent = info->si_code <= 0; /* or else the fault happens again when we return */
    if (!damage_directory || (was_sent && info->si_pid != getpid()) ||
        (number != SIGBUS && !damage_is_in_lookup)) {
        for (size_t i = 0; i < COUNT_OF(crashes); i++)
            sigaction(crashes[i], &earlier[i], NULL);
        if (was_sent)
            raise(number);
        return;
    }
    const char *cause = number == SIGBUS ? "the file is cut short, or the disk cannot read it"
                                         : "some of its pages are overwritten";
    damage_tell_handler(cause);
    progress_clear();
    const char *const parts[] = {program_invocation_short_name, ": ",  damage_directory,
                                 "/data.mdb is damaged: ",      cause, "; restore it from a copy\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        file_write_all(STDERR_FILENO, str_of(parts[i]));
    _exit(EXIT_TROUBLE);
}

static void install(void)
{
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i],
                  &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_ONSTACK | SA_SIGINFO},
                  &earlier[i]);
}

void damage_catch_crashes(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}
