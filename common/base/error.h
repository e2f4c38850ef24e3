/* error - why a function returned false, as one line for the user: the thing, the cause and the way out. */
#pragma once

#include "base/mem.h"

struct error {
    char text[512];
};

/* Always false, so that a failing function can `return error_set(...)`. */
#define error_set(error, ...) (error_format(error, __VA_ARGS__), error_false())

void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Inline, so that compilers and analysers can see it. */
static inline bool error_false(void)
{
    return false;
}
