#include "base/clock.h"

#include <stdio.h>
#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec / 1000;
}

int64_t clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t clock_coarse(void)
{
    return read_clock(CLOCK_MONOTONIC_COARSE);
}

int64_t clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

void clock_sleep(int64_t duration)
{
    nanosleep(&(struct timespec){duration / SECOND, duration % SECOND * 1000}, NULL);
}

char *clock_iso(char text[CLOCK_TEXT_SIZE], int64_t wall)
{
    struct tm parts;
    gmtime_r(&(time_t){wall / SECOND}, &parts);
    size_t len = strftime(text, CLOCK_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(text + len, CLOCK_TEXT_SIZE - len, ".%03dZ", (int)(wall % SECOND / MILLISECOND));
    return text;
}
