/* robots - gather the rules for one agent into a single block of memory, and match paths against them. */
#include "web/robots/robots.h"

#include <stdlib.h>

#include "web/robots/opt_out.h"
#include "web/robots/robots_reader.h"
#include "web/url/url_private.h"

enum {
    MICROSECONDS = 1000 * 1000,
    /* The bytes that wildcards may search for one path: ten thousand rules on a path of 6 KiB. */
    SEARCH_BUDGET = 64 * MIB,
};

struct rule {
    struct robots_rule shown;
    uint32_t pattern,
        pattern_len; /* counted from its text, and a part of that unless it had to be normalised */
};

struct robots {
    size_t size, count;
    int64_t crawl_delay;
    struct rule rules[]; /* in order of precedence, and followed by their texts */
};

/* Which agents a group of rules addresses. Only the groups of the most specific kind in the file apply. */
enum audience { FOR_OTHERS, FOR_ALL, FOR_US };

struct builder {
    struct rule *rules;
    size_t count, capacity;
    struct buf texts; /* of the rules, one after another */
    int64_t crawl_delay;
    enum audience best;
};

static struct str leading_token(struct str text)
{
    size_t len = 0;
    while (len < text.len && (ascii_is_alpha(text.ptr[len]) || ascii_is_digit(text.ptr[len]) ||
                              text.ptr[len] == '-' || text.ptr[len] == '_'))
        len++;
    return str_head(text, len);
}

struct str robots_product_token(struct str agent)
{
    const struct str marker = STR("compatible;");
    size_t at = str_find_nocase(agent, marker);
    struct str first = leading_token(str_trim(agent));
    struct str named = leading_token(str_trim(str_skip(str_skip(agent, at), marker.len)));
    if (!str_equal_nocase(first, STR("Mozilla")))
        return first;
    named = named.len ? named : leading_token(str_skip(agent, str_find_nocase(agent, STR("ringcrawl"))));
    return named.len ? named : first;
}

static enum audience audience_of(struct str value, struct str token)
{
    if (str_starts(value, STR("*")) && (value.len == 1 || ascii_is_space(value.ptr[1])))
        return FOR_ALL;
    return token.len && str_equal_nocase(leading_token(value), token) ? FOR_US : FOR_OTHERS;
}

/* Gives paths and patterns one spelling. A '*' or '$' that stands for itself is escaped (RFC 9309, 2.2.3). */
static void add_normalised(struct buf *out, struct str text, bool is_pattern)
{
    size_t start = out->len;
    url_percent_normalise(out, text);
    size_t len = out->len - start;
    /* Escaping goes from the end backwards, into room that is then closed up. */
    char *end = buf_reserve(out, 2 * len) + 2 * len, *to = end;
    for (size_t i = len; i--;) {
        char c = out->ptr[start + i];
        bool literal = (c == '*' && !is_pattern) || (c == '$' && !(is_pattern && i == len - 1));
        if (literal || (c != '?' && (c == '|' || url_in_set(c, URL_ESCAPE_IN_PATH | URL_ESCAPE_IN_QUERY))))
            url_put_escape(to -= 3, c);
        else
            *--to = c;
    }
    memmove(out->ptr + start, to, (size_t)(end - to));
    out->len = start + (size_t)(end - to);
}

/* With `may_share`, the pattern is the end of the line's text, and is not stored twice if it can be helped.
 */
static void add_rule(struct builder *builder, const struct robots_line *line, bool may_share)
{
    if (!str_starts(line->value, STR("/")) && !str_starts(line->value, STR("*")))
        return;
    buf_add(&builder->texts, line->text);
    size_t start = builder->texts.len;
    add_normalised(&builder->texts, line->value, true);
    struct str pattern = str_skip(buf_str(&builder->texts), start);
    bool shared = may_share && str_equal(pattern, line->value);
    if (shared)
        builder->texts.len = start;

    builder->rules = mem_grow(builder->rules, builder->count, &builder->capacity, sizeof *builder->rules);
    builder->rules[builder->count++] = (struct rule){
        .shown = {.text.len = line->text.len, .line = line->number, .allow = line->field == ROBOTS_ALLOW},
        .pattern = (uint32_t)(line->text.len - (shared ? pattern.len : 0)),
        .pattern_len = (uint32_t)pattern.len,
    };
}

/* Seconds, with a point or a comma before any fraction. What follows the number is ignored. */
static int64_t parse_delay(struct str value)
{
    const int64_t most = (int64_t)ROBOTS_MAX_DELAY_SECONDS * MICROSECONDS;
    int64_t delay = 0;
    for (; value.len && ascii_is_digit(value.ptr[0]); value = str_skip(value, 1))
        delay = MIN(most, delay * 10 + (int64_t)(value.ptr[0] - '0') * MICROSECONDS);
    if (str_starts(value, STR(".")) || str_starts(value, STR(",")))
        for (size_t i = 1, unit = MICROSECONDS / 10; i < value.len && ascii_is_digit(value.ptr[i]);
             i++, unit /= 10)
            delay += (value.ptr[i] - '0') * (int64_t)unit;
    return MIN(most, delay);
}

/* Only Allow or Disallow ends a group's list of User-agent lines (RFC 9309, 2.2.4). Crawl-delay is not in the
 * RFC. We apply it to the last unbroken run of User-agent lines, because many files give each agent nothing
 * but a delay. */
static void gather(struct builder *builder, struct str text, struct str token)
{
    struct robots_reader reader = robots_reader_open(text);
    enum audience group = FOR_OTHERS, run = FOR_OTHERS;
    bool group_ended = false, run_ended = false;
    for (struct robots_line line; robots_reader_next(&reader, &line);) {
        if (line.field == ROBOTS_USER_AGENT) {
            enum audience named = audience_of(line.value, token);
            group = group_ended ? named : MAX(group, named);
            run = run_ended ? named : MAX(run, named);
            group_ended = run_ended = false;
            if (named > builder->best) {
                builder->best = named;
                builder->count = builder->texts.len = 0;
                builder->crawl_delay = 0;
            }
        } else if (line.field == ROBOTS_CRAWL_DELAY) {
            run_ended = true;
            if (run != FOR_OTHERS && run == builder->best)
                builder->crawl_delay = MAX(builder->crawl_delay, parse_delay(line.value));
        } else if (line.field == ROBOTS_ALLOW || line.field == ROBOTS_DISALLOW) {
            group_ended = run_ended = true;
            if (group != FOR_OTHERS && group == builder->best)
                add_rule(builder, &line, true);
        }
    }
    robots_reader_close(&reader);
}

/* Splits "/blog/ ai-train=no" into its pattern, which it returns, and its signals, which it leaves. */
static struct str cut_pattern(struct str *value)
{
    if (!str_starts(*value, STR("/")))
        return STR("/");
    struct str pattern = str_head(*value, MIN(str_find_char(*value, ' '), str_find_char(*value, '\t')));
    *value = str_trim(str_skip(*value, pattern.len));
    return pattern;
}

/* Content-Signal goes with its run of User-agent lines, as Crawl-delay does. Before any, it is for all. A
 * group of our own that says nothing of it does not lift an objection that is addressed to all. */
static void gather_signals(struct builder *builder, struct str text, struct str token)
{
    struct robots_reader reader = robots_reader_open(text);
    enum audience run = FOR_ALL;
    bool run_ended = true;
    for (struct robots_line line; robots_reader_next(&reader, &line);) {
        if (line.field == ROBOTS_USER_AGENT)
            run = MAX(run_ended ? FOR_OTHERS : run, audience_of(line.value, token));
        run_ended = line.field != ROBOTS_USER_AGENT;
        if (line.field != ROBOTS_CONTENT_SIGNAL || run == FOR_OTHERS || run < builder->best)
            continue;
        if (run > builder->best)
            builder->count = builder->texts.len = 0;
        builder->best = run;
        struct str signals = line.value, pattern = cut_pattern(&signals);
        add_rule(builder, &(struct robots_line){line.field, pattern, signals, line.number}, false);
    }
    robots_reader_close(&reader);
}

static int by_precedence(const void *first, const void *second)
{
    const struct rule *a = first, *b = second;
    if (a->pattern_len != b->pattern_len)
        return a->pattern_len > b->pattern_len ? -1 : 1;
    if (a->shown.allow != b->shown.allow)
        return a->shown.allow ? -1 : 1;
    return (a->shown.line > b->shown.line) - (a->shown.line < b->shown.line);
}

/* In `arena`, or on the heap if that is NULL. */
static struct robots *build(struct arena *arena, struct str text, struct str agent,
                            void (*collect)(struct builder *, struct str text, struct str token))
{
    struct builder builder = {0};
    collect(&builder, text, robots_product_token(agent));

    size_t size = sizeof(struct robots) + builder.count * sizeof(struct rule) + builder.texts.len;
    struct robots *robots = arena ? arena_alloc(arena, size) : mem_alloc(size);
    *robots = (struct robots){.size = size, .count = builder.count, .crawl_delay = builder.crawl_delay};
    char *texts = (char *)(robots->rules + robots->count);
    if (builder.texts.len)
        memcpy(texts, builder.texts.ptr, builder.texts.len);
    for (size_t i = 0; i < robots->count; i++) {
        struct rule *rule = &robots->rules[i];
        *rule = builder.rules[i];
        rule->shown.text.ptr = texts;
        texts += rule->pattern + rule->pattern_len;
    }
    qsort(robots->rules, robots->count, sizeof(struct rule), by_precedence);
    free(builder.rules);
    buf_free(&builder.texts);
    return robots;
}

struct robots *robots_parse(struct arena *arena, struct str text, struct str agent)
{
    return build(arena, text, agent, gather);
}

struct robots *robots_new(struct str text, struct str agent)
{
    return build(NULL, text, agent, gather);
}

struct robots *robots_new_signals(struct str text, struct str agent)
{
    return build(NULL, text, agent, gather_signals);
}

size_t robots_size(const struct robots *robots)
{
    return robots->size;
}

int64_t robots_crawl_delay(const struct robots *robots)
{
    return robots->crawl_delay;
}

/* Matches each literal piece between wildcards at its earliest place, which never needs backtracking. Once
 * `*searched` is over budget, Disallow rules are taken to match and Allow rules not to. */
static bool matches(const struct rule *rule, struct str path, size_t *searched)
{
    struct str pattern = {rule->shown.text.ptr + rule->pattern, rule->pattern_len};
    bool anchored = str_ends(pattern, STR("$"));
    pattern.len -= anchored;
    size_t star = str_find_char(pattern, '*');
    if (star == STR_NONE)
        return anchored ? str_equal(path, pattern) : str_starts(path, pattern);
    if (!str_starts(path, str_head(pattern, star)))
        return false;
    path = str_skip(path, star);
    pattern = str_skip(pattern, star);

    if (anchored) {
        struct str last = str_skip(pattern, str_find_last_char(pattern, '*') + 1);
        if (!str_ends(path, last))
            return false;
        path.len -= last.len;
        pattern.len -= last.len;
    }
    *searched += path.len;
    if (*searched > SEARCH_BUDGET)
        return !rule->shown.allow;
    while (pattern.len) {
        struct str piece = str_cut(&pattern, '*');
        size_t at = piece.len ? str_find(path, piece) : 0;
        if (at == STR_NONE)
            return false;
        path = str_skip(path, at + piece.len);
    }
    return true;
}

const struct robots_rule *robots_match(const struct robots *robots, struct str path)
{
    if (!robots->count || str_equal(path, STR("/robots.txt")))
        return NULL;
    struct buf normal = {0};
    buf_reserve(&normal, 3 * path.len);
    add_normalised(&normal, path.len ? path : STR("/"), false);
    const struct robots_rule *found = NULL;
    for (size_t i = 0, searched = 0; i < robots->count && !found; i++)
        if (matches(&robots->rules[i], buf_str(&normal), &searched))
            found = &robots->rules[i].shown;
    buf_free(&normal);
    return found;
}

unsigned robots_opt_out(const struct robots *signals, struct str path)
{
    struct buf normal = {0};
    add_normalised(&normal, path, false);
    unsigned found = 0;
    for (size_t i = 0, searched = 0, longest = 0; i < signals->count; i++) {
        const struct rule *rule = &signals->rules[i];
        if (rule->pattern_len < longest || !matches(rule, buf_str(&normal), &searched))
            continue;
        longest = rule->pattern_len;
        found |= opt_out_of_field(STR("Content-Signal"), rule->shown.text, STR(""));
    }
    buf_free(&normal);
    return found;
}
