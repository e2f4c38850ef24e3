#include "parserd/seen.h"

#include "tests/support/test.h"
#include "web/url/url.h"

static bool is_news(struct seen *seen, const char *base, const char *link, struct way way, uint32_t *place)
{
    struct url url;
    ck_assert(url_split(str_of(base), &url));
    return seen_is_news(seen, &(struct reference){.text = str_of(link), .base = &url}, &way, place);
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
        struct way way = {.step = WAY_LINK};
        uint32_t first, second;
        is_news(&seen, bases[a / COUNT_OF(links)], links[a % COUNT_OF(links)], way, &first);
        bool hit = !is_news(&seen, bases[b / COUNT_OF(links)], links[b % COUNT_OF(links)], way, &second);
        if (hit && !str_equal(targets[a], targets[b]))
            ck_abort_msg("%s hides %s", targets[a].ptr, targets[b].ptr);
        hits += hit;
        seen_forget(&seen, first);
        seen_forget(&seen, second);
    }
    ck_assert_uint_gt(hits, 2 * count);
    seen_free(&seen);
}

TEST(a_better_way_is_news)
{
    static const struct {
        struct way way;
        bool is_news;
    } ways[] = {
        {{.step = WAY_LINK, .depth = 3}, true},
        {{.step = WAY_LINK, .depth = 3}, false},
        {{.step = WAY_LINK, .depth = 4}, false},
        {{.step = WAY_LINK, .depth = 2}, true},
        {{.step = WAY_REDIRECT, .depth = 5}, true},
        {{.step = WAY_EMBED, .depth = 5, .embeds = 1, .flags = WAY_ASSET}, true},
        {{.step = WAY_EMBED, .depth = 5, .embeds = 1}, true},
        {{.step = WAY_LINK, .depth = 2, .flags = WAY_FROM_SEED}, true},
    };
    struct seen seen = {0};
    uint32_t place;
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        ck_assert_int_eq(is_news(&seen, bases[0], "x", ways[i].way, &place), ways[i].is_news);
    seen_free(&seen);
}
