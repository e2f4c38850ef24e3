#include "frontier/sitemap_guess.h"

#include <stdlib.h>

#include "store/urls.h"
#include "web/robots/robots.h"

bool sitemap_guess_is_allowed(int status, struct str robots_txt, struct str agent)
{
    if (status / 100 != 2)
        return status < 500 && status != 304;
    struct robots *robots = robots_new(robots_txt, agent);
    bool is_allowed = robots_allow(robots, STR(SITEMAP_GUESS_PATH));
    free(robots);
    return is_allowed;
}

/* A crawl that began before there were guesses goes on as it was. */
bool sitemap_guess_is_worth_it(struct txn *txn, struct scope *scope, const struct url *url,
                               const struct route *route)
{
    struct url_entry known;
    return txn->totals.first_format != 2 && !scope_judge(scope, txn, url, route).reason &&
           !urls_find(txn, url, &known);
}

/* Many sites send every unknown path to their home page, and some send this one to /wp-sitemap.xml. */
bool sitemap_guess_trusts(const struct document *answer, const struct reference *link)
{
    if (link->kind == REFERENCE_REDIRECT) {
        struct str location = link->text;
        return str_find_nocase(str_cut(&location, '?'), STR("sitemap")) != STR_NONE;
    }
    return answer->type == DOCUMENT_SITEMAP || answer->type == DOCUMENT_FEED;
}
