#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"

enum { MESSAGE_SIZE = 2048 };

static int log_fd = -1;
static bool (*fatal_handler)(const char *message);

/* No allocation here: this also reports that there is no memory. */
#define FORMAT_MESSAGE(message, format)                         \
    do {                                                        \
        va_list arguments;                                      \
        va_start(arguments, format);                            \
        vsnprintf(message, sizeof(message), format, arguments); \
        va_end(arguments);                                      \
        remove_controls(message);                               \
    } while (0)

static void remove_controls(char *message)
{
    for (unsigned char *c = (unsigned char *)message; *c; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
            c[0] = c[1] = ' ';
        else if (*c < ' ' || *c == 0x7f)
            *c = ' ';
    }
}

static void to_file(const char *message)
{
    char date[CLOCK_TEXT_SIZE];
    if (log_fd >= 0)
        dprintf(log_fd, "%s %s[%d]: %s\n", clock_iso(date, clock_wall()), program_invocation_short_name,
                getpid(), message);
}

static void to_stderr(const char *message)
{
    dprintf(STDERR_FILENO, "%s: %s\n", program_invocation_short_name, message);
}

void log_open(const char *path)
{
    if (log_fd >= 0)
        close(log_fd);
    log_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

void log_on_fatal(bool (*handler)(const char *message))
{
    fatal_handler = handler;
}

void log_event(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    FORMAT_MESSAGE(message, format);
    to_file(message);
}

void log_warn(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    FORMAT_MESSAGE(message, format);
    to_file(message);
    to_stderr(message);
}

void log_fatal(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    FORMAT_MESSAGE(message, format);
    to_file(message);
    /* Never unlocked: a second thread that fails must not end the process before the handler has run. */
    static pthread_mutex_t ending = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&ending);
    bool (*handler)(const char *) = fatal_handler;
    fatal_handler = NULL;
    if (!handler || handler(message))
        to_stderr(message);
    fflush(stdout);
    _exit(EXIT_TROUBLE);
}

void log_usage(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    FORMAT_MESSAGE(message, format);
    to_stderr(message);
    _exit(EXIT_USAGE);
}

void log_panic(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    FORMAT_MESSAGE(message, format);
    to_file(message);
    to_stderr(message);
    abort();
}
