/* pattern - lists of the user's regular expressions: PCRE2, compiled to machine code. All zeros is an empty
 * list. Any thread may match. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct patterns {
    struct pattern *items;
    size_t count; /* with the inherited ones, which are not among `items` */
    const struct patterns *inherited;
};

/* Compiles a copy of `text`. The error says what is wrong, and where. */
bool patterns_add(struct patterns *patterns, struct str text, struct error *error);

/* The text of the first pattern that matches somewhere in `subject`, or NULL. It allocates nothing after a
 * thread's first call. A pattern that backtracks past a fixed limit counts as no match. */
const char *patterns_match(const struct patterns *patterns, struct str subject);

/* A new list that begins with those of `inherited`. They are shared, not compiled again, so `inherited` must
 * not change or be freed while this list is in use. */
struct patterns patterns_after(const struct patterns *inherited);

/* Leaves an empty list. */
void patterns_free(struct patterns *patterns);
