#include "frontier/seen.h"

#include "tests/support/test.h"
#include "web/url/url.h"

static bool is_new(struct seen *seen, const char *base, const char *link, struct route route, uint32_t *place)
{
    struct url url;
    ck_assert(url_split(str_of(base), &url));
    return seen_is_new(seen, &(struct reference){.text = str_of(link), .base = &url}, &route, place);
}

static struct str resolved(const char *base, const char *link)
{
    struct url from, to;
    struct buf text = {0};
    url_split(str_of(base), &from);
    if (url_resolve(&text, &from, str_of(link), NULL, &to) != URL_OK)
        text.len = 0;
    return scratch_take(&text);
}

static const char *const bases[] = {"http://a.test/d/p",   "http://a.test/d/p?q/r", "http://a.test/d/o",
                                    "http://a.test/e/p",   "https://a.test/d/p",    "http://b.test/d/p",
                                    "http://a.test:81/d/p"};
static const char *const links[] = {"",     "#f",   "x",      "x#f",     "x #f",       "x ",
                                    " ",    "\t?q", "?q",     "/x",      "//c.test/x", "\\x",
                                    "../x", ".",    "http:x", "http:?q", "http:",      "http://c.test/x",
                                    "/x#",  " #"};

/* The property that matters: a hit would lose a page if the link led anywhere else. */
TEST(a_link_is_known_only_if_it_leads_to_the_same_url)
{
    struct seen seen = {0};
    size_t count = COUNT_OF(bases) * COUNT_OF(links), hits = 0;
    struct str *targets = scratch_alloc(count * sizeof *targets);
    for (size_t i = 0; i < count; i++)
        targets[i] = resolved(bases[i / COUNT_OF(links)], links[i % COUNT_OF(links)]);
    for (size_t i = 0; i < count * count; i++) {
        size_t a = i / count, b = i % count;
        struct route route = {.step = ROUTE_LINK};
        uint32_t first, second;
        is_new(&seen, bases[a / COUNT_OF(links)], links[a % COUNT_OF(links)], route, &first);
        bool hit = !is_new(&seen, bases[b / COUNT_OF(links)], links[b % COUNT_OF(links)], route, &second);
        if (hit && !str_equal(targets[a], targets[b]))
            ck_abort_msg("%s hides %s", targets[a].ptr, targets[b].ptr);
        hits += hit;
        seen_forget(&seen, first);
        seen_forget(&seen, second);
    }
    ck_assert_uint_gt(hits, 2 * count);
    seen_free(&seen);
}

TEST(a_better_route_is_news)
{
    static const struct {
        struct route route;
        bool is_new;
    } routes[] = {
        {{.step = ROUTE_LINK, .depth = 3}, true},
        {{.step = ROUTE_LINK, .depth = 3}, false},
        {{.step = ROUTE_LINK, .depth = 4}, false},
        {{.step = ROUTE_LINK, .depth = 2}, true},
        {{.step = ROUTE_REDIRECT, .depth = 5}, true},
        {{.step = ROUTE_EMBED, .depth = 5, .embeds = 1, .flags = ROUTE_ASSET}, true},
        {{.step = ROUTE_EMBED, .depth = 5, .embeds = 1}, true},
    };
    struct seen seen = {0};
    uint32_t place;
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        ck_assert_int_eq(is_new(&seen, bases[0], "x", routes[i].route, &place), routes[i].is_new);
    seen_free(&seen);
}
