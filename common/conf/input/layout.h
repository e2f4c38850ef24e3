/* layout - tell from the first rows of a seed file whether it is a plain list or a table, and where a table
 * keeps its URLs. No I/O.
 *
 * A URL may hold commas and semicolons, so they count as separators only with further evidence: a header, a
 * file named .csv, a URL that follows one, or a space or a quote in the row. */
#pragma once

#include "conf/input/cells.h"

struct layout {
    char separator;      /* 0 for a plain list */
    size_t column;       /* of the URLs */
    size_t width;        /* of the header, or 0 if there is none */
    size_t heading_rows; /* titles and the header, which are skipped in silence */
    const char *doubt;   /* what could be read another way, for the user; or NULL */
    size_t doubtful_row;
    size_t doubtful_header; /* the row of a header that could be one of hosts, or STR_NONE */
};

/* `declared` is the separator of a "sep=" line, or 0. `spreadsheet` is whether the file's name says so. */
struct layout layout_guess(const struct str *rows, size_t count, char declared, bool spreadsheet);

/* For a row of a plain list: whether it plainly has several cells, as "URL<TAB>remark". If so they are left
 * in `cells`. */
bool layout_split_lone_row(struct cells *cells, struct str row);
