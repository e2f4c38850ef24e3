#include "web/http/graphql.h"

#include <jansson.h>

#include "web/http/headers.h"

static bool is_name_char(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || c == '_';
}

/* The length of the string that `text` begins with. A block string ends in three quotes, and escapes only
 * them. */
static size_t string_len(struct str text)
{
    struct str quote = str_starts(text, STR("\"\"\"")) ? STR("\"\"\"") : STR("\"");
    for (size_t i = quote.len; i < text.len; i++) {
        if (text.ptr[i] == '\\' && (quote.len == 1 || str_starts(str_skip(text, i + 1), quote)))
            i += quote.len;
        else if (str_starts(str_skip(text, i), quote))
            return i + quote.len;
    }
    return text.len;
}

/* Takes a name, a string, a comment or one other character. */
static struct str take_token(struct str *rest)
{
    size_t len = 1;
    if (rest->ptr[0] == '"')
        len = string_len(*rest);
    while (rest->ptr[0] == '#' && len < rest->len && rest->ptr[len] != '\n' && rest->ptr[len] != '\r')
        len++;
    while (is_name_char(rest->ptr[0]) && len < rest->len && is_name_char(rest->ptr[len]))
        len++;
    struct str token = str_head(*rest, len);
    *rest = str_skip(*rest, len);
    return token;
}

/* Each definition begins with its kind, or with "{" for a query, and ends with the "}" of its selections. */
static bool document_only_reads(struct str rest)
{
    long depth = 0, definitions = 0;
    bool is_between = true;
    while (rest.len && depth >= 0) {
        struct str token = take_token(&rest);
        char first = token.ptr[0];
        if (ascii_is_space(first) || first == ',' || first == '#')
            continue;
        if (is_between && first != '{' && !str_equal(token, STR("query")) &&
            !str_equal(token, STR("fragment")))
            return false;
        depth += (first == '{' || first == '(') - (first == '}' || first == ')');
        is_between = first == '}' && !depth;
        definitions += is_between;
    }
    return definitions && is_between;
}

static bool request_only_reads(const json_t *request)
{
    const json_t *query = json_object_get(request, "query");
    return document_only_reads((struct str){json_string_value(query), json_string_length(query)});
}

bool graphql_only_reads(struct str content_type, struct str body)
{
    if (str_equal_nocase(headers_parse_type(content_type).media, STR("application/graphql")))
        return document_only_reads(body);
    json_t *json = body.len ? json_loadb(body.ptr, body.len, JSON_REJECT_DUPLICATES, NULL) : NULL;
    bool reads = json_array_size(json) || request_only_reads(json);
    for (size_t i = 0; i < json_array_size(json); i++)
        reads &= request_only_reads(json_array_get(json, i));
    json_decref(json);
    return reads;
}
