/* inih is not used: it reads neither UTF-16 nor quotes, and cuts a pattern or a password at " ;". */
#include "conf/input/config_file.h"

#include <stdlib.h>

#include "conf/input/cells.h"
#include "conf/input/lines.h"
#include "web/url/url.h"

struct config_reader {
    struct settings *settings;
    char *folder; /* of the file, or NULL if that is the current one */
    const struct lines *lines;
    struct buf host;
    struct cells cells;
};

/* Word processors curl them. */
static const struct {
    struct str open, close;
} quotes[] = {
    {STR_INIT("\""), STR_INIT("\"")},
    {STR_INIT("'"), STR_INIT("'")},
    {STR_INIT("\u201c"), STR_INIT("\u201d")},
    {STR_INIT("\u2018"), STR_INIT("\u2019")},
};

static bool is_blank_or_comment(struct str text)
{
    text = str_trim(text);
    return !text.len || *text.ptr == '#' || *text.ptr == ';';
}

/* Where a comment begins: after a space, and outside the brackets of a pattern or a User-Agent. */
static size_t find_comment(struct str text)
{
    size_t depth = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '\\')
            i++;
        else if (c == '(' || c == '[')
            depth++;
        else if ((c == ')' || c == ']') && depth)
            depth--;
        else if ((c == '#' || c == ';') && !depth && i && ascii_is_space(text.ptr[i - 1]))
            return i;
    }
    return STR_NONE;
}

/* `text` follows an opening quote. Nothing is escaped, so the closing one is the first that ends the line. */
static size_t find_closing_quote(struct str text, struct str quote)
{
    for (size_t i = 0; i < text.len; i++)
        if (str_starts(str_skip(text, i), quote)) {
            size_t after = i + quote.len;
            while (after < text.len && ascii_is_space(text.ptr[after]))
                after++;
            if (after == text.len || text.ptr[after] == '#' || text.ptr[after] == ';')
                return i;
        }
    return STR_NONE;
}

/* Takes the quotes or the comment off `*value`. Returns what is wrong, or NULL. */
static const char *unwrap(struct str *value, bool secret)
{
    struct str text = str_trim(*value);
    for (size_t i = 0; i < COUNT_OF(quotes); i++)
        if (str_starts(text, quotes[i].open)) {
            text = str_skip(text, quotes[i].open.len);
            size_t end = find_closing_quote(text, quotes[i].close);
            *value = str_head(text, end);
            return end == STR_NONE ? "the value opens a quote and does not end with it" : NULL;
        }
    size_t comment = find_comment(*value);
    if (secret && comment != STR_NONE)
        return "cannot tell whether # or ; begins a comment here; put the value in quotes";
    *value = str_trim(str_head(*value, comment));
    return NULL;
}

static bool set_host(struct config_reader *reader, struct str name, struct error *error)
{
    if (str_starts(name, STR("*.")) || str_starts(name, STR(".")))
        str_cut(&name, '.');
    struct buf text = {0};
    struct url url;
    reader->host.len = 0;
    if (url_from_user(&text, name, &url) == URL_OK && url.port == url.path &&
        url_path_and_query(&url).len == 1 && !url_userinfo(&url).len) {
        struct str host = url_hostname(&url);
        if (str_find_char(host, '*') == STR_NONE && str_find_char(host, ',') == STR_NONE)
            buf_add(&reader->host, str_head(host, host.len - str_ends(host, STR("."))));
    }
    buf_free(&text);
    return reader->host.len ||
           error_set(error, "a section names one host, with no port or path, as in [host example.com]");
}

static bool read_section(struct config_reader *reader, struct str line, struct error *error)
{
    line = str_trim(str_head(line, find_comment(line)));
    if (!str_ends(line, STR("]")))
        return error_set(error, "a section's line ends with ], as in [host example.com]");
    struct str title = str_trim(str_skip(str_head(line, line.len - 1), 1));
    if (str_equal_nocase(title, STR("global"))) {
        reader->host.len = 0;
        return true;
    }
    struct str name = str_skip(title, strlen("host"));
    if (!str_starts_nocase(title, STR("host")) || !name.len || !ascii_is_space(*name.ptr) ||
        unwrap(&name, false))
        return error_set(error, "unknown section; write [host example.com] or [global]");
    return set_host(reader, name, error);
}

static size_t span_name(struct str line, const char *others)
{
    size_t len = 0;
    while (len < line.len &&
           (ascii_is_alpha(line.ptr[len]) || (line.ptr[len] && strchr(others, line.ptr[len]))))
        len++;
    return len;
}

static bool set(struct config_reader *reader, const struct option_row *option, struct str value,
                struct error *error)
{
    lines_warn_of_guess(reader->lines, value);
    return settings_set_in(reader->settings, buf_cstr(&reader->host), option, value, reader->folder, error);
}

static bool set_as_typed(struct config_reader *reader, const struct option_row *option, struct str value,
                         struct error *error)
{
    const char *fault = unwrap(&value, option->flags & OPTION_SECRET);
    return fault ? error_set(error, "%s: %s", option->name, fault) : set(reader, option, value, error);
}

static bool read_setting(struct config_reader *reader, struct str line, struct error *error)
{
    bool quoted = str_starts(line, STR("\""));
    line = str_skip(line, quoted);
    if (str_starts(line, STR("--")))
        line = str_skip(line, 2);
    /* "max pages" is a name, but of "password swordfish" only the first word may be shown. */
    struct str name = str_trim(str_head(line, span_name(line, "-_ ")));
    if (!options_find(name))
        name = str_head(line, span_name(line, "-_0123456789"));
    line = str_skip(line, name.len);
    if (quoted && !str_starts(line, STR("\"")))
        return error_set(error, "expected NAME = VALUE");
    struct str rest = str_trim(str_skip(line, quoted)), value = str_skip(rest, 1);
    bool assigns = str_starts(rest, STR("=")) || str_starts(rest, STR(":"));
    const struct option_row *option = options_find(name);

    if (option && option->type == VALUE_SWITCH && is_blank_or_comment(rest))
        value = STR("on");
    else if (!name.len || !assigns)
        return error_set(error, "expected %s = VALUE, or # before a title or a remark",
                         option ? option->name : "NAME");
    else if (!option)
        return options_require(name, error) != NULL;
    return set_as_typed(reader, option, value, error);
}

static bool read_line(struct config_reader *reader, struct str line, struct error *error)
{
    if (is_blank_or_comment(line))
        return true;
    return *line.ptr == '[' ? read_section(reader, line, error) : read_setting(reader, line, error);
}

/* Whether the cell after a name is its value, and not the rest of "delay<TAB>= 1" or of "insecure ; why". */
static bool is_value(const struct option_row *option, struct str cell, struct str line, size_t separator)
{
    if (line.ptr[separator] == ',')
        return true;
    if (line.ptr[separator] == ';')
        return !ascii_is_space(line.ptr[separator - 1]) &&
               !str_starts(str_skip(line, separator), STR("; ")) &&
               (str_find_char(cell, ' ') == STR_NONE || option->type != VALUE_SWITCH);
    return !is_blank_or_comment(cell) && *cell.ptr != '=' && *cell.ptr != ':';
}

static bool is_header(const struct cells *cells)
{
    struct str found;
    return cells_width(cells) > 1 &&
           value_choose("name|option|setting|key", cells->items[0].whole, &found) >= 0 &&
           str_equal_nocase(cells->items[1].whole, STR("value"));
}

/* A spreadsheet saves a name and its value as two cells, or a whole line as one. */
static bool read_row(struct config_reader *reader, struct str line, struct error *error)
{
    if (is_blank_or_comment(line))
        return true;
    size_t first_end = cells_find_separator(line);
    char separator = first_end == STR_NONE ? 0 : line.ptr[first_end];
    bool is_valid = cells_split(&reader->cells, line, separator);
    const struct cell *cells = reader->cells.items;
    size_t width = cells_width(&reader->cells);
    const struct option_row *option = options_find(cells[0].whole);
    if (!width || is_header(&reader->cells) || str_starts_nocase(cells[0].whole, STR("sep=")))
        return true;
    if (width == 1 && option && separator == ',')
        return error_set(error, "%s: the cell after the name is empty; give a value, or remove the row",
                         option->name);
    if (width == 1 && ((is_valid && *line.ptr == '"') || option || *line.ptr == '['))
        return read_line(reader, cells[0].whole, error);
    bool is_quoted = is_valid && width > 1 && str_starts(str_trim(str_skip(line, first_end + 1)), STR("\""));
    if (!option || !(is_quoted || is_value(option, cells[1].whole, line, first_end)))
        return read_line(reader, line, error);
    if (width > 2)
        return error_set(error, "%s: more than one cell follows the name; put the value in quotes",
                         option->name);
    return is_quoted ? set(reader, option, cells[1].whole, error)
                     : set_as_typed(reader, option, cells[1].whole, error);
}

bool config_file_read(const char *path, struct settings *settings, struct error *error)
{
    struct lines lines;
    if (!lines_open(&lines, path, error))
        return false;
    const char *slash = strrchr(path, '/');
    struct config_reader reader = {settings, slash ? str_dup(str_between(path, MAX(slash, path + 1))) : NULL,
                                   .lines = &lines};

    bool good = true;
    for (struct str line; good && lines_next(&lines, &line);) {
        struct error cause;
        if (lines.too_long)
            good = lines_error(&lines, error, "the line is longer than %d bytes", LINES_MAX_LENGTH);
        else if (!read_row(&reader, str_trim(line), &cause))
            good = lines_error(&lines, error, "%s", cause.text);
    }
    free(reader.folder);
    buf_free(&reader.host);
    cells_free(&reader.cells);
    return lines_close(&lines, error) && good;
}

bool config_file_write(struct buf *out, const char *name, struct str value)
{
    if (!lines_keep_as_is(value))
        return false;
    size_t start = out->len;
    for (size_t i = 0; i <= COUNT_OF(quotes); i++, out->len = start) {
        struct str open = i ? quotes[i - 1].open : STR(""), close = i ? quotes[i - 1].close : STR("");
        buf_printf(out, "%s =", name);
        size_t after_sign = out->len;
        if (value.len)
            buf_printf(out, " %.*s%.*s%.*s", STR_ARG(open), STR_ARG(value), STR_ARG(close));
        struct str read_back = str_skip(buf_str(out), after_sign);
        if (!unwrap(&read_back, false) && str_equal(read_back, value)) {
            buf_add_char(out, '\n');
            return true;
        }
    }
    return false;
}
