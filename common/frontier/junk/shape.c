#include "frontier/junk/shape.h"

#include "base/hash.h"

enum {
    MOST_PARTS = 32, /* the last one takes all that is left */
    MOST_TOKENS = 96,
    LONGEST_KEYWORD = 24,
    LONG_NUMBER = 8, /* digits, as in a time stamp */
    /* Sites that are folders of files are shallow. Only below this depth is a run of plain paths suspect. */
    SUSPECT_DEPTH = 20,
};

/* "/" and a segment, or "?" or "&" with a parameter's "name=" and its value. */
struct part {
    struct str name, value;
};

struct parts {
    struct part items[MOST_PARTS];
    size_t count, segments;
    size_t last_segment; /* that is not empty, or 0 */
};

static bool is_alnum(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c);
}

static void split(struct str text, struct parts *parts)
{
    parts->count = parts->segments = parts->last_segment = 0;
    for (bool in_query = false; text.len;) {
        in_query |= text.ptr[0] == '?';
        size_t len = parts->count + 1 < MOST_PARTS ? 1 : text.len;
        while (len < text.len &&
               (in_query ? text.ptr[len] != '&' : text.ptr[len] != '/' && text.ptr[len] != '?'))
            len++;
        struct str piece = str_head(text, len);
        size_t equals = in_query ? str_find_char(piece, '=') : STR_NONE;
        size_t start = equals == STR_NONE ? 1 : equals + 1;
        if (!in_query && len > 1)
            parts->last_segment = parts->count;
        parts->segments += !in_query;
        parts->items[parts->count++] = (struct part){str_head(piece, start), str_skip(piece, start)};
        text = str_skip(text, len);
    }
}

static bool has_query(const struct parts *parts)
{
    return parts->count > parts->segments;
}

/* Takes the next run of letters and digits. Escapes separate them, so "a%3Ab" and "a:b" give the same. */
static struct str next_token(struct str *rest)
{
    while (rest->len && !is_alnum(rest->ptr[0]))
        *rest = str_skip(*rest, rest->ptr[0] == '%' ? 3 : 1);
    size_t len = 0;
    while (len < rest->len && is_alnum(rest->ptr[len]))
        len++;
    struct str token = str_head(*rest, len);
    *rest = str_skip(*rest, len);
    return token;
}

static size_t count_digits(struct str text)
{
    size_t digits = 0;
    for (size_t i = 0; i < text.len; i++)
        digits += ascii_is_digit(text.ptr[i]);
    return digits;
}

static bool is_number(struct str text)
{
    return text.len && count_digits(text) == text.len;
}

static bool is_keyword(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!ascii_is_alpha(text.ptr[i]) && !strchr("_-.", text.ptr[i]))
            return false;
    return text.len <= LONGEST_KEYWORD;
}

/* Whether the parameter, or the segment before this one, has one of these names. */
static bool is_named(const struct parts *parts, size_t i, const char *names)
{
    struct str name = i >= parts->segments ? parts->items[i].name : i ? parts->items[i - 1].value : STR("");
    name = next_token(&name);
    for (struct str rest = str_of(names); rest.len;)
        if (str_equal_nocase(name, str_cut(&rest, ' ')))
            return true;
    return false;
}

static bool is_paged(const struct parts *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        if (is_number(parts->items[i].value) && is_named(parts, i, "page paged pg p start offset skip"))
            return true;
    return false;
}

/* Whether the text ends in a year and a month, and perhaps a day: 2024/05, 2024-05-17 or 20240517. */
static bool ends_in_date(struct str text)
{
    size_t digits = 0; /* of the date that is under way */
    for (struct str token; (token = next_token(&text)).len;) {
        bool is_year = token.len >= 4 && (str_starts(token, STR("19")) || str_starts(token, STR("20")));
        if (is_number(token) && is_year && token.len % 2 == 0)
            digits = token.len;
        else if (is_number(token) && digits && token.len <= 2)
            digits += 2;
        else
            digits = 0;
    }
    return digits == 6 || digits == 8;
}

static bool is_dated(const struct url *url, const struct parts *parts)
{
    for (size_t i = parts->segments; i < parts->count; i++)
        if (is_named(parts, i, "year month week day date") || ends_in_date(parts->items[i].value))
            return true;
    return ends_in_date(url_path(url));
}

static bool has_same_tokens(struct str a, struct str b)
{
    for (bool any = false;; any = true) {
        struct str token = next_token(&a);
        if (!str_equal(token, next_token(&b)))
            return false;
        if (!token.len)
            return any;
    }
}

/* A page is named by the values of its query, or if it has none by its last segment. Small numbers are often
 * equal by chance, so they must also be under the same name. */
static bool names_referrer(const struct part *part, const struct parts *referrer)
{
    size_t first = has_query(referrer) ? referrer->segments : referrer->last_segment;
    for (const struct part *other = referrer->items + first; other < referrer->items + referrer->count;
         other++)
        if (has_same_tokens(part->value, other->value) &&
            (!is_number(part->value) || str_equal(str_skip(part->name, 1), str_skip(other->name, 1))))
            return true;
    return false;
}

/* A hash of the names, and of the values whose bits are set in `literal`. */
static uint64_t hash_parts(const struct parts *parts, size_t count, uint32_t literal)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = hash_64(parts->items[i].name, hash);
        if (literal >> i & 1)
            hash = hash_64(parts->items[i].value, hash);
    }
    return hash;
}

/* The parts that are plain words. Without `all`, only folders, and the script that a query goes to. */
static uint32_t keywords_of(const struct parts *parts, bool all)
{
    uint32_t literal = 0;
    for (size_t i = 0; i < (all ? parts->count : parts->segments); i++)
        if (is_keyword(parts->items[i].value) && (all || has_query(parts) || i != parts->last_segment))
            literal |= 1U << i;
    return literal;
}

static uint64_t skeleton_of(const struct parts *parts)
{
    return hash_parts(parts, parts->count, keywords_of(parts, false));
}

struct tokens {
    struct str items[MOST_TOKENS];
    size_t count;
};

static void tokenize(const struct url *url, struct tokens *tokens)
{
    struct str rest = url_path_and_query(url);
    tokens->count = 0;
    while (tokens->count < MOST_TOKENS && (tokens->items[tokens->count] = next_token(&rest)).len)
        tokens->count++;
}

/* How many of the tokens of `than` are missing in `url`, and how many others it has. */
struct difference {
    size_t kept, lost, added;
};

static struct difference compare(const struct url *url, const struct url *than)
{
    struct tokens own, other;
    tokenize(url, &own);
    tokenize(than, &other);
    size_t kept = 0;
    for (size_t i = 0; i < other.count; i++) {
        size_t at = 0;
        while (at < own.count && !str_equal(own.items[at], other.items[i]))
            at++;
        if (at < own.count) {
            own.items[at] = own.items[--own.count];
            kept++;
        }
    }
    return (struct difference){kept, other.count - kept, own.count};
}

bool shape_narrows(const struct url *url, const struct url *than)
{
    struct difference difference = compare(url, than);
    return difference.kept && !difference.lost && difference.added;
}

bool shape_is_other_format(const struct url *url, const struct url *of)
{
    struct str stem = str_head(url_path(url), str_find_last_char(url_path(url), '.'));
    return url_query(of).len && str_equal(url_query(url), url_query(of)) && str_equal(stem, url_path(of));
}

/* The first addition may be any view of a page, such as its edit form. It takes a second to make a filter.
 * From there on, a link that swaps or drops one filter of several leads to more of the same. */
static unsigned narrowing_kin(const struct url *url, const struct parts *parts,
                              const struct shape_source *source)
{
    struct difference difference = compare(url, source->url);
    if (difference.kept && !difference.lost && difference.added) {
        /* A first query, on a page that is merely in a subfolder, is no second step. */
        bool begins_query = has_query(parts) && !url_query(source->url).len;
        bool is_second = (source->kin & KIN_NARROWS) && !begins_query;
        return KIN_NARROWS | (is_second ? KIN_NARROWED : 0);
    }
    bool stays = (source->kin & KIN_NARROWED) && parts->count >= parts->segments + 2 &&
                 difference.lost <= 2 && str_equal(url_path(url), url_path(source->url));
    return stays ? KIN_NARROWS | KIN_NARROWED : 0;
}

/* With three or more parameters, each step multiplies the URLs, so it counts twice. */
static unsigned run_kin(const struct parts *parts, bool dated, const struct parts *referrer,
                        const struct shape_source *source)
{
    bool is_suspect = has_query(parts) || dated || source->depth >= SUSPECT_DEPTH;
    if (!is_suspect ||
        (skeleton_of(parts) != skeleton_of(referrer) && !(dated && is_dated(source->url, referrer))))
        return 0;
    return MIN((source->kin & KIN_RUN) + (parts->count >= parts->segments + 3 ? 2U : 1U), KIN_RUN);
}

static uint32_t id_of(uint64_t hash, enum shape_kind kind, bool is_view)
{
    return (uint32_t)hash_64(STR("shape"), hash + (uint64_t)kind * 2 + is_view) | 1;
}

static struct shape_guess of_family(uint64_t hash, enum shape_kind kind, unsigned kin)
{
    return (struct shape_guess){id_of(hash, kind, false), id_of(hash, kind, false), (uint8_t)kind,
                                (uint8_t)kin};
}

struct shape_guess shape_guess(const struct url *url, const struct shape_source *source)
{
    struct parts parts, referrer;
    split(url_path_and_query(url), &parts);
    split(source->url ? url_path_and_query(source->url) : STR(""), &referrer);
    uint32_t inherited = 0;
    for (size_t i = 0; i < parts.count; i++)
        inherited |= (uint32_t)names_referrer(&parts.items[i], &referrer) << i;

    bool dated = !source->is_embed && is_dated(url, &parts);
    bool is_stamped = source->is_embed && count_digits(url_path(url)) >= LONG_NUMBER;
    unsigned kin = (inherited ? KIN_VIEW : 0) | (has_query(&parts) || dated || is_stamped ? KIN_DYNAMIC : 0) |
                   (is_paged(&parts) ? KIN_PAGED : 0);
    if (source->url && !source->is_embed)
        kin |= run_kin(&parts, dated, &referrer, source) | narrowing_kin(url, &parts, source);

    if ((kin & KIN_NARROWED) && has_query(&parts))
        return of_family(hash_parts(&parts, parts.segments, keywords_of(&parts, false)), SHAPE_FILTERS, kin);
    if (kin & KIN_NARROWED)
        return of_family(hash_64(parts.items[0].value, 0), SHAPE_FILTERS, kin);
    if ((kin & KIN_RUN) == KIN_RUN)
        return of_family(skeleton_of(&parts), SHAPE_CHAIN, kin);

    enum shape_kind kind = source->is_embed ? SHAPE_EMBEDDED : SHAPE_LISTED;
    uint32_t coarse = keywords_of(&parts, false) & ~inherited;
    uint32_t fine = has_query(&parts) || inherited ? keywords_of(&parts, true) & ~inherited : coarse;
    return (struct shape_guess){id_of(hash_parts(&parts, parts.count, fine), kind, inherited),
                                id_of(hash_parts(&parts, parts.count, coarse), kind, inherited),
                                (uint8_t)kind, (uint8_t)kin};
}
