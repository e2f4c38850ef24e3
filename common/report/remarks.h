/* remarks - the sentences that go with a result, such as "3 links not checked: still queued". They are worded
 * once, and both the command line and the dashboard show them. All zeros is an empty list. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"

struct remark {
    const char *label; /* one word for its topic, or "" if it continues the remark before it */
    struct str text;   /* commands in it are between backticks */
};

struct remarks {
    struct remark *list;
    size_t count;

    /* Private. */
    size_t capacity;
    struct arena arena;
};

/* `label` must outlast the list. */
void remarks_add(struct remarks *remarks, const char *label, const char *format, ...) PRINTF_LIKE(3, 4);

/* These two write to standard error: a warning for each, or an indented table with the labels. */
void remarks_warn(const struct remarks *remarks);
void remarks_print(const struct remarks *remarks);

/* An array of {label, text}. */
void remarks_add_json(struct buf *out, const char *name, const struct remarks *remarks);

/* Leaves an empty list. */
void remarks_free(struct remarks *remarks);
