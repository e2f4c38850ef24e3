#include "web/text/listing.h"

#include "web/text/escape.h"
#include "web/text/plain.h"

enum { SHORTEST_FENCE = 3, LONGEST_LANGUAGE = 24, WRAPPERS = 2 };

/* A wrapper can have any number of listings, so the reading of its attributes is bounded. */
enum { LONGEST_WRAPPER_TAG = 512 };

static bool is_language(struct str name)
{
    static const struct str unknown[] = {STR_INIT("auto"), STR_INIT("default"), STR_INIT("none"),
                                         STR_INIT("plaintext")};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        if (str_equal(name, unknown[i]))
            return false;
    for (size_t i = 0; i < name.len; i++)
        if (!ascii_is_alpha(name.ptr[i]) && !ascii_is_digit(name.ptr[i]) &&
            str_find_char(STR("+#-_."), name.ptr[i]) == STR_NONE)
            return false;
    return name.len && name.len <= LONGEST_LANGUAGE;
}

static struct str language_named_by(const struct tree_node *element)
{
    static const struct str prefixes[] = {STR_INIT("language-"),          STR_INIT("lang-"),
                                          STR_INIT("highlight-source-"),  STR_INIT("highlight-"),
                                          STR_INIT("mw-highlight-lang-"), STR_INIT("src-")};
    static const struct str labels[] = {STR_INIT("brush:"), STR_INIT("sourceCode")};
    struct str classes = tree_attribute(element, STR("class"));
    for (struct str class; (class = tree_next_name(&classes)).len;) {
        for (size_t i = 0; i < COUNT_OF(prefixes); i++)
            if (str_starts(class, prefixes[i]))
                return str_skip(class, prefixes[i].len);
        for (size_t i = 0; i < COUNT_OF(labels); i++)
            if (str_equal(class, labels[i])) {
                class = tree_next_name(&classes);
                return str_cut(&class, ';');
            }
    }
    struct str name = tree_attribute(element, STR("data-lang"));
    return name.len ? name : tree_attribute(element, STR("data-language"));
}

static struct str language_of(const struct tree_node *listing)
{
    TREE_EACH(child, listing)
        if (child->tag == HTML_CODE && is_language(language_named_by(child)))
            return language_named_by(child);
    const struct tree_node *element = listing;
    for (int i = 0; element && i <= WRAPPERS; i++, element = element->parent)
        if ((!i || element->source.len <= LONGEST_WRAPPER_TAG) && is_language(language_named_by(element)))
            return language_named_by(element);
    return STR("");
}

void listing_write(struct buf *out, const struct tree_node *listing)
{
    struct buf code = {0};
    plain_add_listing(&code, listing);
    if (code.len) {
        size_t fence = escape_backticks_in(buf_str(&code)) + 1;
        fence = MAX(fence, SHORTEST_FENCE);
        buf_add_repeated(out, '`', fence);
        buf_add(out, language_of(listing));
        buf_add_char(out, '\n');
        buf_add(out, buf_str(&code));
        buf_add_char(out, '\n');
        buf_add_repeated(out, '`', fence);
    }
    buf_free(&code);
}
