/* robots - decide whether robots.txt (RFC 9309) lets an agent fetch a path. No I/O. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"

enum {
    /* Lines that end past this are ignored. Pass at least one byte more of a longer file, so that a line that
     * was cut is not taken for a whole one. */
    ROBOTS_MAX_SIZE = 1 * MIB,
    ROBOTS_MAX_DELAY_SECONDS = 300,
};

struct robots;

struct robots_rule {
    struct str text; /* the line as written, without its comment; it may hold any bytes */
    uint32_t line;   /* from 1 */
    bool allow;
};

/* Keeps the groups that apply to `agent`, a product token or a whole User-Agent. Lines that make no sense are
 * ignored, so this cannot fail. The result is one allocation, which does not refer to `text`. */
struct robots *robots_parse(struct arena *arena, struct str text, struct str agent);

/* Like robots_parse(), but on the heap and with no memory to spare, for a cache. Release with free(). */
struct robots *robots_new(struct str text, struct str agent);

/* The bytes that it takes up. */
size_t robots_size(const struct robots *robots);

/* The longest rule that matches, or NULL if none does and the path is allowed.
 * `path` includes the query, as url_path_and_query() does. The work is bounded: a path that thousands of
 * wildcard rules would each have to search at great length is disallowed. */
const struct robots_rule *robots_match(const struct robots *robots, struct str path);

static inline bool robots_allow(const struct robots *robots, struct str path)
{
    const struct robots_rule *rule = robots_match(robots, path);
    return !rule || rule->allow;
}

/* The Content-Signal lines that apply to `agent`, as rules, for robots_opt_out(). Release with free(). */
struct robots *robots_new_signals(struct str text, struct str agent);

/* The set of enum opt_out for a path. A line may begin with a pattern, as in "Content-Signal: /blog/
 * ai-train=no", and only the lines with the longest pattern that matches count. */
unsigned robots_opt_out(const struct robots *signals, struct str path);

/* Crawl-delay in microseconds, or 0 if there is none. */
int64_t robots_crawl_delay(const struct robots *robots);

/* The name that groups are matched against, as a view of `agent`: "bot" for "bot/1.0 (+https://example.com)",
 * and also for "Mozilla/5.0 (compatible; bot/1.0)". A browser's string with our own name in it gives that. */
struct str robots_product_token(struct str agent);

/* Calls `found` with the value of each Sitemap line, not yet resolved, which lasts until it returns. */
void robots_each_sitemap(struct str text, void (*found)(void *context, struct str link), void *context);
