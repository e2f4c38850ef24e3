#include "frontier/scope.h"

#include "tests/support/test.h"

#define SEED "https://www.example.co.uk/docs/index.html"
#define HOST "https://www.example.co.uk"
#define LINK                           \
    {                                  \
        .depth = 1, .step = ROUTE_LINK \
    }
#define EMBED                            \
    {                                    \
        .step = ROUTE_EMBED, .embeds = 1 \
    }
#define SITEMAP                                     \
    {                                               \
        .step = ROUTE_SITEMAP, .role = ROLE_SITEMAP \
    }

static const struct {
    const char *setting, *url;
    struct route route;
    enum reason reason;
    const char *rule; /* a part of its text */
} cases[] = {
    {"scope=folder", HOST "/docs/a/b", LINK, REASON_NONE, "in the scope"},
    {"scope=folder", "http://www.example.co.uk/%64ocs/a", LINK, REASON_NONE, "in the scope"},
    {"scope=folder", HOST "/docs2/a", LINK, REASON_SCOPE, "outside"},
    {"scope=folder", HOST "/a?/docs/", LINK, REASON_SCOPE, "outside"},
    {"scope=folder", HOST ":8443/docs/a", LINK, REASON_SCOPE, "outside"},
    {"scope=host", HOST "/other", LINK, REASON_NONE, "in the scope"},
    {"scope=host", "https://blog.example.co.uk/", LINK, REASON_SCOPE, "outside"},
    {"scope=domain", "https://blog.example.co.uk/", LINK, REASON_NONE, "in the scope"},
    {"scope=domain", "https://notexample.co.uk/", LINK, REASON_SCOPE, "outside"},
    {"scope=any", "https://example.org/", LINK, REASON_NONE, "in the scope"},

    {"scope=folder", "https://example.org/a.css", EMBED, REASON_NONE, "embeds"},
    {"scope=folder", HOST "/sitemap.xml", SITEMAP, REASON_NONE, "in the scope"},
    {"scope=folder", "https://example.org/sitemap.xml", SITEMAP, REASON_SCOPE, "outside"},
    {"check-links=on", "https://example.org/", LINK, REASON_NONE, "check-links"},

    {"exclude=\\.pdf$", HOST "/docs/a.pdf", LINK, REASON_SCOPE, "exclude"},
    {"exclude=\\.css$", "https://example.org/a.css", EMBED, REASON_SCOPE, "exclude"},
    {"exclude=docs", SEED, {.step = ROUTE_SEED}, REASON_NONE, "a seed"},
    {"include=/api/", HOST "/docs/api/a", LINK, REASON_NONE, "in the scope"},
    {"include=/api/", HOST "/docs/a", LINK, REASON_SCOPE, "include"},
    {"include=/api/", HOST "/api/a", LINK, REASON_SCOPE, "outside"},
    {"include=/api/", HOST "/sitemap.xml", SITEMAP, REASON_NONE, "in the scope"},
    {"block=docs", SEED, {.step = ROUTE_SEED}, REASON_BLOCKED, "block"},
    {"block=.", HOST "/robots.txt", {.step = ROUTE_ROBOTS, .role = ROLE_ROBOTS}, REASON_NONE, "robots.txt"},

    {"max-depth=1", HOST "/docs/a", LINK, REASON_NONE, "in the scope"},
    {"max-depth=0", HOST "/docs/a", LINK, REASON_DEPTH, "max-depth"},
    {"max-depth=0", HOST "/docs/a.png", EMBED, REASON_NONE, "in the scope"},
    {"scope=any", HOST "/a/b/a/b/a/b/a/b/c", LINK, REASON_TRAP, "four times"},
    {"scope=any", HOST "/a", {.step = ROUTE_REDIRECT, .hops = ROUTE_MAX_HOPS}, REASON_NONE, "in the scope"},
    {"scope=any", HOST "/a", {.step = ROUTE_REDIRECT, .hops = ROUTE_MAX_HOPS + 1}, REASON_TRAP, "redirects"},
};

TEST_ROWS(first_rule_that_decides_is_named, COUNT_OF(cases))
{
    struct settings settings = {0};
    struct error error;
    ck_assert_msg(settings_set_word(&settings, cases[_i].setting, &error), "%s", error.text);
    struct conf *conf = conf_new(&settings, &error);
    struct scope scope = {0};
    struct txn txn;
    struct url url;
    scope_use(&scope, conf);
    store_write(store_open(scratch_path(""), STORE_CREATE, &error), &txn);
    url_split(STR(SEED), &url);
    scope_widen(&scope, &txn, &url, false);

    url_split(str_of(cases[_i].url), &url);
    struct verdict verdict = scope_judge(&scope, &txn, &url, &cases[_i].route);
    ASSERT_CONTAINS(str_of(scope.rule), cases[_i].rule);
    ck_assert_int_eq(verdict.reason, cases[_i].reason);
    if (!verdict.reason)
        ck_assert_int_eq(verdict.follow == FOLLOW_ALL, strstr(scope.rule, "outside") == NULL);
    store_end(&txn);
    store_close(txn.store);
    scope_free(&scope);
    conf_free(conf);
    settings_free(&settings);
}

TEST(embeds_and_redirects_add_no_depth_until_embeds_run_out)
{
    struct route route = LINK;
    for (int embeds = 0; embeds < ROUTE_MAX_EMBEDS; embeds++) {
        ck_assert(route_is_followed(FOLLOW_EMBEDS, &route, ROUTE_EMBED) &&
                  !route_is_followed(FOLLOW_EMBEDS, &route, ROUTE_LINK));
        route = route_extend(&route, 1, ROUTE_EMBED);
        route = route_extend(&route, 1, ROUTE_REDIRECT);
        ck_assert_uint_eq(route.depth, 1);
    }
    ck_assert(!route_is_followed(FOLLOW_EMBEDS, &route, ROUTE_EMBED));
    ck_assert_uint_eq(route_extend(&route, 1, ROUTE_EMBED).depth, 2);
}
