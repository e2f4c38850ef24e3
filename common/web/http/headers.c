#include "web/http/headers.h"

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_token(struct str s)
{
    for (size_t i = 0; i < s.len; i++)
        if (!ascii_is_alpha(s.ptr[i]) && !ascii_is_digit(s.ptr[i]) && !is_one_of(s.ptr[i], "-!#$%&'*+.^_`|~"))
            return false;
    return s.len > 0;
}

static struct str take(struct str *rest, size_t len)
{
    struct str taken = str_head(*rest, len);
    *rest = str_skip(*rest, len);
    return taken;
}

static struct str take_while(struct str *rest, const char *set)
{
    size_t len = 0;
    while (len < rest->len && is_one_of(rest->ptr[len], set))
        len++;
    return take(rest, len);
}

static struct str take_until(struct str *rest, const char *set)
{
    size_t len = 0;
    while (len < rest->len && !is_one_of(rest->ptr[len], set))
        len++;
    return take(rest, len);
}

/* Takes the next character if it is in `set`. */
static bool take_one(struct str *rest, const char *set)
{
    return rest->len && is_one_of(rest->ptr[0], set) && take(rest, 1).len;
}

#define SPACES " \t\r\n\f"

int headers_status(struct str head)
{
    struct str line = str_cut(&head, '\n');
    if (!str_starts_nocase(take_until(&line, SPACES), STR("HTTP")))
        return 0;
    take_while(&line, SPACES);
    struct str digits = take_while(&line, "0123456789");
    uint64_t code;
    return digits.len == 3 && str_to_u64(digits, &code) ? (int)code : 0;
}

/* A line and those that continue it. */
static struct str take_lines(struct str *rest)
{
    struct str all = *rest;
    do
        str_cut(rest, '\n');
    while (take_one(rest, " \t"));
    return str_head(all, all.len - rest->len);
}

static bool is_at_end(struct str rest)
{
    return !rest.len || rest.ptr[0] == '\n' || str_starts(rest, STR("\r\n"));
}

bool headers_next(struct str *rest, struct headers_field *field)
{
    while (!is_at_end(*rest)) {
        struct str raw = take_lines(rest);
        size_t colon = str_find_char(raw, ':');
        struct str name = str_trim(str_head(raw, colon));
        /* The status line is passed over too: its slash is no part of a token. */
        if (colon != STR_NONE && name.ptr == raw.ptr && is_token(name)) {
            *field = (struct headers_field){name, str_trim(str_skip(raw, colon + 1)), raw};
            return true;
        }
    }
    return false;
}

bool headers_next_named(struct str *rest, struct str name, struct str *value)
{
    while (!is_at_end(*rest)) {
        struct str lines = take_lines(rest);
        if (!str_starts_nocase(lines, name))
            continue;
        take(&lines, name.len);
        take_while(&lines, SPACES);
        if (take_one(&lines, ":")) {
            *value = str_trim(lines);
            return true;
        }
    }
    return false;
}

struct str headers_get(struct str head, struct str name)
{
    struct str value = {0};
    headers_next_named(&head, name, &value);
    return value;
}

/* Takes a quoted string whose opening quote is gone, and returns its inside with the escapes left in. */
static struct str take_quoted(struct str *rest)
{
    size_t len = 0;
    while (len < rest->len && rest->ptr[len] != '"')
        len += rest->ptr[len] == '\\' ? 2 : 1;
    struct str inside = take(rest, len);
    take(rest, 1);
    return inside;
}

struct str headers_cut_item(struct str *rest)
{
    struct str all = *rest;
    for (take_until(rest, "\","); take_one(rest, "\""); take_until(rest, "\","))
        take_quoted(rest);
    struct str item = str_head(all, all.len - rest->len);
    take(rest, 1);
    return str_trim(item);
}

/* The value of the first parameter of that name in `; a=b; c="d"`. */
static struct str find_parameter(struct str rest, struct str wanted)
{
    for (str_cut(&rest, ';'); rest.len; str_cut(&rest, ';')) {
        struct str name = str_trim(take_until(&rest, ";="));
        if (!take_one(&rest, "="))
            continue;
        take_while(&rest, SPACES);
        struct str value = str_trim(take_one(&rest, "\"") ? take_quoted(&rest) : take_until(&rest, ";"));
        if (value.len && str_equal_nocase(name, wanted))
            return value;
    }
    return (struct str){0};
}

struct headers_type headers_parse_type(struct str value)
{
    take_while(&value, SPACES);
    struct str media = take_until(&value, SPACES ";(");
    struct str subtype = media, type = str_cut(&subtype, '/');
    if (!is_token(type) || !is_token(subtype) || str_equal(media, STR("*/*")))
        return (struct headers_type){0};
    return (struct headers_type){media, find_parameter(value, STR("charset"))};
}

struct headers_type headers_content_type(struct str head)
{
    struct headers_type last = {0};
    for (struct str value; headers_next_named(&head, STR("Content-Type"), &value);) {
        while (value.len) {
            struct headers_type type = headers_parse_type(headers_cut_item(&value));
            /* The same type again, without a charset, does not take the earlier one away. */
            if (type.media.len && (type.charset.len || !str_equal_nocase(type.media, last.media)))
                last = type;
        }
    }
    return last;
}

bool headers_next_link(struct str *rest, struct headers_link *link)
{
    for (take_while(rest, SPACES); rest->len; take_while(rest, SPACES)) {
        bool opens = take_one(rest, "<");
        struct str url = opens ? take_until(rest, "<>") : (struct str){0};
        bool closes = take_one(rest, ">");
        if (opens && !closes)
            continue;
        struct str parameters = headers_cut_item(rest);
        if (opens) {
            *link = (struct headers_link){str_trim(url), find_parameter(parameters, STR("rel")),
                                          find_parameter(parameters, STR("imagesrcset"))};
            return true;
        }
    }
    return false;
}

/* Takes "url =", if all of it is there. */
static void skip_url_label(struct str *rest)
{
    struct str after = str_skip(*rest, 3);
    take_while(&after, SPACES);
    if (str_starts_nocase(*rest, STR("url")) && take_one(&after, "="))
        *rest = str_trim(after);
}

bool headers_parse_refresh(struct str value, struct str *url)
{
    value = str_trim(value);
    if (!take_while(&value, "0123456789.").len)
        return false;
    bool spaced = take_while(&value, SPACES).len;
    if (!take_one(&value, ";,") && !spaced)
        return false;
    take_while(&value, SPACES);
    skip_url_label(&value);
    if (take_one(&value, "'"))
        value = take_until(&value, "'");
    else if (take_one(&value, "\""))
        value = take_until(&value, "\"");
    *url = str_trim(value);
    return url->len > 0;
}

uint32_t headers_refresh_delay(struct str value)
{
    enum { MOST_SECONDS = 24 * 60 * 60 };
    uint32_t seconds = 0;
    for (take_while(&value, SPACES); value.len && ascii_is_digit(value.ptr[0]); value = str_skip(value, 1))
        seconds = MIN(seconds * 10 + (uint32_t)(value.ptr[0] - '0'), MOST_SECONDS);
    return seconds;
}

static const struct directive {
    struct str name;
    unsigned flags;
    bool has_value; /* so the colon after it does not make it an agent's name */
} directives[] = {
    {STR_INIT("noindex"), HEADERS_NOINDEX, false},
    {STR_INIT("nofollow"), HEADERS_NOFOLLOW, false},
    {STR_INIT("none"), HEADERS_NOINDEX | HEADERS_NOFOLLOW, false},
    {STR_INIT("noai"), HEADERS_NOAI, false},
    {STR_INIT("noimageai"), HEADERS_NOIMAGEAI, false},
    {STR_INIT("max-snippet"), 0, true},
    {STR_INIT("max-image-preview"), 0, true},
    {STR_INIT("max-video-preview"), 0, true},
    {STR_INIT("unavailable_after"), 0, true},
};

static struct directive find_directive(struct str word)
{
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (str_equal_nocase(word, directives[i].name))
            return directives[i];
    return (struct directive){0};
}

unsigned headers_parse_robots(struct str value, struct str agent)
{
    unsigned flags = 0;
    bool is_for_us = true;
    for (take_while(&value, SPACES ",;:"); value.len; take_while(&value, SPACES ",;:")) {
        struct str word = take_until(&value, SPACES ",;:");
        struct directive directive = find_directive(word);
        take_while(&value, SPACES);
        if (!take_one(&value, ":")) {
            flags |= is_for_us ? directive.flags : 0;
        } else if (directive.has_value) {
            take_while(&value, SPACES);
            take_until(&value, SPACES ",;");
        } else if (!ascii_is_digit(word.ptr[0])) { /* not a time of day */
            is_for_us = str_equal(word, STR("*")) || str_equal_nocase(str_cut(&word, '/'), agent);
        }
    }
    return flags;
}

unsigned headers_robots(struct str head, struct str agent)
{
    unsigned flags = 0;
    for (struct str value; headers_next_named(&head, STR("X-Robots-Tag"), &value);)
        flags |= headers_parse_robots(value, agent);
    return flags;
}

bool headers_varies(struct str head, struct str name)
{
    for (struct str value; headers_next_named(&head, STR("Vary"), &value);)
        while (value.len)
            if (str_equal_nocase(headers_cut_item(&value), name))
                return true;
    return false;
}
