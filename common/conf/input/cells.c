#include "conf/input/cells.h"

#include <csv.h>
#include <stdlib.h>

#include "conf/value.h"
#include "web/url/address.h"

enum {
    ROW_MAX_LENGTH = 256 * KIB, /* of a row that spans lines */
    CELL_GROWTH = KIB,          /* libcsv enlarges its buffer by so much at a time */
    NO_SEPARATOR = 0xff,        /* a byte that UTF-8 never has */
};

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

/* Tells a file's name, such as "seeds.csv", from a host. No top-level domain is one of these. */
static bool is_file_ending(struct str label)
{
    static const char endings[] =
        "csv|tsv|txt|xls|xlsx|xlsm|ods|numbers|doc|docx|odt|rtf|pdf|json|xml|htm|html|php|"
        "gif|jpg|jpeg|png";
    struct str found;
    return value_choose(endings, label, &found) >= 0;
}

/* Stricter than the URL Standard, which takes "Notes", "1.5", "seeds.csv" and "ann@a.org" for hosts. */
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

static void add_cell(void *bytes, size_t len, void *context)
{
    struct cells *cells = context;
    struct cell cell = {.whole = str_trim(arena_copy(&cells->texts, (struct str){bytes, len}))};
    cell.text = unwrap(cell.whole);
    cell.kind = kind_of(cell.text);
    cells->items = mem_grow(cells->items, cells->count, &cells->capacity, sizeof cell);
    cells->items[cells->count++] = cell;
}

static struct csv_parser make_parser(char separator, unsigned char options)
{
    struct csv_parser parser;
    csv_init(&parser, options);
    csv_set_delim(&parser, separator ? separator : NO_SEPARATOR);
    csv_set_blk_size(&parser, CELL_GROWTH);
    return parser;
}

static bool parse_row(struct cells *cells, struct str row, char separator, unsigned char options)
{
    cells->count = 0;
    arena_reset(&cells->texts);
    struct csv_parser parser = make_parser(separator, options);
    bool is_valid = csv_parse(&parser, row.ptr, row.len, add_cell, NULL, cells) == row.len &&
                    csv_fini(&parser, add_cell, NULL, cells) == 0;
    csv_free(&parser);
    return is_valid;
}

bool cells_split(struct cells *cells, struct str row, char separator)
{
    bool is_valid = parse_row(cells, row, separator, CSV_STRICT | CSV_STRICT_FINI);
    if (!is_valid && !parse_row(cells, row, separator, 0))
        mem_check(NULL); /* only a lack of memory fails a parser that is not strict */
    if (!cells->count)
        add_cell(NULL, 0, cells);
    return is_valid;
}

static void note_row_end(int terminator, void *has_ended)
{
    (void)terminator;
    *(bool *)has_ended = true;
}

size_t cells_join_lines(const struct str *lines, size_t count, char separator, struct buf *row)
{
    struct csv_parser parser = make_parser(separator, CSV_STRICT | CSV_REPALL_NL);
    bool has_ended = false, is_valid = true;
    size_t used = 0;
    for (row->len = 0; is_valid && !has_ended && used < count && row->len < ROW_MAX_LENGTH; used++) {
        size_t start = row->len;
        buf_add(row, lines[used]);
        buf_add_char(row, '\n');
        size_t len = row->len - start;
        is_valid = csv_parse(&parser, row->ptr + start, len, NULL, note_row_end, &has_ended) == len;
    }
    csv_free(&parser);
    row->len = has_ended ? row->len - 1 : lines[0].len;
    return has_ended ? used : 1;
}

size_t cells_find_separator(struct str row)
{
    bool in_quotes = false;
    for (size_t i = 0; i < row.len; i++) {
        char c = row.ptr[i];
        in_quotes ^= c == '"';
        if (!in_quotes && (c == '\t' || c == ',' || c == ';'))
            return i;
    }
    return STR_NONE;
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
    arena_free(&cells->texts);
    *cells = (struct cells){0};
}
