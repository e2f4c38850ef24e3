/* cells - the cells of one row of a spreadsheet saved as text, and what each seems to hold. No I/O. */
#pragma once

#include "base/buf.h"

enum cell_kind {
    CELL_EMPTY,
    CELL_OTHER,
    CELL_BARE_URL, /* example.com/a, or just example.com */
    CELL_URL,      /* with its scheme */
};

struct cell {
    struct str whole; /* trimmed, without its quotes; quotes inside it are still doubled */
    struct str text;  /* that, without the <> or the like that people put around a URL */
    bool quoted;
    bool spaced; /* a space came before it, as after a comma in a sentence */
    enum cell_kind kind;
};

/* Views of the row. All zeros is an empty list. */
struct cells {
    struct cell *items;
    size_t count, capacity;
};

enum cells_result {
    CELLS_WHOLE,
    CELLS_OPEN,   /* the last cell's quote is not closed, so it may go on in the next line */
    CELLS_BROKEN, /* text follows a closing quote */
};

/* A `separator` of 0 makes one cell. A cell whose quotes are wrong is taken as it stands. */
enum cells_result cells_split(struct cells *cells, struct str row, char separator);

/* Splits the row that begins at lines[0], and returns how many lines it has. If that is more than one, the
 * cells are views of `joined`. A quote that these lines do not close is a slip, and swallows none of them. */
size_t cells_split_lines(struct cells *cells, const struct str *lines, size_t count, char separator,
                         struct buf *joined);

/* For a row whose first cell holds no separator unless it is quoted: splits it at the tab, comma or semicolon
 * that follows that cell. Returns the separator, or 0 if there is none. */
char cells_split_record(struct cells *cells, struct str row);

/* Appends `part` of a cell, with the quotes inside it no longer doubled. */
void cells_add_plain(struct buf *out, const struct cell *cell, struct str part);

/* Without the empty cells at the end. */
size_t cells_width(const struct cells *cells);

/* The place of the first cell of at least this kind, or STR_NONE. */
size_t cells_find(const struct cells *cells, enum cell_kind kind);

void cells_free(struct cells *cells);
