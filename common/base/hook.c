#include "base/hook.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/clock.h"

/* The rest of an environment variable that begins "PROGRAM:", if that names this program. */
static bool setting(const char *variable, struct str *rest)
{
    *rest = str_of(getenv(variable));
    return str_equal(str_cut(rest, ':'), str_of(program_invocation_short_name));
}

static void trace(const char *point)
{
    const char *path = getenv("RINGCRAWL_TRACE");
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
    if (fd < 0)
        return;
    dprintf(fd, "%s %d %s\n", program_invocation_short_name, getpid(), point);
    close(fd);
}

void hook_crash(const char *point)
{
    static uint64_t passed;
    struct str rest;
    uint64_t fatal;
    trace(point);
    if (setting("RINGCRAWL_CRASH", &rest) && str_equal(str_cut(&rest, ':'), str_of(point)) &&
        str_to_u64(str_cut(&rest, ':'), &fatal) && ++passed == fatal &&
        open(rest.ptr, O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0)
        raise(SIGKILL);
}

int64_t hook_delay(const char *name, int64_t usual)
{
    struct str rest;
    return setting("RINGCRAWL_NO_DELAY", &rest) && str_equal(rest, str_of(name)) ? 0 : usual;
}

static bool is_chosen(const char *variable, struct str url)
{
    struct str text;
    return setting(variable, &text) && str_find(url, text) != STR_NONE;
}

/* Loops for ever, with the sandbox's CPU timer ticking each millisecond so that its limit is soon reached. */
static void spin(void)
{
    struct itimerval timer;
    getitimer(ITIMER_VIRTUAL, &timer);
    timer.it_value = timer.it_interval = (struct timeval){.tv_usec = timer.it_interval.tv_sec * MILLISECOND};
    setitimer(ITIMER_VIRTUAL, &timer, NULL);
    for (volatile bool spins = true; spins;)
        clock_now(); /* ThreadSanitizer delivers signals only within library calls */
}

/* The memory is never touched, so it counts against the limit but costs the machine nothing. */
static void hoard(void)
{
    static void *volatile blocks[64];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = mem_alloc(64 * MIB);
}

void hook_page(struct str url)
{
    struct str rest;
    uint64_t milliseconds;
    if (is_chosen("RINGCRAWL_POISON", url))
        raise(SIGSEGV);
    if (is_chosen("RINGCRAWL_SPIN", url))
        spin();
    if (is_chosen("RINGCRAWL_HOARD", url))
        hoard();
    if (!setting("RINGCRAWL_SLEEP", &rest) || !str_to_u64(rest, &milliseconds))
        return;
    /* A signal does not cut the sleep short, as it would not cut real work short. */
    for (int64_t left = (int64_t)milliseconds * MILLISECOND, end = clock_now() + left; left > 0;
         left = end - clock_now())
        clock_sleep(left);
}
