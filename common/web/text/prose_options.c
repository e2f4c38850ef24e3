#include "web/text/prose_options.h"

#include <stdlib.h>

/* Cuts "@attribute" off the end. An "@" that is escaped, or in brackets or quotes, belongs to the selector.
 */
static struct str take_attribute(struct str *text)
{
    size_t at = str_find_last_char(*text, '@');
    struct str attribute = str_trim(str_skip(str_skip(*text, at), 1));
    if (!attribute.len || str_find_char(attribute, ']') != STR_NONE ||
        str_ends(str_head(*text, at), STR("\\")))
        return STR("");
    text->len = at;
    return attribute;
}

bool prose_options_add_field(struct prose_options *options, struct str text, struct error *error)
{
    struct str name = str_trim(str_cut(&text, '='));
    if (!name.len || !text.len || str_find_char(name, '[') != STR_NONE)
        return error_set(error, "expected NAME=CSS or NAME=CSS@ATTRIBUTE, such as price=.price");
    for (size_t i = 0; i < options->field_count; i++)
        if (str_equal(name, str_of(options->fields[i].name)))
            return error_set(error, "there is already a field called %.*s", STR_ARG(name));
    struct str attribute = take_attribute(&text);
    struct selector *selector = selector_parse(text, error);
    if (!selector)
        return false;
    options->fields = mem_resize(options->fields, options->field_count + 1, sizeof *options->fields);
    options->fields[options->field_count++] =
        (struct prose_field){str_dup(name), selector, attribute.len ? str_dup(attribute) : NULL};
    return true;
}

void prose_options_free(struct prose_options *options)
{
    for (size_t i = 0; i < options->field_count; i++) {
        free(options->fields[i].name);
        selector_free(options->fields[i].selector);
        free(options->fields[i].attribute);
    }
    free(options->fields);
    selector_free(options->select);
    selector_free(options->drop);
    *options = (struct prose_options){0};
}
