/* row - one document of a corpus: named members, packed into bytes that can cross a pipe or wait in a file.
 * Every format of a corpus is written from these. No I/O but a spill's. */
#pragma once

#include <jansson.h>

#include "base/spill.h"

enum row_kind {
    ROW_TEXT,
    ROW_JSON,    /* any other value, as JSON */
    ROW_PRIVATE, /* bytes for the export itself, which no format writes */
};

/* Views of the row. */
struct row_member {
    const char *name;
    enum row_kind kind;
    struct str value;
};

void row_add(struct spill *row, const char *name, enum row_kind kind, struct str value);

/* Adds each member of a JSON object. */
void row_add_all(struct spill *row, json_t *object);

/* Takes the next member that is not private from `*rest`, which starts as the whole row. */
bool row_next(struct str *rest, struct row_member *member);

/* The value of a member that is not private, and of one that is. Its `ptr` is NULL if there is none. */
struct str row_get(struct str row, const char *name);
struct str row_get_private(struct str row, const char *name);

/* Appends the row as a line of JSON. */
void row_add_json(struct buf *out, struct str row);
