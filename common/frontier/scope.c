#include "frontier/scope.h"

#include "frontier/trap.h"
#include "store/scope_names.h"
#include "store/urls.h"
#include "web/session/action.h"
#include "web/url/domain.h"

struct question {
    struct scope *scope;
    struct txn *txn;
    const struct options *options; /* of the URL's host */
    const struct url *url;
    const struct route *route;
    enum follow_level follow; /* less than FOLLOW_ALL once the URL is found to be outside the scope */
    enum action_sign action;  /* in the URL; set by logs_out() */
};

void scope_add_twin(struct buf *out, struct str hostname)
{
    bool has_www = str_starts(hostname, STR("www."));
    buf_add(out, has_www ? STR("") : STR("www."));
    buf_add(out, str_skip(hostname, has_www ? strlen("www.") : 0));
}

/* A URL's name for an extent, valid until the next call. For SCOPE_FOLDER it has the whole path, which the
 * caller cuts. Names are stored, so their form may not change. */
static struct str name_of(struct scope *scope, int extent, const struct url *url, bool as_twin)
{
    struct buf *name = &scope->name;
    name->len = 0;
    buf_add_char(name, "fhd"[extent]);
    struct str host = extent == SCOPE_FOLDER ? url_host(url) : url_hostname(url);
    (as_twin ? scope_add_twin : buf_add)(name, extent == SCOPE_DOMAIN ? domain_of(host) : host);
    if (extent == SCOPE_FOLDER) {
        /* From the normalised URL, so that /%64ocs/ and /docs;jsessionid=1/ are both the folder /docs/. */
        struct url key;
        scope->path.len = 0;
        url_key(&scope->path, url);
        url_split(buf_str(&scope->path), &key);
        buf_add(name, url_path(&key));
    }
    return buf_str(name);
}

/* A path is covered by the name of any folder above it, and by its own. */
static bool is_named(struct txn *txn, struct str name)
{
    for (size_t len = 1; len < name.len; len++)
        if (name.ptr[len - 1] == '/' && scope_names_has(txn, str_head(name, len)))
            return true;
    return scope_names_has(txn, name);
}

static bool is_within(struct scope *scope, struct txn *txn, int extent, const struct url *url)
{
    return extent == SCOPE_ANY || is_named(txn, name_of(scope, extent, url, false)) ||
           (extent != SCOPE_DOMAIN && is_named(txn, name_of(scope, extent, url, true)));
}

/* Returns whether the folder was new to the scope. */
static bool add_folder(struct scope *scope, struct txn *txn, const struct url *seed, bool only_itself)
{
    struct str name = name_of(scope, SCOPE_FOLDER, seed, false);
    if (only_itself && !str_ends(name, STR("/"))) {
        scope_names_add(txn, name);
        buf_add_char(&scope->name, '/');
        name = buf_str(&scope->name);
    }
    name = str_head(name, str_find_last_char(name, '/') + 1);
    bool is_new = !is_named(txn, name);
    scope_names_add(txn, name);
    return is_new;
}

/* Names for all three extents go in, so that the option `scope` can be changed later. */
enum scope_growth scope_widen(struct scope *scope, struct txn *txn, const struct url *seed, bool only_itself)
{
    int chosen = (int)scope->conf->global->scope;
    bool has_grown = chosen != SCOPE_FOLDER && !is_within(scope, txn, chosen, seed);
    has_grown |= add_folder(scope, txn, seed, only_itself) && chosen == SCOPE_FOLDER;
    scope_names_add(txn, name_of(scope, SCOPE_HOST, seed, false));
    scope_names_add(txn, name_of(scope, SCOPE_DOMAIN, seed, false));
    return !has_grown ? SCOPE_GREW_NOT : chosen == SCOPE_DOMAIN ? SCOPE_GREW_ON_DOMAIN : SCOPE_GREW_ON_HOST;
}

static bool matches(struct question *question, const char *option, const struct patterns *patterns)
{
    question->scope->option = option;
    question->scope->pattern = patterns_match(patterns, question->url->text);
    return question->scope->pattern != NULL;
}

static bool robots_txt(struct question *question)
{
    return question->route->role == ROLE_ROBOTS;
}

static bool blocked(struct question *question)
{
    return matches(question, "block", &question->options->block);
}

static bool seed(struct question *question)
{
    return question->route->step == ROUTE_SEED;
}

static bool too_many_hops(struct question *question)
{
    return question->route->hops > ROUTE_MAX_HOPS;
}

static bool too_many_indexes(struct question *question)
{
    return question->route->indexes > ROUTE_MAX_INDEXES;
}

/* A site may keep its sitemaps on another host. So a sitemap is in the scope if a robots.txt or a sitemap
 * index in the scope leads to it. Its entries are judged for themselves. */
static bool is_named_from_within(struct question *question, int extent)
{
    struct url_entry from = {.row.route = *question->route};
    for (int steps = 0; steps <= ROUTE_MAX_HOPS + ROUTE_MAX_INDEXES; steps++) {
        if (from.row.route.role != ROLE_SITEMAP || !urls_get(question->txn, from.row.route.via, &from))
            return false;
        if (is_within(question->scope, question->txn, extent, &from.url))
            return true;
    }
    return false;
}

/* What a page embeds, and what check-links asks for, passes this rule with a lower follow level. */
static bool outside(struct question *question)
{
    const struct route *route = question->route;
    int extent = (int)question->options->scope;
    if (route->role == ROLE_SITEMAP || (route->flags & ROUTE_ITSELF))
        extent = MAX(extent, SCOPE_HOST);
    if (route->is_guess) /* only on a seed's own host */
        extent = SCOPE_HOST;
    if (is_within(question->scope, question->txn, extent, question->url) ||
        is_named_from_within(question, extent))
        return false;
    question->follow = route->embeds ? FOLLOW_EMBEDS : FOLLOW_REDIRECTS;
    bool is_checked = question->options->check_links && route->role == ROLE_PAGE;
    return !route->embeds && !is_checked;
}

static bool unwanted_sitemap(struct question *question)
{
    return question->route->role == ROLE_SITEMAP && !question->options->sitemaps;
}

static bool excluded(struct question *question)
{
    return matches(question, "exclude", &question->options->exclude);
}

/* A visitor without credentials can do no harm, and neither can a crawl. */
static bool avoids_actions(const struct question *question)
{
    return question->txn->totals.has_credentials && question->options->actions == ACTIONS_SKIP;
}

static bool logs_out(struct question *question)
{
    question->action = avoids_actions(question) ? action_in_url(question->url) : ACTION_NONE;
    return question->action == ACTION_LOGOUT;
}

static bool names_command(struct question *question)
{
    return question->action == ACTION_CHANGE;
}

/* An embed's token only lets it be read, and a browser would load it unasked. */
static bool carries_token(struct question *question)
{
    return question->action == ACTION_TOKEN && !question->route->embeds;
}

static bool marked_as_action(struct question *question)
{
    return (question->route->flags & ROUTE_ACTION) && avoids_actions(question);
}

static bool repeating_path(struct question *question)
{
    return trap_in_path(url_path(question->url));
}

static bool repeating_query(struct question *question)
{
    struct str query = url_path_and_query(question->url);
    str_cut(&query, '?');
    return query.len && trap_in_query(query);
}

static bool only_checked(struct question *question)
{
    return question->follow == FOLLOW_REDIRECTS;
}

static bool not_included(struct question *question)
{
    const struct route *route = question->route;
    return question->options->include.count && route->role == ROLE_PAGE && route->step != ROUTE_SCRIPT &&
           !(route->flags & ROUTE_FROM_SEED) && !matches(question, "include", &question->options->include);
}

static bool too_deep(struct question *question)
{
    return question->route->depth > question->options->max_depth;
}

static bool embedded(struct question *question)
{
    return question->follow == FOLLOW_EMBEDS;
}

static bool anything_else(struct question *question)
{
    (void)question;
    return true;
}

/* The first rule that applies decides. A rule may read the settings and the scope's names, and whatever else
 * changes only along with the settings' generation: see scope_version(). */
static const struct {
    bool (*applies)(struct question *question);
    enum reason reason; /* REASON_NONE to fetch the URL */
    const char *text;
} rules[] = {
    {robots_txt, REASON_NONE, "it is its host's robots.txt"},
    {blocked, REASON_BLOCKED, "it matches a pattern of block"},
    {seed, REASON_NONE, "it is a seed"},
    {too_many_hops, REASON_TRAP, "more than 20 redirects in a row lead to it"},
    {too_many_indexes, REASON_TRAP, "more than 5 sitemap indexes in a row lead to it"},
    {outside, REASON_SCOPE, "it is outside the scope of every seed"},
    {unwanted_sitemap, REASON_SCOPE, "it is a sitemap, and sitemaps is off"},
    {excluded, REASON_SCOPE, "it matches a pattern of exclude"},
    {logs_out, REASON_ACTION, "its words say that it logs out, and the crawl has your credentials"},
    {names_command, REASON_ACTION, "its words name a command, and the crawl has your credentials"},
    {carries_token, REASON_ACTION, "it carries a one-time token, and the crawl has your credentials"},
    {marked_as_action, REASON_ACTION, "its link asks for a confirmation or for another method than GET"},
    {repeating_path, REASON_TRAP, "a part of its path comes four times in a row"},
    {repeating_query, REASON_TRAP, "its query repeats or holds itself, over and over"},
    {only_checked, REASON_NONE, "it is outside the scope, and check-links is on"},
    {not_included, REASON_SCOPE, "it matches no pattern of include"},
    {too_deep, REASON_DEPTH, "it is deeper than max-depth"},
    {embedded, REASON_NONE, "it is outside the scope, but a page embeds it"},
    {anything_else, REASON_NONE, "it is in the scope"},
};

struct verdict scope_judge(struct scope *scope, struct txn *txn, const struct url *url,
                           const struct route *route)
{
    const struct options *options = conf_for_host(scope->conf, url_hostname(url));
    struct question question = {scope, txn, options, url, route, FOLLOW_ALL, ACTION_NONE};
    size_t i = 0;
    for (scope->option = scope->pattern = NULL; !rules[i].applies(&question);
         scope->option = scope->pattern = NULL)
        i++;
    scope->rule = rules[i].text;
    return (struct verdict){rules[i].reason, question.follow, options->robots == ROBOTS_OBEY,
                            .is_preferred = patterns_match(&options->prefer, url->text) != NULL,
                            .skips_junk = options->junk == JUNK_SKIP};
}

void scope_use(struct scope *scope, const struct conf *conf)
{
    scope->conf = conf;
    scope->confs_used++;
}

/* Each of the three only rises, since names are never removed. */
uint64_t scope_version(const struct scope *scope, struct txn *txn)
{
    return scope->confs_used + (uint64_t)txn->totals.generation + scope_names_count(txn);
}

void scope_free(struct scope *scope)
{
    buf_free(&scope->name);
    buf_free(&scope->path);
}
