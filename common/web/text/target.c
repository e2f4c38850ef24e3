#include "web/text/target.h"

#include "web/html/entity.h"
#include "web/links/lazy.h"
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

/* By the name of its file, as in "spacer.gif", "1x1.trans.gif" and "grey-placeholder.png". */
static bool is_placeholder(struct str url)
{
    struct str path = str_cut(&url, '?'), file = str_skip(path, str_find_last_char(path, '/') + 1);
    struct str stem = str_cut(&file, '.');
    struct str names = STR("1x1 blank clear lazy loader loading pixel spacer spinner transparent");
    if (str_starts(file, STR("jp"))) /* a photograph, whatever it is called */
        names = STR("");
    for (struct str name; file.len && (name = tree_next_name(&names)).len;)
        if (str_equal_nocase(stem, name))
            return true;
    return file.len && str_ends(stem, STR("placeholder"));
}

/* The first URL in one attribute of an image. */
static struct str source_in(struct target *target, const struct tree_node *element, struct str name)
{
    struct str source = decode(target, tree_attribute(element, name));
    if (str_ends(name, STR("set")))
        srcset_next(&(struct str){source.ptr, source.len}, &source);
    bool is_lazy = str_starts(name, STR("data-"));
    if (!source.len || is_placeholder(source) ||
        (is_lazy && (lazy_is_code(source) || !lazy_looks_like_url(source))))
        return STR("");
    return absolute(target, source);
}

/* Scripts for lazy loading have many names for the real image, such as data-src, data-src-large,
 * data-original and data-lazy-srcset. Until they run, src is a placeholder. */
static bool holds_lazy_image(struct str name)
{
    struct str endings = STR("src srcset original original-set lazy lazyload lazy-load echo");
    for (struct str ending; str_starts(name, STR("data-")) && (ending = tree_next_name(&endings)).len;)
        if (str_ends(name, ending))
            return true;
    return str_starts(name, STR("data-src-"));
}

static struct str source_of(struct target *target, const struct tree_node *element)
{
    static const struct str plain[] = {STR_INIT("src"), STR_INIT("data"), STR_INIT("srcset")};
    struct str rest = element->source, lazy = STR("");
    for (struct html_attribute attribute; html_next_attribute(&rest, &attribute);)
        if (holds_lazy_image(attribute.name) && (!lazy.len || str_ends(lazy, STR("set"))))
            lazy = attribute.name;
    struct str url = lazy.len ? source_in(target, element, lazy) : lazy;
    for (size_t i = 0; !url.len && i < COUNT_OF(plain); i++)
        url = source_in(target, element, plain[i]);
    return url;
}

struct str target_of_image(struct target *target, const struct tree_node *image)
{
    if (is_tracking_pixel(image))
        return STR("");
    struct str url = source_of(target, image);
    const struct tree_node *source = image->previous;
    if (source && source->is_text)
        source = source->previous;
    return !url.len && source && source->tag == HTML_SOURCE ? source_of(target, source) : url;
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
