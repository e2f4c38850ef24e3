#include "conf/input/cells.h"

#include <stdlib.h>

#include "conf/value.h"
#include "web/url/address.h"

enum { ROW_MAX_LENGTH = 256 * KIB }; /* of one that spans lines */

static bool has_scheme(struct str text)
{
    size_t len = 0;
    while (len < text.len && ascii_is_alpha(text.ptr[len]))
        len++;
    return len && str_starts(str_skip(text, len), STR("://"));
}

static bool is_name_byte(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || c == '-' || c == '_' || c == '.' ||
           (unsigned char)c >= 0x80;
}

/* No top-level domain is one of these. */
static bool is_file_ending(struct str label)
{
    static const char endings[] =
        "csv|tsv|txt|xls|xlsx|xlsm|ods|numbers|doc|docx|odt|rtf|pdf|json|xml|htm|html|php|"
        "gif|jpg|jpeg|png";
    struct str found;
    return value_choose(endings, label, &found) >= 0;
}

/* Stricter than the URL Standard, to which "Notes", "1.5", "seeds.csv" and "ann@example.com" are all hosts.
 */
static bool is_bare_url(struct str text)
{
    if (str_starts(text, STR("//")))
        text = str_skip(text, 2);
    struct address address;
    if (str_starts(text, STR("[")))
        return address_parse(str_cut(&(struct str){text.ptr + 1, text.len - 1}, ']'), &address);

    size_t len = 0;
    while (len < text.len && is_name_byte(text.ptr[len]))
        len++;
    struct str host = str_head(text, len), rest = str_skip(text, len);
    bool has_port = rest.len > 1 && rest.ptr[0] == ':' && ascii_is_digit(rest.ptr[1]);
    if (!len || (rest.len && !has_port && *rest.ptr != '/' && *rest.ptr != '?' && *rest.ptr != '#'))
        return false;
    if (str_equal_nocase(host, STR("localhost")) || address_parse(host, &address))
        return true;
    host.len -= str_ends(host, STR("."));
    size_t dot = str_find_last_char(host, '.');
    struct str last_label = dot == STR_NONE ? host : str_skip(host, dot + 1);
    bool named =
        last_label.len >= 2 && !ascii_is_digit(*last_label.ptr) && (has_port || !is_file_ending(last_label));
    return named && (dot == STR_NONE ? has_port : dot > 0);
}

static enum cell_kind kind_of(struct str text)
{
    if (!text.len)
        return CELL_EMPTY;
    if (has_scheme(text))
        return CELL_URL;
    return is_bare_url(text) ? CELL_BARE_URL : CELL_OTHER;
}

static struct str skip_spaces(struct str text, char separator)
{
    while (text.len && *text.ptr != separator && ascii_is_space(*text.ptr))
        text = str_skip(text, 1);
    return text;
}

/* `*rest` begins with a quote. If the cell is whole, `*rest` moves to the separator after it. */
static enum cells_result take_quoted(struct str *rest, char separator, struct cell *cell)
{
    size_t end = 1;
    for (;; end++) {
        if (end >= rest->len)
            return CELLS_OPEN;
        if (rest->ptr[end] != '"')
            continue;
        if (end + 1 == rest->len || rest->ptr[end + 1] != '"')
            break;
        end++;
    }
    struct str after = skip_spaces(str_skip(*rest, end + 1), separator);
    if (after.len && *after.ptr != separator)
        return CELLS_BROKEN;
    cell->text = str_skip(str_head(*rest, end), 1);
    cell->quoted = true;
    *rest = after;
    return CELLS_WHOLE;
}

/* Takes off what surrounds a URL that was copied from a mail, a script or a word processor. */
static struct str unwrap(struct str text)
{
    static const struct str wrappers[][2] = {
        {STR_INIT("'"), STR_INIT("'")},
        {STR_INIT("<"), STR_INIT(">")},
        {STR_INIT("\u201c"), STR_INIT("\u201d")},
    };
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        struct str inside = str_skip(text, wrappers[i][0].len);
        if (str_starts(text, wrappers[i][0]) && str_ends(inside, wrappers[i][1]))
            return str_head(inside, inside.len - wrappers[i][1].len);
    }
    return text;
}

enum cells_result cells_split(struct cells *cells, struct str row, char separator)
{
    enum cells_result result = CELLS_WHOLE;
    for (cells->count = 0;; row = str_skip(row, 1)) {
        struct cell cell = {.spaced = str_starts(row, STR(" "))};
        row = skip_spaces(row, separator);
        if (result == CELLS_WHOLE && str_starts(row, STR("\"")))
            result = take_quoted(&row, separator, &cell);
        if (!cell.quoted) {
            cell.text = str_head(row, separator ? str_find_char(row, separator) : STR_NONE);
            row = str_skip(row, cell.text.len);
        }
        cell.whole = str_trim(cell.text);
        cell.text = unwrap(cell.whole);
        cell.kind = kind_of(cell.text);
        cells->items = mem_grow(cells->items, cells->count, &cells->capacity, sizeof cell);
        cells->items[cells->count++] = cell;
        if (!row.len)
            return result;
    }
}

size_t cells_split_lines(struct cells *cells, const struct str *lines, size_t count, char separator,
                         struct buf *joined)
{
    enum cells_result result = cells_split(cells, lines[0], separator);
    if (result != CELLS_OPEN)
        return 1;
    joined->len = 0;
    buf_add(joined, lines[0]);
    for (size_t used = 1; result == CELLS_OPEN && used < count && joined->len < ROW_MAX_LENGTH; used++) {
        buf_add_char(joined, '\n');
        buf_add(joined, lines[used]);
        if (str_find_char(lines[used], '"') != STR_NONE)
            result = cells_split(cells, buf_str(joined), separator);
        if (result == CELLS_WHOLE)
            return used + 1;
    }
    cells_split(cells, lines[0], separator);
    return 1;
}

char cells_split_record(struct cells *cells, struct str row)
{
    char separator = 0;
    bool in_quotes = false;
    for (size_t i = 0; i < row.len && !separator; i++) {
        char c = row.ptr[i];
        in_quotes ^= c == '"';
        if (!in_quotes && (c == '\t' || c == ',' || c == ';'))
            separator = c;
    }
    cells_split(cells, row, separator);
    return separator;
}

void cells_add_plain(struct buf *out, const struct cell *cell, struct str part)
{
    for (size_t i = 0; i < part.len; i += cell->quoted && part.ptr[i] == '"' ? 2 : 1)
        buf_add_char(out, part.ptr[i]);
}

size_t cells_width(const struct cells *cells)
{
    size_t width = cells->count;
    while (width && cells->items[width - 1].kind == CELL_EMPTY)
        width--;
    return width;
}

size_t cells_find(const struct cells *cells, enum cell_kind kind)
{
    for (size_t i = 0; i < cells->count; i++)
        if (cells->items[i].kind >= kind)
            return i;
    return STR_NONE;
}

void cells_free(struct cells *cells)
{
    free(cells->items);
    *cells = (struct cells){0};
}
