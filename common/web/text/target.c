#include "web/text/target.h"

#include "web/html/entity.h"
#include "web/links/srcset.h"

/* Appends the URL without its fragment, and without the userinfo that the crawl may have been given. */
static enum url_result resolve(struct target *target, struct buf *out, struct str link, struct url *url)
{
    size_t start = out->len;
    enum url_result result = url_resolve(out, &target->base, link, target->charset, url);
    if (result == URL_OK && url_userinfo(url).len) {
        struct buf bare = {0};
        url_without_userinfo(&bare, url, url);
        out->len = start;
        buf_add(out, url->text);
        url->text.ptr = out->ptr + start;
        buf_free(&bare);
    }
    return result;
}

static struct str decode(struct target *target, struct str value)
{
    return str_trim(entity_view(&target->scratch, value, ENTITY_IN_ATTRIBUTE));
}

void target_start(struct target *target, const struct url *page, const struct tree_node *base,
                  const struct charset *charset)
{
    *target = (struct target){.charset = charset};
    url_without_userinfo(&target->page_text, page, &target->page);
    target->base = target->page;
    struct url url;
    if (base && resolve(target, &target->base_text, decode(target, tree_attribute(base, STR("href"))),
                        &url) == URL_OK)
        target->base = url;
}

static struct str absolute(struct target *target, struct str link)
{
    struct url url;
    target->url.len = 0;
    if (resolve(target, &target->url, link, &url) != URL_OK)
        return STR("");
    if (str_find_char(link, '#') < link.len - 1 && link.len) {
        buf_add_char(&target->url, '#');
        url_fragment(&target->url, link);
    }
    return buf_str(&target->url);
}

struct str target_of_link(struct target *target, const struct tree_node *link)
{
    static const struct str other_schemes[] = {STR_INIT("mailto:"), STR_INIT("tel:"), STR_INIT("ftp://")};
    struct str href = decode(target, tree_attribute(link, STR("href")));
    if (!href.len || href.len > URL_MAX || str_equal(href, STR("#")))
        return STR("");
    for (size_t i = 0; i < COUNT_OF(other_schemes); i++)
        if (str_starts_nocase(href, other_schemes[i]))
            return href;
    return absolute(target, href);
}

static bool is_tracking_pixel(const struct tree_node *image)
{
    uint64_t width, height;
    return str_to_u64(tree_attribute(image, STR("width")), &width) &&
           str_to_u64(tree_attribute(image, STR("height")), &height) && (width <= 1 || height <= 1);
}

struct str target_of_image(struct target *target, const struct tree_node *image)
{
    /* Where an image is loaded lazily, its src is a placeholder. */
    static const struct str sources[] = {STR_INIT("data-src"), STR_INIT("data-lazy-src"), STR_INIT("src"),
                                         STR_INIT("data"), STR_INIT("srcset")};
    if (is_tracking_pixel(image))
        return STR("");
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct str source = decode(target, tree_attribute(image, sources[i]));
        if (str_equal(sources[i], STR("srcset")))
            srcset_next(&(struct str){source.ptr, source.len}, &source);
        struct str url = source.len ? absolute(target, source) : source;
        if (url.len)
            return url;
    }
    return STR("");
}

bool target_is_here(const struct target *target, struct str url)
{
    return str_equal(str_cut(&url, '#'), target->page.text);
}

void target_free(struct target *target)
{
    buf_free(&target->page_text);
    buf_free(&target->base_text);
    buf_free(&target->url);
    buf_free(&target->scratch);
}
