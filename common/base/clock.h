/* clock - time, always as microseconds in an int64_t. */
#pragma once

#include <stdint.h>

#define MILLISECOND INT64_C(1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

enum { CLOCK_TEXT_SIZE = 32 };

/* Never goes back, and is the same in all processes. For durations. */
int64_t clock_now(void);

/* The same, but cheaper, and up to a few milliseconds behind. */
int64_t clock_coarse(void);

/* Since 1970. For what is stored or shown. */
int64_t clock_wall(void);

void clock_sleep(int64_t duration);

/* Writes a wall time as 2026-01-31T23:59:59.123Z, and returns `text`. */
char *clock_iso(char text[CLOCK_TEXT_SIZE], int64_t wall);
