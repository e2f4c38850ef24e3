/* reason - why a URL failed or was skipped. The list is reasons.def. */
#pragma once

#include <stdbool.h>

enum reason {
    REASON_NONE,
#define REASON(id, name, fate, meaning) REASON_##id,
#include "web/reasons.def"
#undef REASON
    REASON_COUNT
};

#define REASON_BIT(reason) (1U << (reason))

/* Both are NULL for REASON_NONE. */
const char *reason_name(enum reason reason);
const char *reason_meaning(enum reason reason);

/* True if such a URL has failed, and false if it was skipped. */
bool reason_is_failure(enum reason reason);
