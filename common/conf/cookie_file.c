#include "conf/cookie_file.h"

#include "base/log.h"
#include "conf/lines.h"
#include "web/cookie.h"

static void report(struct cookie_file_reader *reader, const struct lines *lines)
{
    struct error message;
    lines_error(lines, &message,
                "skipped: a cookie is domain, subdomains, path, secure, expiry, name and value, "
                "with tabs between them");
    reader->bad_lines++;
    if (reader->on_bad_line)
        reader->on_bad_line(reader->context, message.text);
    else
        log_warn("%s", message.text);
}

static bool deliver(struct cookie_file_reader *reader, struct str domain, struct str line,
                    struct error *error)
{
    struct buf lower = {0};
    for (size_t i = 0; i < domain.len; i++)
        buf_add_char(&lower, ascii_lower(domain.ptr[i]));
    reader->cookies++;
    bool go_on = reader->on_cookie(reader->context, buf_str(&lower), line, error);
    buf_free(&lower);
    return go_on;
}

static bool read_lines(struct lines *lines, struct cookie_file_reader *reader, struct error *error)
{
    bool any_good = false, any_bad = false;
    for (struct str line; lines_next(lines, &line);) {
        struct cookie_fields fields;
        enum cookie_line kind = lines->too_long ? COOKIE_LINE_MALFORMED : cookie_parse_line(line, &fields);
        if (kind == COOKIE_LINE_COOKIE) {
            any_good = true;
            if (!deliver(reader, fields.domain, line, error))
                return false;
        } else if (kind == COOKIE_LINE_MALFORMED) {
            line = str_trim(line);
            if (!any_good && !any_bad && (str_starts(line, STR("[")) || str_starts(line, STR("{"))))
                return lines_error(lines, error, "this is JSON; export the cookies in Netscape format");
            any_bad = true;
            report(reader, lines);
        }
    }
    return any_good || !any_bad ||
           error_set(error, "%s has no cookie; export the cookies in Netscape format", lines->name);
}

bool cookie_file_read(const char *path, struct cookie_file_reader *reader, struct error *error)
{
    struct lines lines;
    if (!lines_open(&lines, path, error))
        return false;
    bool good = read_lines(&lines, reader, error);
    return lines_close(&lines, error) && good;
}
