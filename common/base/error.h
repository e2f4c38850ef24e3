/* error - why a function returned false, as one line for the user: the thing, the cause and the way out. */
#pragma once

#include "base/mem.h"

struct error {
    char text[512];
};

/* Always false, so that a failing function can `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
