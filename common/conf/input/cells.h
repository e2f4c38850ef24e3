/* cells - split one row of a spreadsheet with libcsv, and tell which cells hold URLs. No I/O. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"

enum cell_kind {
    CELL_EMPTY,
    CELL_OTHER,
    CELL_BARE_URL, /* example.com/a, or just example.com */
    CELL_URL,      /* with its scheme */
};

struct cell {
    struct str whole; /* unquoted and trimmed */
    struct str text;  /* the same, without the <> or the like that people put around a URL */
    enum cell_kind kind;
};

/* All zeros is an empty list. The texts last until the next split. */
struct cells {
    struct cell *items;
    size_t count, capacity;
    struct arena texts;
};

/* Makes at least one cell, and exactly one if `separator` is 0. False if the quotes break the rules of CSV;
 * the stray ones are then kept as text. */
bool cells_split(struct cells *cells, struct str row, char separator);

/* A quoted cell may hold line breaks. This puts the row that begins at lines[0] in `row`, and returns how
 * many lines it has. A quote that the lines do not close properly is taken as a typo, and the row is one
 * line. */
size_t cells_join_lines(const struct str *lines, size_t count, char separator, struct buf *row);

/* The offset of the first tab, comma or semicolon outside quotes, or STR_NONE. */
size_t cells_find_separator(struct str row);

/* The number of cells, without the empty ones at the end. */
size_t cells_width(const struct cells *cells);

/* The index of the first cell of at least this kind, or STR_NONE. */
size_t cells_find(const struct cells *cells, enum cell_kind kind);

void cells_free(struct cells *cells);
