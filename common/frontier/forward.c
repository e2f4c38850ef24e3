#include "frontier/forward.h"

#include "web/session/sign_in.h"
#include "web/session/words.h"

/* A redirect stub ("We have moved. Click here.") has at most this many links. A page with more is real
 * content, and its meta refresh is only a fallback for browsers without JavaScript. */
enum { LINKS_IN_A_STUB = 2 };

enum { LONGEST_DELAY = 10 /* seconds */ };

/* A page with more text has a frame as an illustration, such as a map or a video. In bytes, without spaces.
 */
enum { TEXT_BESIDE_A_LONE_FRAME = 40 };

static bool is_listing(const struct document *document)
{
    return document && (document->type == DOCUMENT_SITEMAP || document->type == DOCUMENT_FEED);
}

enum forward_kind forward_note(struct forward_page *page, const struct reference *reference)
{
    page->links += reference->kind == REFERENCE_LINK;
    if (reference->kind == REFERENCE_REDIRECT)
        return FORWARD_REDIRECT;
    if (reference->kind == REFERENCE_REFRESH && reference->delay == 0)
        return FORWARD_AT_ONCE;
    if (!(page->route->flags & (ROUTE_FROM_SEED | ROUTE_ITSELF)))
        return FORWARD_NONE;
    if (is_listing(page->document))
        return reference->kind == REFERENCE_EMBED ? FORWARD_NONE : FORWARD_ENTRY;
    if (reference->kind == REFERENCE_REFRESH && reference->delay <= LONGEST_DELAY)
        return FORWARD_SOON;
    bool may_be_frame = reference->kind == REFERENCE_EMBED && !reference->is_asset &&
                        !str_starts_nocase(str_trim(reference->text), STR("about:"));
    page->frames += may_be_frame;
    return may_be_frame && page->frames == 1 ? FORWARD_FRAME : FORWARD_NONE;
}

/* As in rows="100%,*", where the second frame is there only because a frameset needs two. */
static bool first_frame_fills(const struct html_token *frameset)
{
    struct str sizes;
    if (!html_find_attribute(frameset, STR("rows"), &sizes))
        html_find_attribute(frameset, STR("cols"), &sizes);
    return str_starts(str_trim(sizes), STR("100%,"));
}

/* A browser shows nothing of a frameset but its frames. */
static bool shows_only_a_frame(struct document *document, size_t frames)
{
    struct html html;
    struct html_token token;
    size_t text = 0;
    bool has_frame = false, in_title = false;
    html_start(&html, document_text(document), document_syntax(document));
    while (html_next(&html, &token)) {
        if (token.tag == HTML_FRAMESET)
            return frames == 1 || first_frame_fills(&token);
        has_frame |= token.tag == HTML_IFRAME;
        if (token.type != HTML_TOKEN_TEXT)
            in_title = token.type == HTML_TOKEN_START && token.tag == HTML_TITLE;
        else if (!token.literal && !in_title)
            text += str_trim(token.text).len;
    }
    return has_frame && frames == 1 && text <= TEXT_BESIDE_A_LONE_FRAME;
}

static bool forwards(const struct forward_page *page, enum forward_kind kind)
{
    if (kind == FORWARD_NONE || kind == FORWARD_ENTRY || !(page->route->flags & ROUTE_FROM_SEED))
        return false;
    if (kind == FORWARD_REDIRECT)
        return true;
    if (page->links > LINKS_IN_A_STUB || page->route->hops >= ROUTE_MAX_HOPS)
        return false;
    return kind != FORWARD_FRAME || (page->document && shows_only_a_frame(page->document, page->frames));
}

/* As /login is, but not /a/b, and not the home page as / or /index.html. */
static bool is_page_at_root(const struct url *url)
{
    struct str path = url_path(url);
    bool is_home = path.len == 1 || (str_starts_nocase(path, STR("/index.")) && !url_query(url).len);
    return !is_home && str_find_last_char(path, '/') == 0;
}

/* Its last segment has no extension that files are known by. /three.js and /v1.2 are folders on some sites.
 */
static bool may_be_folder(const struct url *url)
{
    struct str name = str_skip(url_path(url), str_find_last_char(url_path(url), '/') + 1);
    size_t dot = str_find_last_char(name, '.');
    return name.len &&
           (dot == STR_NONE || !words_has(" html htm shtml xhtml php asp aspx jsp cgi xml txt pdf gz ",
                                          str_skip(name, dot + 1)));
}

static struct str without_www(struct str hostname)
{
    return str_skip(hostname, str_starts(hostname, STR("www.")) ? strlen("www.") : 0);
}

static bool is_at_or_below(const struct url *target, const struct url *url)
{
    struct str rest = str_skip(url_path(target), url_path(url).len);
    return str_starts(url_path(target), url_path(url)) && (!rest.len || rest.ptr[0] == '/');
}

bool forward_decide(struct forward_page *page, enum forward_kind kind, const struct url *target,
                    struct route *route)
{
    bool is_unasked = kind == FORWARD_REDIRECT || kind == FORWARD_AT_ONCE;
    route->flags &= (uint8_t)~ROUTE_FROM_SEED;
    if (kind == FORWARD_ENTRY &&
        str_equal(without_www(url_hostname(target)), without_www(url_hostname(page->url))))
        route->flags |= ROUTE_ITSELF | ROUTE_IN_SITEMAP;
    if (!forwards(page, kind))
        return is_unasked;

    /* A seed in a folder that is sent to /login does not mean the whole host. Nor does /docs, which is given
     * no chance to show that it is a folder. */
    bool is_locked =
        may_be_folder(page->url) && (sign_in_is_login_url(target) || sign_in_returns_to(target, page->url));
    bool is_confined =
        is_locked || (page->route->flags & ROUTE_ITSELF) || str_find_last_char(url_path(page->url), '/') > 0;
    route->flags &= (uint8_t)~ROUTE_ITSELF;
    route->flags |= ROUTE_FROM_SEED | (is_confined && is_page_at_root(target) ? ROUTE_ITSELF : 0);
    route->hops = (uint8_t)(page->route->hops + 1);
    route->depth = page->route->depth;
    page->is_folder |= is_locked || is_at_or_below(target, page->url) || str_ends(url_path(target), STR("/"));
    return true;
}

bool forward_opens_only_itself(const struct url *url, const struct route *route)
{
    return (route->flags & ROUTE_ITSELF) || may_be_folder(url);
}

bool forward_opens_folder(const struct forward_page *page)
{
    return (page->route->flags & (ROUTE_FROM_SEED | ROUTE_ITSELF)) == ROUTE_FROM_SEED &&
           may_be_folder(page->url) && !page->is_folder;
}
