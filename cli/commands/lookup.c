#include "cli/commands/lookup.h"

#include "base/log.h"
#include "report/left_out.h"
#include "web/url/url_variant.h"

static bool find_as_https(struct txn *txn, struct str typed, struct url_entry *entry)
{
    struct buf secure = {0}, text = {0};
    struct url url;
    buf_printf(&secure, "https://%.*s", STR_ARG(typed));
    bool found = url_from_user(&text, buf_str(&secure), &url) == URL_OK && urls_find(txn, &url, entry);
    buf_free(&secure);
    buf_free(&text);
    return found;
}

/* Moves from a URL to the hash route or the script's request that the fragment names, if there is one. */
static bool find_variant(struct txn *txn, struct str typed, struct url_entry *entry)
{
    struct str fragment = str_skip(typed, str_find_char(typed, '#'));
    struct buf text = {0};
    struct url url;
    struct url_entry variant;
    if (fragment.len && !url_add_route(&text, &entry->url, typed, &url)) {
        buf_printf(&text, "%.*s%.*s", STR_ARG(entry->url.text), STR_ARG(fragment));
        url_split(buf_str(&text), &url);
    }
    bool found = fragment.len && urls_find(txn, &url, &variant);
    if (found)
        *entry = variant;
    buf_free(&text);
    return found;
}

bool lookup_find(struct txn *txn, const char *typed, struct buf *text, struct url_entry *entry)
{
    struct str trimmed = str_trim(str_of(typed));
    struct url url;
    text->len = 0;
    enum url_result result = url_from_user(text, trimmed, &url);
    if (result != URL_OK)
        log_fatal("%s %s; `ringcrawl ls` lists what is stored", typed, url_result_text(result));
    *entry = (struct url_entry){.url = url};
    bool found = urls_find(txn, &url, entry);

    /* Without a scheme https is preferred, since the http one is most often a redirect to it. */
    struct url_entry secure;
    if (!url_is_https(&url) && !str_starts_nocase(trimmed, STR("http:")) &&
        find_as_https(txn, trimmed, &secure) && (!found || secure.row.page)) {
        *entry = secure;
        found = true;
    }
    found |= find_variant(txn, trimmed, entry);
    if (found) {
        text->len = 0;
        buf_add(text, entry->url.text);
        entry->url.text = buf_str(text);
    }
    return found;
}

void lookup_need(struct txn *txn, const char *typed, struct buf *text, struct url_entry *entry)
{
    if (!lookup_find(txn, typed, text, entry))
        log_fatal("%s is unknown to this crawl; `ringcrawl ls --all` lists what it has met", typed);
}

void lookup_explain_unknown(struct lookup_unknown *unknown, struct crawl *crawl, struct txn *txn,
                            const struct url *url)
{
    *unknown = (struct lookup_unknown){0};
    bool is_complete;
    bool is_held_back = left_out_find_nofollow(&unknown->nofollow_on, txn, crawl->conf, url, &is_complete);
    struct route link = route_extend(&(struct route){0}, 0, ROUTE_LINK);
    unknown->reason = crawl_judge(crawl, txn, url, &link).reason;
    const char *pattern = crawl->scope.pattern;
    if (is_held_back && !unknown->reason)
        buf_printf(&unknown->sentence,
                   "%.*s was not fetched: %.*s links to it, but says nofollow; `--nofollow ignore` follows "
                   "such links",
                   STR_ARG(url->text), STR_ARG(buf_str(&unknown->nofollow_on)));
    else
        buf_printf(&unknown->sentence,
                   "%.*s is unknown to this crawl: no link that it followed leads there%s. One would be %s, "
                   "since %s%s%s; `ringcrawl add` makes it a seed",
                   STR_ARG(url->text),
                   is_held_back || !is_complete ? ", though pages that say nofollow may link to it" : "",
                   unknown->reason ? "skipped" : "followed", crawl->scope.rule, pattern ? ", " : "",
                   pattern ? pattern : "");
}
