/* table - tell a table of data from one that lays out a page, and find where its cells stand. The tree has
 * been through measure_tree(). */
#pragma once

#include "web/html/tree.h"

enum { TABLE_MAX_COLUMNS = 256 }; /* a wider table is no grid */

enum table_kind {
    TABLE_LAYOUT,  /* its cells are only blocks, one after another */
    TABLE_GRID,    /* rows and columns of short text */
    TABLE_RECORDS, /* data, but no grid could hold it: one column, or cells with listings or tables */
};

enum table_kind table_kind_of(const struct tree_node *table);

/* A walk over the rows that have anything in them. Begin with all zeros but `table`. */
struct table_walk {
    const struct tree_node *table, *row;
    const struct tree_node *cells[TABLE_MAX_COLUMNS]; /* NULL where a cell spans from above or the left */
    size_t columns;                                   /* up to the row's last cell */
    bool overflows;                                   /* some row had more than fit */
    uint16_t spanned[TABLE_MAX_COLUMNS];              /* rows still covered from above */
};

bool table_next_row(struct table_walk *walk);

/* Whether the walk's row names the columns. */
bool table_row_is_header(const struct table_walk *walk);

static inline bool table_is_row_group(const struct tree_node *node)
{
    return node->tag == HTML_THEAD || node->tag == HTML_TBODY || node->tag == HTML_TFOOT;
}
