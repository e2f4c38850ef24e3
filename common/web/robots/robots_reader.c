/* robots_reader - split robots.txt into fields and values, whatever its encoding, line ends and spelling. */
#include "web/robots/robots_reader.h"

#include "web/charset/charset.h"
#include "web/robots/robots.h"

static const struct {
    struct str name;
    enum robots_field field;
} spellings[] = {
    {STR_INIT("disallow"), ROBOTS_DISALLOW},       {STR_INIT("allow"), ROBOTS_ALLOW},
    {STR_INIT("user-agent"), ROBOTS_USER_AGENT},   {STR_INIT("sitemap"), ROBOTS_SITEMAP},
    {STR_INIT("crawl-delay"), ROBOTS_CRAWL_DELAY}, {STR_INIT("useragent"), ROBOTS_USER_AGENT},
    {STR_INIT("user agent"), ROBOTS_USER_AGENT},   {STR_INIT("user_agent"), ROBOTS_USER_AGENT},
    {STR_INIT("user-agents"), ROBOTS_USER_AGENT},  {STR_INIT("useg-agent"), ROBOTS_USER_AGENT},
    {STR_INIT("ser-agent"), ROBOTS_USER_AGENT},    {STR_INIT("dissallow"), ROBOTS_DISALLOW},
    {STR_INIT("dissalow"), ROBOTS_DISALLOW},       {STR_INIT("disalow"), ROBOTS_DISALLOW},
    {STR_INIT("diasllow"), ROBOTS_DISALLOW},       {STR_INIT("disallaw"), ROBOTS_DISALLOW},
    {STR_INIT("desallow"), ROBOTS_DISALLOW},       {STR_INIT("dssalow"), ROBOTS_DISALLOW},
    {STR_INIT("dsallow"), ROBOTS_DISALLOW},        {STR_INIT("disallowed"), ROBOTS_DISALLOW},
    {STR_INIT("crawl delay"), ROBOTS_CRAWL_DELAY}, {STR_INIT("crawldelay"), ROBOTS_CRAWL_DELAY},
    {STR_INIT("crawl_delay"), ROBOTS_CRAWL_DELAY}, {STR_INIT("site-map"), ROBOTS_SITEMAP},
    {STR_INIT("sitemaps"), ROBOTS_SITEMAP},        {STR_INIT("content-signal"), ROBOTS_CONTENT_SIGNAL},
};

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

struct robots_reader robots_reader_open(struct str text)
{
    struct robots_reader reader = {.rest = str_head(text, ROBOTS_MAX_SIZE)};
    const struct charset *charset = charset_take_bom(&reader.rest);
    if (charset && charset != charset_utf8) {
        charset_decode(charset, reader.rest, sink_to_buf(&reader.decoded));
        reader.rest = buf_str(&reader.decoded);
    }
    /* Drop a line that the size limit cuts: "Disallow: /a" means something other than "Disallow: /admin". */
    if (text.len > ROBOTS_MAX_SIZE)
        while (reader.rest.len && !is_line_end(reader.rest.ptr[reader.rest.len - 1]))
            reader.rest.len--;
    return reader;
}

static struct str take_line(struct str *rest)
{
    size_t len = 0;
    while (len < rest->len && !is_line_end(rest->ptr[len]))
        len++;
    struct str line = str_head(*rest, len);
    *rest = str_skip(*rest, len + (str_starts(str_skip(*rest, len), STR("\r\n")) ? 2 : 1));
    return line;
}

/* The colon may be left out before a value of one word. */
static bool find_value(struct str after_name, struct str *value)
{
    *value = str_trim(after_name);
    if (str_starts(*value, STR(":"))) {
        *value = str_trim(str_skip(*value, 1));
        return true;
    }
    return value->len && ascii_is_space(after_name.ptr[0]) && str_find_char(*value, ' ') == STR_NONE;
}

static bool split_line(struct robots_line *line)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (str_starts_nocase(line->text, spellings[i].name) &&
            find_value(str_skip(line->text, spellings[i].name.len), &line->value)) {
            line->field = spellings[i].field;
            return true;
        }
    }
    return false;
}

bool robots_reader_next(struct robots_reader *reader, struct robots_line *line)
{
    while (reader->rest.len) {
        struct str text = take_line(&reader->rest);
        charset_take_bom(&text); /* of files that were joined */
        line->text = str_trim(str_cut(&text, '#'));
        line->number = ++reader->number;
        if (line->text.len && split_line(line))
            return true;
    }
    return false;
}

void robots_reader_close(struct robots_reader *reader)
{
    buf_free(&reader->decoded);
}

void robots_each_sitemap(struct str text, void (*found)(void *context, struct str link), void *context)
{
    struct robots_reader reader = robots_reader_open(text);
    for (struct robots_line line; robots_reader_next(&reader, &line);)
        if (line.field == ROBOTS_SITEMAP && line.value.len)
            found(context, line.value);
    robots_reader_close(&reader);
}
