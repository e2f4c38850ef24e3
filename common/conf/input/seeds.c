#include "conf/input/seeds.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "conf/input/layout.h"
#include "conf/input/lines.h"
#include "web/url/url_variant.h"

/* The rows that are read ahead: the sample for the layout, and the most lines of a quoted cell. */
enum { WINDOW = 64 };

/* How long a row from a pipe is held back while more rows are awaited. */
#define READ_AHEAD_TIME (200 * MILLISECOND)

struct row {
    struct buf text;
    uint64_t number;
    bool too_long;
};

struct seed_file {
    struct seeds_reader *reader;
    struct lines lines;
    struct row window[WINDOW];
    struct str texts[2 * WINDOW]; /* the window twice over, so that its rows are side by side from `first` */
    size_t first, count;
    struct layout layout;
    struct cells cells;
    struct buf joined, url;
    int64_t deadline; /* of the reading ahead */
    bool has_layout, has_told_of_guess;
};

static struct row *row_at(struct seed_file *file, size_t place)
{
    return &file->window[(file->first + place) % WINDOW];
}

static void drop_rows(struct seed_file *file, size_t count)
{
    file->first = (file->first + count) % WINDOW;
    file->count -= count;
}

static bool is_comment(struct str text)
{
    return str_starts(text, STR("#")) || str_starts(text, STR("// "));
}

/* "#,url" and "#1;..." are rows of a table, not comments. */
static bool is_comment_line(struct str line)
{
    size_t len = 1;
    while (len < line.len && ascii_is_digit(line.ptr[len]))
        len++;
    return is_comment(line) && !(len < line.len && (line.ptr[len] == ',' || line.ptr[len] == ';'));
}

/* A row of a table goes on in the next line for as long as a quote is open. */
static bool has_whole_row(const struct seed_file *file)
{
    bool is_open = false;
    for (size_t i = 0; i < file->count; i++) {
        struct str line = file->texts[file->first + i];
        for (size_t at = 0; at < line.len; at++)
            is_open ^= line.ptr[at] == '"';
        if (!is_open || !file->layout.separator)
            return true;
    }
    return false;
}

/* Whether the rows so far can be used without waiting for more. To guess the layout, one must have a URL. */
static bool has_enough(struct seed_file *file)
{
    if (file->has_layout)
        return has_whole_row(file);
    for (size_t i = 0; i < file->count; i++) {
        if (!layout_split_lone_row(&file->cells, file->texts[file->first + i]))
            cells_split(&file->cells, file->texts[file->first + i], 0);
        if (cells_find(&file->cells, CELL_BARE_URL) != STR_NONE)
            return true;
    }
    return false;
}

/* False at the end of the file, and also if a pipe has paused and there are rows to get on with. */
static bool next_line(struct seed_file *file, struct str *line)
{
    if (lines_await(&file->lines, file->deadline))
        return lines_next(&file->lines, line);
    if (has_enough(file))
        return false;
    if (file->reader->on_pause)
        file->reader->on_pause(file->reader->context);
    bool has_line = lines_next(&file->lines, line);
    file->deadline = clock_now() + READ_AHEAD_TIME;
    return has_line;
}

static void fill_window(struct seed_file *file)
{
    for (struct str line; file->count < WINDOW && next_line(file, &line);) {
        struct str trimmed = str_trim(line);
        if (!trimmed.len || is_comment_line(trimmed))
            continue;
        /* Drop the remark of "URL # remark". In a table, a # is part of its cell. */
        size_t remark = MIN(str_find(line, STR(" #")), str_find(line, STR("\t# ")));
        if (remark != STR_NONE && !file->layout.separator) {
            cells_split(&file->cells, str_head(line, remark), 0);
            const struct cell *cell = &file->cells.items[0];
            if (cell->kind >= CELL_BARE_URL && str_find_char(cell->text, ' ') == STR_NONE)
                line = str_trim(str_head(line, remark));
        }
        struct row *row = row_at(file, file->count++);
        row->text.len = 0;
        buf_add(&row->text, line);
        file->texts[row - file->window] = file->texts[row - file->window + WINDOW] = buf_str(&row->text);
        row->number = file->lines.number;
        row->too_long = file->lines.too_long;
    }
}

static void tell(struct seed_file *file, const struct row *row, const char *text)
{
    struct error message;
    error_set(&message, "%s:%" PRIu64 ": %s", file->lines.name, row->number, text);
    if (file->reader->on_bad_line)
        file->reader->on_bad_line(file->reader->context, message.text);
    else
        log_warn("%s", message.text);
}

/* Always true, since the reading goes on. The line is not shown: any part of it may be a password. */
static bool skip(struct seed_file *file, const char *what, const char *why)
{
    struct error message;
    error_set(&message, "skipped: the %s %s", what, why);
    file->reader->bad_lines++;
    tell(file, row_at(file, 0), message.text);
    return true;
}

/* Excel's "sep=;", which it may have quoted or padded with empty cells. */
static char take_declared_separator(struct seed_file *file)
{
    struct str line = file->count ? buf_str(&row_at(file, 0)->text) : STR("");
    line = str_skip(line, str_starts(line, STR("\"")));
    if (!str_starts_nocase(line, STR("sep=")) || line.len == strlen("sep="))
        return 0;
    drop_rows(file, 1);
    return line.ptr[strlen("sep=")];
}

static void settle_layout(struct seed_file *file, struct str path)
{
    file->deadline = clock_now() + READ_AHEAD_TIME;
    fill_window(file);
    char declared = take_declared_separator(file);
    bool spreadsheet = str_equal_nocase(str_skip(path, str_find_last_char(path, '.')), STR(".csv"));
    file->layout = layout_guess(&file->texts[file->first], file->count, declared, spreadsheet);
    if (file->layout.doubtful_header != STR_NONE)
        tell(file, row_at(file, file->layout.doubtful_header),
             "this is taken as a header; if it names a host, write http:// before that");
    if (file->layout.doubt)
        tell(file, row_at(file, file->layout.doubtful_row), file->layout.doubt);
    drop_rows(file, file->layout.heading_rows);
    file->has_layout = true;
}

/* In a cell of a table a URL may have spaces. Alone on a line, it is more likely followed by a remark. */
static bool deliver(struct seed_file *file, const struct cell *cell, bool may_have_spaces,
                    struct error *error)
{
    struct str text = cell->text;
    if (cell->kind < CELL_BARE_URL || str_find_char(text, '\0') != STR_NONE)
        return skip(file, "line", "is not a URL");
    bool spaced = str_find_char(text, ' ') != STR_NONE;
    if (str_find_char(text, '\n') != STR_NONE ||
        (spaced && str_find(str_skip(text, str_find_char(text, ' ')), STR("://")) != STR_NONE))
        return skip(file, "line", "holds more than one URL; give each a line of its own");
    if (spaced && !may_have_spaces)
        return skip(file, "line", "has a space; write %20 if that is part of the URL, or # before a remark");

    struct url url;
    file->url.len = 0;
    enum url_result result = url_from_user(&file->url, text, &url);
    if (result != URL_OK)
        return skip(file, "URL", url_result_text(result));
    if (!file->has_told_of_guess && lines_is_guessed(&file->lines, text)) {
        tell(file, row_at(file, 0), LINES_GUESS);
        file->has_told_of_guess = true;
    }
    file->reader->urls++;
    struct buf route = {0};
    if (file->reader->keeps_routes)
        url_add_route(&route, &url, text, &url);
    bool is_taken = file->reader->on_url(file->reader->context, &url, error);
    buf_free(&route);
    return is_taken;
}

static bool read_table_row(struct seed_file *file, struct str row, struct error *error)
{
    const struct layout *layout = &file->layout;
    const struct cells *cells = &file->cells;
    cells_split(&file->cells, row, layout->separator);
    size_t column = cells->count == 1 ? 0 : layout->column, width = cells_width(cells);
    if (!width || (width == 1 && is_comment(cells->items[0].text)))
        return true;
    if (column >= width || cells->items[column].kind < CELL_BARE_URL)
        return skip(file, "line", "has no URL in the column of URLs");
    /* The extra cells may be the rest of the URL, unless they come from a sentence such as "Hello, world". */
    if (layout->width && width > layout->width && layout->separator != '\t' &&
        str_find(row, (struct str){(char[]){layout->separator, ' '}, 2}) == STR_NONE)
        return skip(file, "line", "has more cells than the header; put the URL in quotes");
    return deliver(file, &cells->items[column], true, error);
}

static bool read_list_row(struct seed_file *file, struct error *error)
{
    struct cells *cells = &file->cells;
    struct str line = str_trim(buf_str(&row_at(file, 0)->text));
    if (layout_split_lone_row(cells, line)) {
        size_t column = cells_find(cells, CELL_URL);
        if (column == STR_NONE)
            column = cells_find(cells, CELL_BARE_URL);
        for (size_t i = column + 1; i < cells->count; i++)
            if (cells->items[i].kind >= cells->items[column].kind)
                return skip(file, "line", "holds more than one URL; give each a line of its own");
        return deliver(file, &cells->items[column], true, error);
    }
    cells_split(cells, line, 0);
    return !cells_width(cells) || is_comment(cells->items[0].text) ||
           deliver(file, &cells->items[0], str_starts(line, STR("\"")), error);
}

static bool read_rows(struct seed_file *file, struct error *error)
{
    for (fill_window(file); file->count; fill_window(file)) {
        const struct row *row = row_at(file, 0);
        size_t used = 1;
        bool go_on;
        if (row->too_long) {
            go_on = skip(file, "line", "is too long");
        } else if (file->layout.separator) {
            used = cells_join_lines(&file->texts[file->first], file->count, file->layout.separator,
                                    &file->joined);
            go_on = read_table_row(file, buf_str(&file->joined), error);
        } else {
            go_on = read_list_row(file, error);
        }
        if (!go_on)
            return false;
        drop_rows(file, used);
    }
    return true;
}

bool seeds_read(const char *path, struct seeds_reader *reader, struct error *error)
{
    struct seed_file file = {.reader = reader};
    if (!lines_open(&file.lines, path, error))
        return false;
    struct seeds_reader before = *reader;
    settle_layout(&file, str_of(path));
    bool good = read_rows(&file, error);
    if (good && reader->urls == before.urls && reader->bad_lines > before.bad_lines)
        good = error_set(error, "%s has no URL; give one on each line, or in a column", file.lines.name);

    for (size_t i = 0; i < WINDOW; i++)
        buf_free(&file.window[i].text);
    cells_free(&file.cells);
    buf_free(&file.joined);
    buf_free(&file.url);
    return lines_close(&file.lines, error) && good;
}
