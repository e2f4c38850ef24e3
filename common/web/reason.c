#include "web/reason.h"

#include <stddef.h>

static const struct {
    const char *name, *meaning;
    enum { SKIPPED, FAILED } fate;
} reasons[REASON_COUNT] = {
#define REASON(id, name, fate, meaning) [REASON_##id] = {name, meaning, fate},
#include "web/reasons.def"
#undef REASON
};

const char *reason_name(enum reason reason)
{
    return reason < REASON_COUNT ? reasons[reason].name : NULL;
}

const char *reason_meaning(enum reason reason)
{
    return reason < REASON_COUNT ? reasons[reason].meaning : NULL;
}

bool reason_is_failure(enum reason reason)
{
    return reason < REASON_COUNT && reasons[reason].fate == FAILED;
}
