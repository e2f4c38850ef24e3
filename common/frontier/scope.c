#include "frontier/scope.h"

#include "frontier/trap.h"
#include "web/url/domain.h"

struct question {
    struct scope *scope;
    const struct options *options;
    const struct url *url;
    const struct route *route;
    struct verdict verdict;
};

struct str scope_name(struct scope *scope, int extent, const struct url *seed)
{
    struct buf *name = &scope->name;
    name->len = 0;
    buf_add_char(name, "fhd"[extent]);
    if (extent != SCOPE_FOLDER) {
        buf_add(name, extent == SCOPE_HOST ? url_hostname(seed) : domain_of(url_hostname(seed)));
        return buf_str(name);
    }
    /* Of the key, so that another spelling of a path, or a session id in it, is still the same folder. */
    struct url key;
    scope->path.len = 0;
    url_key(&scope->path, seed);
    url_split(buf_str(&scope->path), &key);
    buf_add(name, url_host(&key));
    buf_add(name, str_head(url_path(&key), str_find_last_char(url_path(&key), '/') + 1));
    return buf_str(name);
}

bool scope_has(struct scope *scope, int extent, const struct url *url)
{
    if (extent == SCOPE_ANY)
        return true;
    struct str name = scope_name(scope, extent, url);
    if (extent != SCOPE_FOLDER)
        return scope->has_name(scope->context, name);
    for (size_t len = 1; len <= name.len; len++)
        if (name.ptr[len - 1] == '/' && scope->has_name(scope->context, str_head(name, len)))
            return true;
    return false;
}

/* A rule returns whether it has decided. */
static bool refuse(struct question *question, enum reason reason)
{
    question->verdict.reason = reason;
    return true;
}

static bool matches(struct question *question, const struct patterns *patterns)
{
    question->scope->pattern = patterns_match(patterns, question->url->text);
    return question->scope->pattern != NULL;
}

static bool robots_txt(struct question *question)
{
    return question->route->role == ROLE_ROBOTS;
}

static bool blocked(struct question *question)
{
    return matches(question, &question->options->block) && refuse(question, REASON_BLOCKED);
}

static bool seed(struct question *question)
{
    return question->route->step == ROUTE_SEED;
}

static bool too_many_hops(struct question *question)
{
    return question->route->hops > ROUTE_MAX_HOPS && refuse(question, REASON_TRAP);
}

static bool too_many_indexes(struct question *question)
{
    return question->route->indexes > ROUTE_MAX_INDEXES && refuse(question, REASON_TRAP);
}

static bool outside(struct question *question)
{
    const struct route *route = question->route;
    int extent = (int)question->options->scope;
    if (route->role == ROLE_SITEMAP)
        extent = MAX(extent, SCOPE_HOST);
    if (scope_has(question->scope, extent, question->url))
        return false;
    question->verdict.follow = route->embeds ? FOLLOW_EMBEDS : FOLLOW_REDIRECTS;
    bool is_checked = question->options->check_links && route->role == ROLE_PAGE;
    return !route->embeds && !is_checked && refuse(question, REASON_SCOPE);
}

static bool excluded(struct question *question)
{
    return matches(question, &question->options->exclude) && refuse(question, REASON_SCOPE);
}

static bool repeating_path(struct question *question)
{
    return trap_in_path(url_path(question->url)) && refuse(question, REASON_TRAP);
}

static bool repeating_query(struct question *question)
{
    struct str query = url_path_and_query(question->url);
    str_cut(&query, '?');
    return query.len && trap_in_query(query) && refuse(question, REASON_TRAP);
}

static bool only_checked(struct question *question)
{
    return question->verdict.follow == FOLLOW_REDIRECTS;
}

static bool not_included(struct question *question)
{
    const struct route *route = question->route;
    return question->options->include.count && route->role == ROLE_PAGE &&
           !(route->flags & ROUTE_FROM_SEED) && !matches(question, &question->options->include) &&
           refuse(question, REASON_SCOPE);
}

static bool too_deep(struct question *question)
{
    return question->route->depth > question->options->max_depth && refuse(question, REASON_DEPTH);
}

static bool embedded(struct question *question)
{
    return question->verdict.follow == FOLLOW_EMBEDS;
}

static bool inside(struct question *question)
{
    return question->verdict.follow == FOLLOW_ALL;
}

static const struct {
    bool (*decides)(struct question *question);
    const char *text;
} rules[] = {
    {robots_txt, "it is its host's robots.txt"},
    {blocked, "it matches a pattern of block"},
    {seed, "it is a seed"},
    {too_many_hops, "more than 20 redirects in a row lead to it"},
    {too_many_indexes, "more than 5 sitemap indexes in a row lead to it"},
    {outside, "it is outside the scope of every seed"},
    {excluded, "it matches a pattern of exclude"},
    {repeating_path, "a part of its path comes four times in a row"},
    {repeating_query, "its query repeats or holds itself, over and over"},
    {only_checked, "it is outside the scope, and check-links is on"},
    {not_included, "it matches no pattern of include"},
    {too_deep, "it is deeper than max-depth"},
    {embedded, "it is outside the scope, but a page embeds it"},
    {inside, "it is in the scope"},
};

struct verdict scope_judge(struct scope *scope, const struct url *url, const struct route *route)
{
    const struct options *options = conf_for_host(scope->conf, url_hostname(url));
    struct question question = {
        scope, options, url, route, {REASON_NONE, FOLLOW_ALL, options->robots == ROBOTS_OBEY}};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        scope->rule = rules[i].text;
        scope->pattern = NULL;
        if (rules[i].decides(&question))
            break;
    }
    return question.verdict;
}

void scope_free(struct scope *scope)
{
    buf_free(&scope->name);
    buf_free(&scope->path);
}
