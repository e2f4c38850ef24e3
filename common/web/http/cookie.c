#include "web/http/cookie.h"

#include <stdlib.h>

#include "base/clock.h"
#include "web/http/headers.h"
#include "web/url/domain.h"
#include "web/url/url.h"

#define LONGEST_LIFE (400 * DAY)

struct cookie {
    struct cookie_fields fields; /* views of `text` */
    uint64_t last_use;
    char text[];
};

void cookie_jar_free(struct cookie_jar *jar)
{
    for (size_t i = 0; i < jar->count; i++)
        free(jar->cookies[i]);
    free(jar->cookies);
    *jar = (struct cookie_jar){0};
}

static bool has_expired(const struct cookie_fields *fields, int64_t now)
{
    return fields->expires && fields->expires <= now;
}

static bool is_secure(const struct url *url)
{
    return url_is_https(url) || domain_within(url_hostname(url), STR("localhost"));
}

static bool path_matches(struct str path, struct str prefix)
{
    return str_starts(path, prefix) &&
           (path.len == prefix.len || str_ends(prefix, STR("/")) || path.ptr[prefix.len] == '/');
}

static struct str keep(char **room, struct str s)
{
    struct str copy = {str_copy_to(*room, s.len + 1, s), s.len};
    *room += s.len;
    return copy;
}

static struct cookie *new_cookie(const struct cookie_fields *fields)
{
    size_t size = fields->domain.len + fields->path.len + fields->name.len + fields->value.len + 1;
    struct cookie *cookie = mem_alloc(sizeof *cookie + size);
    char *room = cookie->text;
    cookie->fields = *fields;
    cookie->fields.domain = keep(&room, fields->domain);
    cookie->fields.path = keep(&room, fields->path);
    cookie->fields.name = keep(&room, fields->name);
    cookie->fields.value = keep(&room, fields->value);
    for (size_t i = 0; i < fields->domain.len; i++)
        cookie->text[i] = ascii_lower(cookie->text[i]);
    return cookie;
}

static void remove_cookie(struct cookie_jar *jar, size_t index)
{
    free(jar->cookies[index]);
    jar->count--;
    memmove(jar->cookies + index, jar->cookies + index + 1, (jar->count - index) * sizeof *jar->cookies);
}

static void remove_expired(struct cookie_jar *jar, int64_t now)
{
    for (size_t i = jar->count; i-- > 0;)
        if (has_expired(&jar->cookies[i]->fields, now))
            remove_cookie(jar, i);
}

static size_t least_recently_used(const struct cookie_jar *jar)
{
    size_t least = 0;
    for (size_t i = 1; i < jar->count; i++)
        if (jar->cookies[i]->last_use < jar->cookies[least]->last_use)
            least = i;
    return least;
}

static bool is_same_cookie(const struct cookie_fields *a, const struct cookie_fields *b)
{
    return str_equal(a->name, b->name) && str_equal(a->path, b->path) && a->subdomains == b->subdomains &&
           str_equal_nocase(a->domain, b->domain);
}

static bool has_same_state(const struct cookie_fields *a, const struct cookie_fields *b)
{
    return str_equal(a->value, b->value) && a->expires == b->expires && a->secure == b->secure &&
           a->http_only == b->http_only;
}

/* A cookie that replaces another takes its place in the order. True if the jar changed. */
static bool store(struct cookie_jar *jar, const struct cookie_fields *fields, int64_t now)
{
    size_t index = 0;
    while (index < jar->count && !is_same_cookie(&jar->cookies[index]->fields, fields))
        index++;
    bool is_new = index == jar->count;
    if (has_expired(fields, now)) {
        if (!is_new)
            remove_cookie(jar, index);
        return !is_new;
    }

    bool changes = is_new || !has_same_state(&jar->cookies[index]->fields, fields);
    if (is_new)
        jar->cookies = mem_grow(jar->cookies, jar->count++, &jar->capacity, sizeof *jar->cookies);
    else
        free(jar->cookies[index]);
    jar->cookies[index] = new_cookie(fields);
    jar->cookies[index]->last_use = ++jar->uses;
    if (jar->count > COOKIE_MAX_COUNT)
        remove_cookie(jar, least_recently_used(jar));
    return changes;
}

/* What a Set-Cookie field says, before its URL has been taken into account. */
struct offer {
    struct cookie_fields fields;
    bool has_max_age;
};

/* In whole seconds, as a file keeps it, and never 0. */
static int64_t expiry(int64_t wall, int64_t now)
{
    return wall <= now ? INT64_MIN : (MIN(wall, now + LONGEST_LIFE) + SECOND - 1) / SECOND * SECOND;
}

static bool read_max_age(struct str text, int64_t *age)
{
    bool is_negative = str_starts(text, STR("-"));
    struct str digits = str_skip(text, is_negative);
    *age = 0;
    for (size_t i = 0; i < digits.len; i++) {
        if (!ascii_is_digit(digits.ptr[i]))
            return false;
        *age = is_negative ? 0 : MIN(*age * 10 + (digits.ptr[i] - '0') * SECOND, LONGEST_LIFE);
    }
    return digits.len > 0;
}

static void read_attribute(struct offer *offer, struct str name, struct str value, int64_t now)
{
    struct cookie_fields *fields = &offer->fields;
    int64_t time;
    if (str_equal_nocase(name, STR("Max-Age")) && read_max_age(value, &time)) {
        fields->expires = expiry(now + time, now);
        offer->has_max_age = true;
    } else if (str_equal_nocase(name, STR("Expires")) && !offer->has_max_age &&
               headers_parse_date(value, &time)) {
        fields->expires = expiry(time, now);
    } else if (str_equal_nocase(name, STR("Domain"))) {
        fields->domain = str_skip(value, str_starts(value, STR(".")));
    } else if (str_equal_nocase(name, STR("Path"))) {
        fields->path = str_starts(value, STR("/")) ? value : STR("");
    }
    fields->secure |= str_equal_nocase(name, STR("Secure"));
    fields->http_only |= str_equal_nocase(name, STR("HttpOnly"));
}

static struct offer read_offer(struct str text, int64_t now)
{
    struct offer offer = {0};
    struct str pair = str_cut(&text, ';');
    if (str_find_char(pair, '=') != STR_NONE)
        offer.fields.name = str_trim(str_cut(&pair, '='));
    offer.fields.value = str_trim(pair);
    while (text.len) {
        struct str value = str_cut(&text, ';'), name = str_trim(str_cut(&value, '='));
        value = str_trim(value);
        if (value.len <= COOKIE_MAX_ATTRIBUTE)
            read_attribute(&offer, name, value, now);
    }
    return offer;
}

static bool honours_prefix(const struct cookie_fields *fields)
{
    /* A server would read the start of a nameless cookie as its name. */
    struct str name = fields->name.len ? fields->name : fields->value;
    bool is_protected = fields->name.len && fields->secure;
    if (str_starts_nocase(name, STR("__Host-")))
        return is_protected && !fields->domain.len && str_equal(fields->path, STR("/"));
    return is_protected || !str_starts_nocase(name, STR("__Secure-"));
}

/* Fills in the domain and the path. False if `url` may not set cookies for that domain. */
static bool bind_to_url(struct cookie_fields *fields, const struct url *url)
{
    struct str host = url_hostname(url), path = url_path(url);
    if (!fields->path.len)
        fields->path = str_head(path, MAX(str_find_last_char(path, '/'), 1));
    if (!fields->domain.len) {
        fields->domain = host;
        return true;
    }
    fields->subdomains = !domain_is_public_suffix(domain_of(host));
    return domain_within(host, fields->domain) && domain_within(fields->domain, domain_of(host));
}

static bool shadows_secure_cookie(const struct cookie_jar *jar, const struct cookie_fields *fields)
{
    for (size_t i = 0; i < jar->count; i++) {
        const struct cookie_fields *old = &jar->cookies[i]->fields;
        if (old->secure && str_equal(old->name, fields->name) && path_matches(fields->path, old->path) &&
            (domain_within(old->domain, fields->domain) || domain_within(fields->domain, old->domain)))
            return true;
    }
    return false;
}

bool cookie_set(struct cookie_jar *jar, struct str url, struct str value, int64_t now)
{
    struct url from;
    struct offer offer = read_offer(value, now);
    struct cookie_fields *fields = &offer.fields;
    if (!url_split(url, &from) || !honours_prefix(fields) || !bind_to_url(fields, &from) ||
        !cookie_is_well_formed(fields))
        return false;
    remove_expired(jar, now);
    if (!is_secure(&from) && (fields->secure || shadows_secure_cookie(jar, fields)))
        return false;
    return store(jar, fields, now);
}

static bool applies(const struct cookie_fields *fields, const struct url *url)
{
    struct str host = url_hostname(url);
    return (fields->subdomains ? domain_within(host, fields->domain) : str_equal(host, fields->domain)) &&
           path_matches(url_path(url), fields->path) && (!fields->secure || is_secure(url));
}

void cookie_header(struct cookie_jar *jar, struct str url, int64_t now, struct buf *out)
{
    struct url to;
    if (!jar->count || !url_split(url, &to))
        return;

    /* Longer paths first, and otherwise in the jar's order. */
    const struct cookie_fields *chosen[COOKIE_MAX_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < jar->count; i++) {
        const struct cookie_fields *fields = &jar->cookies[i]->fields;
        if (has_expired(fields, now) || !applies(fields, &to))
            continue;
        jar->cookies[i]->last_use = ++jar->uses;
        size_t place = count++;
        for (; place > 0 && chosen[place - 1]->path.len < fields->path.len; place--)
            chosen[place] = chosen[place - 1];
        chosen[place] = fields;
    }
    for (size_t i = 0; i < count; i++) {
        buf_add(out, i ? STR("; ") : STR(""));
        buf_add(out, chosen[i]->name);
        buf_add(out, chosen[i]->name.len ? STR("=") : STR(""));
        buf_add(out, chosen[i]->value);
    }
}

void cookie_save(const struct cookie_jar *jar, struct buf *out)
{
    for (size_t i = 0; i < jar->count; i++)
        cookie_write_line(&jar->cookies[i]->fields, out);
}

void cookie_load(struct cookie_jar *jar, struct str text, int64_t now)
{
    struct cookie_fields fields;
    while (text.len)
        if (cookie_parse_line(str_cut(&text, '\n'), &fields) == COOKIE_LINE_COOKIE &&
            !has_expired(&fields, now))
            store(jar, &fields, now);
}
