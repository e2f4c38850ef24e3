/* xml_space - follow xmlns attributes, to tell which language an element belongs to. */
#include "web/html/xml.h"

enum { UNDECLARED = -1, ALIEN = -2 }; /* beside enum html_space */
enum { LONGEST_URI = 64 };            /* among `uris` */

static const struct str uris[] = {
    [HTML_SPACE_HTML] = STR_INIT("http://www.w3.org/1999/xhtml"),
    [HTML_SPACE_SVG] = STR_INIT("http://www.w3.org/2000/svg"),
    [HTML_SPACE_MATH] = STR_INIT("http://www.w3.org/1998/Math/MathML"),
};

/* Illustrator writes xmlns="&ns_svg;". */
static int space_named(const struct xml_entities *entities, struct str uri, struct buf *scratch)
{
    size_t fuel = LONGEST_URI;
    scratch->len = 0;
    while (uri.len)
        if (scratch->len > LONGEST_URI ||
            !xml_entity_take(entities, scratch, &uri, ENTITY_IN_ATTRIBUTE, &fuel))
            return ALIEN;
    for (size_t i = 0; i < COUNT_OF(uris); i++)
        if (str_equal(buf_str(scratch), uris[i]))
            return (int)i;
    return scratch->len ? ALIEN : UNDECLARED;
}

static void bind_prefixes(struct xml_spaces *spaces, const struct xml_entities *entities,
                          struct str attributes, struct buf *scratch)
{
    struct html_attribute attribute;
    while (spaces->count < XML_MAX_BINDINGS && html_next_attribute(&attributes, &attribute)) {
        struct str prefix = attribute.name;
        if (!str_equal(str_cut(&prefix, ':'), STR("xmlns")))
            continue;
        int space = space_named(entities, attribute.value, scratch);
        /* A mistyped default namespace on the root element is ignored, or the page would lose all its
         * links. */
        if (space != ALIEN || prefix.len || spaces->depth > 1)
            spaces->bindings[spaces->count++] = (struct xml_binding){prefix, spaces->depth, space};
    }
}

static int space_of(const struct xml_spaces *spaces, struct str name)
{
    size_t colon = str_find_char(name, ':');
    struct str prefix = str_head(name, colon == STR_NONE ? 0 : colon);
    for (size_t i = spaces->count; i-- > 0;)
        if (str_equal(spaces->bindings[i].prefix, prefix))
            return spaces->bindings[i].space;
    return UNDECLARED;
}

static void leave(struct xml_spaces *spaces)
{
    while (spaces->count && spaces->bindings[spaces->count - 1].depth == spaces->depth)
        spaces->count--;
    spaces->depth -= spaces->depth > 0;
}

bool xml_space_follow(struct xml_spaces *spaces, const struct xml_entities *entities,
                      struct html_token *token, struct buf *scratch)
{
    if (token->type == HTML_TOKEN_END)
        leave(spaces);
    if (token->type != HTML_TOKEN_START)
        return true;

    spaces->depth++;
    if (str_find(token->attributes, STR("xmlns")) != STR_NONE)
        bind_prefixes(spaces, entities, token->attributes, scratch);
    int space = space_of(spaces, token->name);
    if (space >= 0)
        token->space = (enum html_space)space;
    if (token->empty)
        leave(spaces);
    return space != ALIEN;
}
