#include "conf/value.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "conf/options.h"
#include "conf/quantity.h"
#include "web/http/media_list.h"
#include "web/url/url.h"

enum { SHOWN_LENGTH = 100, CLUSTER_NAME_MAX = 64 };

struct reading {
    const struct option_row *option;
    struct str text;
    struct arena *arena;
    struct error *error;
};

/* `format` completes a sentence about the value. */
static PRINTF_LIKE(2, 3) bool refuse(const struct reading *in, const char *format, ...)
{
    char why[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    if (value_is_private(in->option))
        return error_set(in->error, "%s: the value %s", in->option->name, why);
    return error_set(in->error, "%s: \"%.*s\" %s", in->option->name,
                     STR_ARG(str_head(in->text, SHOWN_LENGTH)), why);
}

static bool is_one_of(const char *choices, struct str word)
{
    struct str found;
    return value_choose(choices, word, &found) >= 0;
}

/* Whether it is not empty, and has only letters, digits and `others`. */
static bool is_word(struct str text, const char *others)
{
    for (size_t i = 0; i < text.len; i++)
        if (!ascii_is_alpha(text.ptr[i]) && !ascii_is_digit(text.ptr[i]) && !strchr(others, text.ptr[i]))
            return false;
    return text.len > 0;
}

static bool check_one_line(const struct reading *in)
{
    for (size_t i = 0; i < in->text.len; i++) {
        unsigned char c = in->text.ptr[i];
        if ((c < ' ' && c != '\t') || c == 0x7f)
            return error_set(in->error, "%s: the value has a line break or a control character",
                             in->option->name);
    }
    return true;
}

/* These lists store no capacity. One is copied to twice its size whenever its count reaches a power of two.
 */
static void *list_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, (2 * count + 1) * size);
    return count ? memcpy(copy, items, count * size) : copy;
}

static void *list_with_room(struct arena *arena, void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : list_copy(arena, items, count, size);
}

static void texts_append(struct texts *texts, struct arena *arena, struct str text)
{
    texts->items = list_with_room(arena, texts->items, texts->count, sizeof *texts->items);
    texts->items[texts->count++] = arena_copy(arena, text).ptr;
}

static const char *or_word(const struct option_row *option)
{
    return option->flags & OPTION_LIMIT ? ", or none" : option->flags & OPTION_AUTOMATIC ? ", or auto" : "";
}

static bool refuse_range(const struct reading *in, const char *side, int64_t edge)
{
    static const struct {
        enum value_type type;
        int64_t scale;
        const char *name;
    } units[] = {
        {VALUE_SIZE, 1 << 30, "G"},
        {VALUE_SIZE, KIB, "k"},
        {VALUE_TIME, DAY, "d"},
        {VALUE_TIME, MILLISECOND, "ms"},
    };
    const char *unit = "";
    for (size_t i = 0; i < COUNT_OF(units) && !*unit; i++)
        if (units[i].type == in->option->type && edge % units[i].scale == 0) {
            edge /= units[i].scale;
            unit = units[i].name;
        }
    return refuse(in, "is out of range; give at %s %" PRId64 "%s%s", side, edge, unit, or_word(in->option));
}

static bool refuse_ambiguous(const struct reading *in)
{
    return refuse(in,
                  "is ambiguous; write thousands without a point, as in 2500, and a fraction with more or "
                  "fewer digits, as in 2.5");
}

static bool parse_number(const struct reading *in, void *field)
{
    static const struct {
        bool (*read)(struct str text, int64_t *value);
        const char *form;
    } forms[] = {
        [VALUE_COUNT] = {quantity_count, "a count; write a whole number"},
        [VALUE_SIZE] = {quantity_size, "a size; write bytes, or a number with k, M or G, as in 1.5M"},
        [VALUE_TIME] = {quantity_time, "a time; write seconds, as in 0.5, or a number with ms, s, m, h or d"},
    };
    const struct option_row *option = in->option;
    struct str text = str_trim(in->text);
    int64_t *number = field;
    if (option->flags & OPTION_LIMIT && is_one_of("none|unlimited|inf", text))
        *number = UNLIMITED;
    else if (option->flags & OPTION_AUTOMATIC && is_one_of("auto", text))
        *number = 0;
    else if (!forms[option->type].read(text, number))
        return refuse(in, "is not %s%s", forms[option->type].form, or_word(option));
    else if (option->type == VALUE_SIZE && quantity_is_ambiguous(text))
        return refuse_ambiguous(in);
    else if (*number == 0 && option->flags & OPTION_ZERO_IS_MOST)
        *number = option->most;
    else if (*number < option->least)
        return refuse_range(in, "least", option->least);
    else if (*number > option->most)
        return refuse_range(in, "most", option->most);
    return true;
}

static bool parse_real(const struct reading *in, void *field)
{
    double *real = field;
    if (!quantity_real(str_trim(in->text), real))
        return refuse(in, "is not a number such as 2 or 0.5");
    return *real <= (double)in->option->most || refuse_range(in, "most", in->option->most);
}

static bool parse_switch(const struct reading *in, void *field)
{
    bool *on = field;
    *on = is_one_of("on|yes|true|1", str_trim(in->text));
    return *on || is_one_of("off|no|false|0", str_trim(in->text)) || refuse(in, "is neither on nor off");
}

static bool parse_choice(const struct reading *in, void *field)
{
    int *choice = field;
    struct str found;
    *choice = value_choose(in->option->placeholder, str_trim(in->text), &found);
    return *choice >= 0 || refuse(in, "is not one of %s", in->option->placeholder);
}

static bool parse_path(const struct reading *in, void *field)
{
    struct str text = in->text.len ? in->text : str_of(in->option->initial);
    *(const char **)field = text.len ? arena_copy(in->arena, text).ptr : NULL;
    return true;
}

static bool parse_text(const struct reading *in, void *field)
{
    return check_one_line(in) && parse_path(in, field);
}

static bool parse_url(const struct reading *in, void *field)
{
    struct buf text = {0};
    struct url url;
    bool valid = !in->text.len || (url_from_user(&text, in->text, &url) == URL_OK && !url_userinfo(&url).len);
    *(const char **)field = valid && text.len ? arena_copy(in->arena, buf_str(&text)).ptr : NULL;
    buf_free(&text);
    return valid || refuse(in, "is not an http or https URL without a user and a password");
}

static bool parse_paths(const struct reading *in, void *field)
{
    texts_append(field, in->arena, in->text);
    return true;
}

static bool put_named(const struct reading *in, struct texts *texts)
{
    bool any_case = in->option->type == VALUE_HEADERS;
    struct str name = value_identity(in->option, in->text);
    for (size_t i = 0; i < texts->count; i++) {
        struct str other = value_identity(in->option, str_of(texts->items[i]));
        if (any_case ? str_equal_nocase(name, other) : str_equal(name, other)) {
            texts->items[i] = arena_copy(in->arena, in->text).ptr;
            return true;
        }
    }
    return parse_paths(in, texts);
}

static bool parse_header(const struct reading *in, void *field)
{
    struct str name = value_identity(in->option, in->text);
    if (name.len == in->text.len || !is_word(name, "!#$%&'*+-.^_`|~"))
        return refuse(in, "is not a header; write 'Name: value', with no space in the name");
    return check_one_line(in) && put_named(in, field);
}

static bool parse_pair(const struct reading *in, void *field)
{
    struct str name = value_identity(in->option, in->text);
    if (name.len == in->text.len || !is_word(name, "-_.:$[]")) /* forms have names such as user[email] */
        return refuse(in, "is not NAME=VALUE, with no space around the =");
    return put_named(in, field);
}

static bool parse_types(const struct reading *in, void *field)
{
    struct str bad;
    if (!media_list_check(in->text, &bad))
        return refuse(in, "is not a list of media types, such as video/*,application/zip");
    return check_one_line(in) && parse_paths(in, field);
}

static bool parse_names(const struct reading *in, void *field)
{
    for (struct str rest = in->text; rest.len;) {
        struct str name = str_trim(str_cut(&rest, ','));
        name.len -= str_ends(name, STR("*"));
        for (size_t i = 0; i < name.len; i++)
            if ((uint8_t)name.ptr[i] <= ' ' || strchr("=&?#*", name.ptr[i]))
                return refuse(in, "is not a parameter's name, such as ref or utm_*");
    }
    return parse_paths(in, field);
}

static bool parse_pattern(const struct reading *in, void *field)
{
    struct error cause;
    return patterns_add(field, in->text, &cause) ||
           error_set(in->error, "%s: %s", in->option->name, cause.text);
}

static bool parse_net(const struct reading *in, void *field)
{
    struct nets *nets = field;
    struct cidr cidr;
    if (!cidr_parse(str_trim(in->text), &cidr))
        return refuse(in, "is not an address or a range such as 10.0.0.0/8 or fd00::/8");
    nets->items = list_with_room(in->arena, nets->items, nets->count, sizeof cidr);
    nets->items[nets->count++] = cidr;
    return true;
}

/* Reads [scheme://][user:password@]host[:port], where the first of `schemes` is the default. Returns it with
 * its scheme, or NULL. */
static const char *read_server(struct arena *arena, struct str text, const char *schemes)
{
    struct str scheme = str_head(str_of(schemes), strcspn(schemes, "|"));
    size_t scheme_end = str_find(text, STR("://"));
    if (scheme_end != STR_NONE) {
        if (value_choose(schemes, str_head(text, scheme_end), &scheme) < 0)
            return NULL;
        text = str_skip(text, scheme_end + 3);
    }
    for (size_t i = 0; i < text.len; i++)
        if ((unsigned char)text.ptr[i] <= ' ' || strchr("/\\?#", text.ptr[i]))
            return NULL;

    struct buf written = {0}, resolved = {0};
    struct url url;
    buf_printf(&written, "http://%.*s", STR_ARG(text));
    bool valid = url_resolve(&resolved, NULL, buf_str(&written), NULL, &url) == URL_OK;
    written.len = 0;
    buf_printf(&written, "%.*s://%.*s", STR_ARG(scheme), STR_ARG(text));
    const char *server = valid ? arena_copy(arena, buf_str(&written)).ptr : NULL;
    buf_free(&written);
    buf_free(&resolved);
    return server;
}

static bool parse_proxy(const struct reading *in, void *field)
{
    static const char schemes[] = "http|https|socks4|socks4a|socks5|socks5h";
    const char **proxy = field;
    struct str text = str_trim(in->text);
    if (!text.len || is_one_of("none|off", text)) {
        *proxy = text.len ? "" : NULL;
        return true;
    }
    *proxy = read_server(in->arena, str_head(text, text.len - str_ends(text, STR("/"))), schemes);
    return *proxy ||
           refuse(in, "is not none or SCHEME://[USER:PASSWORD@]HOST:PORT, with a scheme of %s", schemes);
}

static bool parse_cluster(const struct reading *in, void *field)
{
    struct cluster_address *cluster = field;
    struct str text = str_trim(in->text);
    *cluster = (struct cluster_address){0};
    if (!text.len)
        return true;
    size_t slash = str_find_last_char(text, '/');
    struct str servers = str_head(text, slash), name = str_skip(str_skip(text, slash), 1);
    if (!servers.len || str_ends(servers, STR("/")) || !is_word(name, "-_") || name.len > CLUSTER_NAME_MAX)
        return refuse(in, "is not nats://HOST:PORT/NAME, with a NAME of up to %d letters, digits, - and _",
                      CLUSTER_NAME_MAX);
    cluster->name = arena_copy(in->arena, name).ptr;
    while (servers.len) {
        const char *server = read_server(in->arena, str_trim(str_cut(&servers, ',')), "nats|tls");
        if (!server)
            return refuse(in, "has a server that is not nats://HOST:PORT or tls://HOST:PORT");
        texts_append(&cluster->servers, in->arena, str_of(server));
    }
    return true;
}

static bool parse_node(const struct reading *in, void *field)
{
    struct node_place *node = field;
    struct str rest = str_trim(in->text);
    *node = (struct node_place){0};
    if (!rest.len)
        return true;
    bool read = quantity_count(str_trim(str_cut(&rest, '/')), &node->number) &&
                quantity_count(str_trim(rest), &node->count);
    if (!read || node->number < 1 || node->number > node->count || node->count > in->option->most)
        return refuse(in, "is not I/N, as in 2/3, with I from 1 to N and N at most %" PRId64,
                      in->option->most);
    return true;
}

static bool (*const parsers[])(const struct reading *in, void *field) = {
    [VALUE_COUNT] = parse_number, [VALUE_SIZE] = parse_number,      [VALUE_TIME] = parse_number,
    [VALUE_REAL] = parse_real,    [VALUE_SWITCH] = parse_switch,    [VALUE_CHOICE] = parse_choice,
    [VALUE_TEXT] = parse_text,    [VALUE_PATH] = parse_path,        [VALUE_PATHS] = parse_paths,
    [VALUE_INPUT] = parse_paths,  [VALUE_HEADERS] = parse_header,   [VALUE_PAIRS] = parse_pair,
    [VALUE_NAMES] = parse_names,  [VALUE_PATTERNS] = parse_pattern, [VALUE_NETS] = parse_net,
    [VALUE_PROXY] = parse_proxy,  [VALUE_URL] = parse_url,          [VALUE_CLUSTER] = parse_cluster,
    [VALUE_NODE] = parse_node,    [VALUE_TYPES] = parse_types,
};

bool value_parse(const struct option_row *option, struct str text, struct arena *arena, void *field,
                 struct error *error)
{
    if (str_find_char(text, '\0') != STR_NONE)
        return error_set(error, "%s: the value has a NUL byte", option->name);
    if (text.len || !(option->flags & OPTION_REPEATABLE))
        return parsers[option->type](&(struct reading){option, text, arena, error}, field);

    if (option->type == VALUE_PATTERNS)
        patterns_free(field);
    else if (option->type == VALUE_NETS)
        *(struct nets *)field = (struct nets){0};
    else
        *(struct texts *)field = (struct texts){0};
    return true;
}

bool value_check(const struct option_row *option, struct str text, struct error *error)
{
    struct options trial = {0};
    struct arena arena = {0};
    void *field = (char *)&trial + option->offset;
    bool valid = value_parse(option, text, &arena, field, error);
    if (option->type == VALUE_PATTERNS)
        patterns_free(field);
    arena_free(&arena);
    return valid;
}

void value_unshare(const struct option_row *option, struct arena *arena, void *field)
{
    if (option->type == VALUE_PATTERNS) {
        struct patterns *patterns = field, *inherited = arena_alloc(arena, sizeof *inherited);
        *inherited = *patterns;
        *patterns = patterns_after(inherited);
    } else if (option->type == VALUE_NETS) {
        struct nets *nets = field;
        nets->items = list_copy(arena, nets->items, nets->count, sizeof *nets->items);
    } else if (option->flags & OPTION_REPEATABLE) {
        struct texts *texts = field;
        texts->items = list_copy(arena, texts->items, texts->count, sizeof *texts->items);
    }
}

struct str value_identity(const struct option_row *option, struct str text)
{
    if (option->type == VALUE_HEADERS)
        return str_cut(&text, ':');
    return option->type == VALUE_PAIRS ? str_cut(&text, '=') : text;
}

bool value_is_private(const struct option_row *option)
{
    return (option->flags & (OPTION_SECRET | OPTION_SHOWN)) == OPTION_SECRET || option->type == VALUE_PROXY ||
           option->type == VALUE_CLUSTER || option->type == VALUE_PAIRS;
}

int value_choose(const char *choices, struct str word, struct str *found)
{
    struct str rest = str_of(choices);
    for (int place = 0; rest.len; place++) {
        *found = str_cut(&rest, '|');
        if (str_equal_nocase(*found, word))
            return place;
    }
    return -1;
}
