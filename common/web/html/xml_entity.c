/* xml_entity - read <!ENTITY name "value">, and expand what refers to it. */
#include <stdlib.h>

#include "base/scan.h"
#include "web/html/html_private.h"
#include "web/html/xml.h"

enum { LONGEST_NAME = 64 };

static const struct xml_entity *find(const struct xml_entities *entities, struct str name)
{
    return bsearch(&name, entities->sorted, entities->count, sizeof entities->sorted[0], str_order);
}

/* `rest` follows "<!ENTITY". The first declaration of a name counts. */
static void declare(struct xml_entities *entities, struct str rest)
{
    rest = str_trim(rest);
    struct str name = str_head(rest, 0);
    while (name.len < rest.len && !ascii_is_space(rest.ptr[name.len]))
        name.len++;
    rest = str_trim(str_skip(rest, name.len));
    bool has_value = str_starts(rest, STR("\"")) || str_starts(rest, STR("'"));
    if (!has_value || entities->count == XML_MAX_ENTITIES || find(entities, name))
        return;

    size_t place = entities->count++;
    for (; place && str_compare(entities->sorted[place - 1].name, name) > 0; place--)
        entities->sorted[place] = entities->sorted[place - 1];
    struct str value = str_skip(rest, 1);
    entities->sorted[place] = (struct xml_entity){name, str_cut(&value, rest.ptr[0])};
}

/* The length of a comment, an instruction, a declaration, or a doctype up to its internal subset. */
static size_t markup_length(struct str rest)
{
    if (str_starts(rest, STR("<!--")))
        return html_comment_length(rest);
    if (str_starts(rest, STR("<?")))
        return str_find(rest, STR("?>"));
    return str_starts(rest, STR("<!DOCTYPE")) ? 1 : html_xml_declaration_length(rest);
}

void xml_entity_declare(struct xml_entities *entities, struct str text)
{
    const struct str keyword = STR("<!ENTITY");
    entities->count = 0;
    for (;;) {
        text = str_skip(text, str_find_char(text, '<'));
        if (!str_starts(text, STR("<!")) && !str_starts(text, STR("<?")))
            return;
        struct str markup = str_head(text, markup_length(text));
        if (str_starts(markup, keyword))
            declare(entities, str_skip(markup, keyword.len));
        text = str_skip(text, markup.len);
    }
}

bool xml_entity_is_plain(struct str text, enum entity_place place)
{
    return place == ENTITY_IN_ATTRIBUTE ? !scan_has_any(text, STR("&\0\t\n\r"))
                                        : entity_is_plain(text, place);
}

static const struct xml_entity *take_reference(const struct xml_entities *entities, struct str *rest)
{
    if (rest->ptr[0] != '&')
        return NULL;
    struct str name = str_head(str_skip(*rest, 1), LONGEST_NAME);
    size_t len = str_find_char(name, ';');
    const struct xml_entity *entity = len == STR_NONE ? NULL : find(entities, str_head(name, len));
    if (entity)
        *rest = str_skip(*rest, len + 2);
    return entity;
}

static void take_character(struct buf *out, struct str *rest, enum entity_place place)
{
    if (place == ENTITY_IN_ATTRIBUTE && ascii_is_space(rest->ptr[0])) {
        buf_add_char(out, ' ');
        *rest = str_skip(*rest, str_starts(*rest, STR("\r\n")) ? 2 : 1);
    } else {
        entity_take(out, rest, place);
    }
}

bool xml_entity_take(const struct xml_entities *entities, struct buf *out, struct str *rest,
                     enum entity_place place, size_t *fuel)
{
    struct str open[XML_MAX_ENTITY_DEPTH]; /* what is left of each */
    size_t depth = 0;
    do {
        struct str *text = depth ? &open[depth - 1] : rest;
        const struct xml_entity *entity = take_reference(entities, text);
        if ((depth && !*fuel) || (entity && depth == COUNT_OF(open)))
            return false;
        *fuel -= depth > 0;
        if (entity)
            open[depth++] = entity->value;
        else
            take_character(out, text, place);
        while (depth && !open[depth - 1].len)
            depth--;
    } while (depth);
    return true;
}
