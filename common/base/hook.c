#include "base/hook.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"

/* What follows this program's name in the variable. */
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

void hook_page(struct str url)
{
    struct str rest;
    uint64_t milliseconds;
    if (setting("RINGCRAWL_POISON", &rest) && str_find(url, rest) != STR_NONE)
        raise(SIGSEGV);
    if (!setting("RINGCRAWL_SLEEP", &rest) || !str_to_u64(rest, &milliseconds))
        return;
    /* Like real work, it goes on after a signal. */
    for (int64_t left = (int64_t)milliseconds * MILLISECOND, end = clock_now() + left; left > 0;
         left = end - clock_now())
        clock_sleep(left);
}
