#include "web/text/table.h"

#include "web/text/measure.h"

enum { LONG_CELL = 1000 }; /* bytes; without headers, such a cell is a column of the page */

static const struct tree_node *row_after(const struct tree_node *table, const struct tree_node *node)
{
    do {
        if (!node || (table_is_row_group(node) && node->first))
            node = node ? node->first : table->first;
        else
            node = node->next || node->parent == table ? node->next : node->parent->next;
    } while (node && node->tag != HTML_TR);
    return node;
}

static uint16_t span_of(const struct tree_node *cell, struct str name)
{
    uint64_t span;
    bool is_given = str_to_u64(str_trim(tree_attribute(cell, name)), &span) && span;
    return is_given ? (uint16_t)MIN(span, UINT16_MAX) : 1;
}

static void place_cells(struct table_walk *walk)
{
    size_t column = 0;
    walk->columns = 0;
    TREE_EACH(cell, walk->row) {
        if (!tree_is_cell(cell))
            continue;
        while (column < TABLE_MAX_COLUMNS && walk->spanned[column])
            column++;
        if (column == TABLE_MAX_COLUMNS) {
            walk->overflows = true;
            break;
        }
        while (walk->columns < column)
            walk->cells[walk->columns++] = NULL;
        walk->cells[walk->columns++] = cell;
        size_t end = column + span_of(cell, STR("colspan"));
        for (uint16_t rows = span_of(cell, STR("rowspan")); column < MIN(end, TABLE_MAX_COLUMNS); column++)
            walk->spanned[column] = rows;
    }
    for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++)
        walk->spanned[i] = (uint16_t)(walk->spanned[i] - (walk->spanned[i] > 0));
}

bool table_next_row(struct table_walk *walk)
{
    for (const struct tree_node *row; (row = row_after(walk->table, walk->row));) {
        if (walk->row && walk->row->parent != row->parent)
            memset(walk->spanned, 0, sizeof walk->spanned);
        walk->row = row;
        place_cells(walk);
        if (walk->columns && !measure_is_empty(row))
            return true;
    }
    return false;
}

static bool is_all_bold(const struct tree_node *cell)
{
    TREE_EACH(node, cell)
        if (node->text)
            return node->text == cell->text && (node->tag == HTML_B || node->tag == HTML_STRONG);
    return true;
}

bool table_row_is_header(const struct table_walk *walk)
{
    if (walk->row->parent->tag == HTML_THEAD)
        return true;
    for (size_t i = 0; i < walk->columns; i++)
        if (walk->cells[i] && walk->cells[i]->tag != HTML_TH && !is_all_bold(walk->cells[i]))
            return false;
    return walk->row->text > 0;
}

enum table_kind table_kind_of(const struct tree_node *table)
{
    struct str role = tree_attribute(table, STR("role"));
    if (str_equal(role, STR("presentation")) || str_equal(role, STR("none")))
        return TABLE_LAYOUT;

    struct table_walk walk = {.table = table};
    size_t rows = 0, columns = 0, longest = 0;
    unsigned holds = 0;
    bool has_headers = false;
    for (; table_next_row(&walk); rows++) {
        size_t filled = 0;
        TREE_EACH(cell, walk.row) {
            filled += tree_is_cell(cell) && !measure_is_empty(cell);
            has_headers |= cell->tag == HTML_TH;
            longest = MAX(longest, cell->text);
        }
        columns = MAX(columns, filled);
        holds |= walk.row->holds;
    }
    bool fits = columns > 1 && !walk.overflows && !(holds & (HOLDS_LISTING | HOLDS_TABLE));
    if (holds & HOLDS_TITLE)
        return TABLE_LAYOUT;
    if (has_headers)
        return fits ? TABLE_GRID : rows > 1 ? TABLE_RECORDS : TABLE_LAYOUT;
    bool is_short = longest < LONG_CELL && !(holds & (HOLDS_HEADING | HOLDS_LIST));
    return fits && is_short && rows > 1 ? TABLE_GRID : TABLE_LAYOUT;
}
