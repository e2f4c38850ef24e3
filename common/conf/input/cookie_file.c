#include "conf/input/cookie_file.h"

#include "base/log.h"
#include "conf/input/cells.h"
#include "conf/input/lines.h"
#include "conf/value.h"
#include "web/http/cookie.h"
#include "web/url/url.h"

struct cookie_file {
    struct cookie_file_reader *reader;
    struct lines lines;
    struct cells cells;
    struct buf tabbed, url, written;
    bool any_good, any_bad;
};

/* Always true, since the reading goes on. */
static bool skip(struct cookie_file *file, const char *why)
{
    struct cookie_file_reader *reader = file->reader;
    struct error message;
    lines_error(&file->lines, &message, "skipped: %s", why);
    file->any_bad = true;
    reader->bad_lines++;
    if (reader->on_bad_line)
        reader->on_bad_line(reader->context, message.text);
    else
        log_warn("%s", message.text);
    return true;
}

/* With tabs, quotes around the value alone are part of the cookie, unless there are doubled ones inside. */
static bool is_from_spreadsheet(const struct cells *cells, struct str line, char separator, bool is_valid)
{
    if (str_starts(line, STR("\"")))
        return true;
    if (separator == '\t')
        return is_valid && str_find_char(cells->items[cells->count - 1].whole, '"') != STR_NONE;
    /* A first cell with spaces is a whole cookie, up to a comma in its value. */
    return separator && str_find_char(cells->items[0].whole, ' ') == STR_NONE;
}

/* The line as it was before a spreadsheet saved it. */
static struct str restore(struct cookie_file *file, struct str line)
{
    const struct cells *cells = &file->cells;
    size_t first_end = cells_find_separator(line);
    char separator = first_end == STR_NONE ? 0 : line.ptr[first_end];
    bool is_valid = cells_split(&file->cells, line, separator);
    if (!is_from_spreadsheet(cells, line, separator, is_valid))
        return line;
    file->tabbed.len = 0;
    for (size_t i = 0, width = cells_width(cells); i < width; i++) {
        buf_add(&file->tabbed, cells->items[i].whole);
        buf_add_char(&file->tabbed, '\t');
    }
    return buf_str(&file->tabbed);
}

static bool is_heading(const struct cookie_file *file)
{
    struct str first = file->cells.items[0].text, found;
    return !file->any_good &&
           (str_starts_nocase(first, STR("sep=")) || value_choose("domain|host", first, &found) >= 0);
}

/* Normalizes the domain as a URL's host is, so that the two can be compared. Quotes and wildcards are refused
 * first, because the URL Standard allows them in a host. */
static bool read_domain(struct cookie_file *file, struct str *domain)
{
    struct url url;
    for (size_t i = 0; i < domain->len; i++)
        if (strchr("\"'`*,;/\\?#@", domain->ptr[i]))
            return false;
    file->url.len = 0;
    if (url_from_user(&file->url, *domain, &url) != URL_OK)
        return false;
    *domain = url_hostname(&url);
    return !str_starts(*domain, STR("."));
}

static bool deliver(struct cookie_file *file, struct cookie_fields *fields, struct error *error)
{
    if (!read_domain(file, &fields->domain))
        return skip(file, "the first column is not a domain such as example.com");
    file->written.len = 0;
    cookie_write_line(fields, &file->written);
    file->any_good = true;
    file->reader->cookies++;
    return file->reader->on_cookie(file->reader->context, fields->domain, buf_str(&file->written), error);
}

static bool read_line(struct cookie_file *file, struct str line, struct error *error)
{
    struct cookie_fields fields;
    if (file->lines.too_long)
        return skip(file, "the line is too long");
    enum cookie_line kind = cookie_parse_line(restore(file, line), &fields);
    if (kind == COOKIE_LINE_COOKIE) {
        lines_warn_of_guess(&file->lines, line);
        return deliver(file, &fields, error);
    }
    if (kind == COOKIE_LINE_BLANK || is_heading(file))
        return true;
    if (!file->any_good && !file->any_bad && (str_starts(line, STR("[")) || str_starts(line, STR("{"))))
        return lines_error(&file->lines, error, "this is JSON; export the cookies in Netscape format");
    return skip(
        file, "a cookie is domain, subdomains, path, secure, expiry, name and value, with tabs between them");
}

bool cookie_file_read(const char *path, struct cookie_file_reader *reader, struct error *error)
{
    struct cookie_file file = {.reader = reader};
    if (!lines_open(&file.lines, path, error))
        return false;
    bool good = true;
    for (struct str line; good && lines_next(&file.lines, &line);)
        good = read_line(&file, str_trim(line), error);
    if (good && file.any_bad && !file.any_good)
        good = error_set(error, "%s has no cookie; export the cookies in Netscape format", file.lines.name);
    else if (good && !file.any_good)
        log_warn("%s has no cookie, so the crawl gains no session from it", file.lines.name);

    cells_free(&file.cells);
    buf_free(&file.tabbed);
    buf_free(&file.url);
    buf_free(&file.written);
    return lines_close(&file.lines, error) && good;
}
