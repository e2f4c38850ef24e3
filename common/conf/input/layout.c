#include "conf/input/layout.h"

#include <stdlib.h>

#include "base/arena.h"
#include "conf/value.h"

/* In the order in which they win a tie. */
static const char separators[] = {'\t', ';', ',', '|'};

enum { HEADING_MAX_LENGTH = 40 };

struct sample {
    const struct str *rows;
    size_t count;
    struct cells cells;
    struct arena arena;
};

/* How surely a heading names a column of URLs: 2 for "url" or "link", 1 for "Shop URL", otherwise 0. */
static int rank_heading(const struct cell *cell)
{
    static const char names[] =
        "url|urls|uri|seed|seeds|link|links|href|address|addresses|adresse|website|websites|"
        "webseite|web|site|sites|homepage|domain|domains|host|hostname|page|pages|loc";
    struct str text = cell->text, found;
    if (text.len > HEADING_MAX_LENGTH || str_find_char(text, '/') != STR_NONE)
        return 0;
    for (size_t start = 0, end = 0; end <= text.len; end++) {
        if (end < text.len && ascii_is_alpha(text.ptr[end]))
            continue;
        if (value_choose(names, str_skip(str_head(text, end), start), &found) >= 0)
            return found.len == text.len ? 2 : 1;
        start = end + 1;
    }
    return 0;
}

static int rank_header(const struct cells *cells)
{
    int best = 0;
    for (size_t i = 0; i < cells->count; i++)
        best = MAX(best, rank_heading(&cells->items[i]));
    return cells_find(cells, CELL_BARE_URL) == STR_NONE ? best : 0;
}

static bool has_path(struct str url)
{
    size_t slashes = str_find(url, STR("//"));
    return str_find_char(slashes == STR_NONE ? url : str_skip(url, slashes + 2), '/') != STR_NONE;
}

/* Whether the row is plainly several cells, rather than one URL that has the separator in it. */
static bool shows_table(const struct cells *cells, struct str row, char separator)
{
    size_t first = cells_find(cells, CELL_BARE_URL);
    if (cells->count < 2 || first == STR_NONE)
        return false;
    if (first > 0 || separator == '\t' || cells_width(cells) == 1 || !has_path(cells->items[0].text))
        return true;
    row = str_trim(row);
    return cells->items[1].kind == CELL_URL ||
           str_find_char(str_skip(row, cells->items[0].whole.len), ' ') != STR_NONE ||
           str_starts(row, STR("\"")) || str_ends(row, STR("\""));
}

bool layout_split_lone_row(struct cells *cells, struct str row)
{
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (str_find_char(row, separators[i]) == STR_NONE)
            continue;
        cells_split(cells, row, separators[i]);
        if (shows_table(cells, row, separators[i]))
            return true;
    }
    return false;
}

/* What the rows say of one separator. */
struct evidence {
    size_t with_url, split, shown; /* rows with a URL; those that it splits; those that show a table */
    size_t first_split, width;
    bool uneven;
    bool named;           /* a row before the URLs has a heading for them */
    size_t heading_width; /* of the last row before the URLs */
};

static struct evidence weigh(struct sample *sample, char separator)
{
    struct evidence evidence = {0};
    const struct cells *cells = &sample->cells;
    for (size_t row = 0; row < sample->count; row++) {
        cells_split(&sample->cells, sample->rows[row], separator);
        if (cells_find(cells, CELL_BARE_URL) == STR_NONE) {
            if (!evidence.with_url && cells_width(cells)) {
                evidence.heading_width = cells->count;
                evidence.named |= cells->count > 1 && rank_header(cells);
            }
            continue;
        }
        evidence.with_url++;
        evidence.shown += shows_table(cells, sample->rows[row], separator);
        if (cells->count > 1 && !evidence.split++) {
            evidence.first_split = row;
            evidence.width = cells->count;
        }
        evidence.uneven |= cells->count != evidence.width;
    }
    return evidence;
}

static void choose_separator(struct sample *sample, bool spreadsheet, struct layout *layout)
{
    size_t best = 0;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        struct evidence evidence = weigh(sample, separators[i]);
        if (2 * evidence.split <= evidence.with_url)
            continue;
        bool even = !evidence.uneven;
        bool headed = evidence.named || (even && evidence.heading_width == evidence.width);
        size_t score = 2 * evidence.shown + (headed ? evidence.split : 0) + (spreadsheet && even);
        if (score > best) {
            best = score;
            layout->separator = separators[i];
        } else if (!score && even && !layout->doubt) {
            layout->doubt =
                "each line is taken as one URL; if it has columns, add a header row or a first line "
                "such as sep=,";
            layout->doubtful_row = evidence.first_split;
        }
    }
    if (layout->separator)
        layout->doubt = NULL;
}

/* A row that spans lines takes the place of its first, and leaves the others empty. */
static void join_rows(struct sample *sample, char separator)
{
    struct str *rows = arena_zalloc(&sample->arena, (sample->count + 1) * sizeof *rows);
    struct buf joined = {0};
    for (size_t row = 0, used; row < sample->count; row += used) {
        used = cells_join_lines(sample->rows + row, sample->count - row, separator, &joined);
        rows[row] = used > 1 ? arena_copy(&sample->arena, buf_str(&joined)) : sample->rows[row];
    }
    sample->rows = rows;
    buf_free(&joined);
}

/* A title may look like a URL, as "Example.com" does. It is known by being alone in a row above the header.
 */
static size_t find_first_data_row(struct sample *sample, char separator)
{
    size_t lone = STR_NONE;
    for (size_t row = 0; row < sample->count; row++) {
        const struct cells *cells = &sample->cells;
        cells_split(&sample->cells, sample->rows[row], separator);
        if (cells_find(cells, CELL_BARE_URL) == STR_NONE) {
            if (cells_width(cells) > 1 && rank_header(cells))
                lone = STR_NONE;
        } else if (cells_width(cells) > 1 || cells_find(cells, CELL_URL) != STR_NONE) {
            return MIN(lone, row);
        } else {
            lone = MIN(lone, row);
        }
    }
    return MIN(lone, sample->count);
}

/* The last of the rows before the data that is a header, or STR_NONE. */
static size_t find_header(struct sample *sample, char separator, size_t first_data_row)
{
    for (size_t row = first_data_row; row-- > 0;) {
        cells_split(&sample->cells, sample->rows[row], separator);
        if (!cells_width(&sample->cells) || str_find(sample->rows[row], STR("//")) != STR_NONE)
            continue;
        if (separator ? sample->cells.count > 1 : rank_header(&sample->cells) == 2)
            return row;
    }
    return STR_NONE;
}

/* Headings such as "site.name,site.link", as exports of nested records have them, look like hosts. */
static bool is_dotted_header(const struct cells *cells)
{
    bool names_urls = false;
    for (size_t i = 0; i < cells_width(cells); i++) {
        struct str text = cells->items[i].text;
        size_t dot = str_find_last_char(text, '.');
        if (dot == STR_NONE || dot + 1 == text.len || !ascii_is_alpha(text.ptr[dot + 1]) ||
            str_find_char(text, '/') != STR_NONE)
            return false;
        names_urls |= rank_heading(&(struct cell){.text = str_skip(text, dot + 1)}) > 0;
    }
    return names_urls && cells_width(cells) > 1;
}

struct column {
    size_t urls, with_scheme;
    int heading;
};

/* A column with a few URLs among its notes loses to one that is full of them, whatever their headings. */
static int rank_column(const struct column *column, size_t most_urls)
{
    if (!column->urls || 2 * column->urls <= most_urls)
        return 0;
    return 1 + 2 * column->heading + (2 * column->with_scheme > column->urls ? 3 : 0);
}

static void choose_column(struct sample *sample, size_t header, size_t first_data_row, struct layout *layout)
{
    struct column *columns = NULL;
    size_t count = 0, capacity = 0, most_urls = 0;
    for (size_t row = MIN(header, first_data_row); row < sample->count; row++) {
        cells_split(&sample->cells, sample->rows[row], layout->separator);
        for (size_t i = 0; i < sample->cells.count; i++) {
            if (i == count) {
                columns = mem_grow(columns, count, &capacity, sizeof *columns);
                columns[count++] = (struct column){0};
            }
            const struct cell *cell = &sample->cells.items[i];
            if (row == header) {
                columns[i].heading = rank_heading(cell);
                continue;
            }
            columns[i].urls += cell->kind >= CELL_BARE_URL;
            columns[i].with_scheme += cell->kind == CELL_URL;
            most_urls = MAX(most_urls, columns[i].urls);
        }
    }
    int best = 0;
    for (size_t i = 0; i < count; i++) {
        int rank = rank_column(&columns[i], most_urls);
        if (rank > best) {
            best = rank;
            layout->column = i;
            layout->doubt = NULL;
        } else if (rank && rank == best) {
            layout->doubt =
                "several columns hold URLs, and only the first is taken; to choose, head one \"url\"";
            layout->doubtful_row = first_data_row;
        }
    }
    free(columns);
}

struct layout layout_guess(const struct str *rows, size_t count, char declared, bool spreadsheet)
{
    struct sample sample = {.rows = rows, .count = count};
    struct layout layout = {.separator = declared, .doubtful_header = STR_NONE};
    if (!declared)
        choose_separator(&sample, spreadsheet, &layout);
    if (layout.separator)
        join_rows(&sample, layout.separator);

    size_t first_data_row = find_first_data_row(&sample, layout.separator);
    size_t header = find_header(&sample, layout.separator, first_data_row);
    if (header == STR_NONE && first_data_row + 1 < count) {
        cells_split(&sample.cells, sample.rows[first_data_row], layout.separator);
        if (is_dotted_header(&sample.cells)) {
            layout.doubtful_header = first_data_row;
            header = first_data_row++;
        }
    }
    if (header != STR_NONE) {
        layout.width = sample.cells.count;
        layout.heading_rows = header + 1;
        while (layout.heading_rows < count && !sample.rows[layout.heading_rows].len)
            layout.heading_rows++;
    }
    if (layout.separator)
        choose_column(&sample, header, first_data_row, &layout);
    else if (header != STR_NONE)
        layout.doubt = NULL; /* the header says that there is one column */
    cells_free(&sample.cells);
    arena_free(&sample.arena);
    return layout;
}
