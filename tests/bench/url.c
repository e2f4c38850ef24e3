/* The time to resolve a link, and to make its key as well, for the kinds of link that pages have. */
#include "web/url/url.h"

#include <stdio.h>

#include "base/clock.h"

enum { LINKS = 20000, ROUNDS = 15 };

static const char *const links[][2] = {
    {"fragment", "#section-2"},
    {"sibling", "functions.html#print"},
    {"upward", "../../reference/datamodel.html"},
    {"rooted", "/static/images/logo-large.png"},
    {"query", "/search?q=ring+buffer&page=2&sort=date"},
    {"absolute", "https://www.example.com/news/2024/a-long-story.html"},
    {"not ASCII", "/wiki/Кольцевой_буфер"},
    {"IDN", "https://bücher.example/"},
};

/* The best round, since other work on the machine only adds time. */
static double nanoseconds_per_link(const struct url *base, struct str link, bool with_key)
{
    struct buf text = {0}, key = {0};
    int64_t best = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t start = clock_now();
        for (int i = 0; i < LINKS; i++) {
            struct url url;
            text.len = key.len = 0;
            if (url_resolve(&text, base, link, NULL, &url) == URL_OK && with_key)
                url_key(&key, &url);
        }
        int64_t spent = clock_now() - start;
        best = MIN(best, spent);
    }
    buf_free(&text);
    buf_free(&key);
    return 1e9 * (double)best / SECOND / LINKS;
}

int main(void)
{
    struct url base;
    url_split(STR("https://docs.example.org/3/library/text/index.html"), &base);
    printf("%-12s %8s %9s\n", "ns per link", "resolve", "with key");
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        struct str link = str_of(links[i][1]);
        printf("%-12s %8.0f %9.0f\n", links[i][0], nanoseconds_per_link(&base, link, false),
               nanoseconds_per_link(&base, link, true));
    }
    return 0;
}
