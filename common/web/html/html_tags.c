/* html_tags - the names and traits of elements. */
#include "web/html/html.h"
#include "web/html/keyword.h"

_Static_assert(HTML_TAG_COUNT <= UINT8_MAX, "a tag is kept in a byte");

static const struct str names[HTML_TAG_COUNT] = {
#define HTML_ELEMENT(id, name, traits) [HTML_##id] = STR_INIT(name),
#include "web/html/html_tags.def"
};

const uint8_t html_tag_traits[HTML_TAG_COUNT] = {
#define HTML_ELEMENT(id, name, traits) [HTML_##id] = (traits),
#include "web/html/html_tags.def"
};

static struct keyword_index by_name;

__attribute__((constructor)) static void index_names(void)
{
    keyword_index(&by_name, names, COUNT_OF(names));
}

enum html_tag html_tag_find(struct str name)
{
    return (enum html_tag)keyword_find(&by_name, name);
}

struct str html_tag_name(enum html_tag tag)
{
    return names[tag];
}
