#include "web/metadata/json_ld.h"

#include <jansson.h>

enum { MAX_AUTHORS = 32, MAX_GATHER_DEPTH = 4 };

/* How the names of types end, the likeliest subject of a page first: "NewsArticle", "BlogPosting". */
static const char *const subjects[] = {"Article", "Posting", "Question", "Recipe", "Report", "HowTo", "Page"};

/* The JSON in a block, without what old pages put around it for the sake of XHTML. */
static struct str unwrap(struct str block)
{
    struct str mark = STR("<![CDATA[");
    size_t start = str_find(str_head(str_trim(block), 2 * mark.len), mark);
    if (start != STR_NONE) {
        block = str_skip(str_trim(block), start + mark.len);
        block = str_head(block, str_find(block, STR("]]>")));
    }
    block = str_skip(block, MIN(str_find_char(block, '{'), str_find_char(block, '[')));
    while (block.len && !str_ends(block, STR("}")) && !str_ends(block, STR("]")))
        block.len--;
    return block;
}

/* Copies JSON without its white space, which leaves numbers and escapes just as they were written. */
static void add_compact(struct buf *out, struct str json)
{
    char *start = buf_reserve(out, json.len), *to = start;
    bool in_string = false, is_escaped = false;
    for (size_t i = 0; i < json.len; i++) {
        char c = json.ptr[i];
        if (in_string) {
            *to++ = (char)((uint8_t)c < ' ' ? ' ' : c);
            in_string = is_escaped || c != '"';
            is_escaped = !is_escaped && c == '\\';
        } else if (!ascii_is_space(c)) {
            to -= (c == '}' || c == ']') && to > start && to[-1] == ',';
            *to++ = c;
            in_string = c == '"';
        }
    }
    out->len += (size_t)(to - start);
}

static void gather(json_t *things, json_t *value, int depth)
{
    if (depth > MAX_GATHER_DEPTH)
        return;
    for (size_t i = 0; i < json_array_size(value); i++)
        gather(things, json_array_get(value, i), depth + 1);
    if (json_is_object(value)) {
        json_array_append(things, value);
        gather(things, json_object_get(value, "@graph"), depth + 1);
        gather(things, json_object_get(value, "mainEntity"), depth + 1);
    }
}

void json_ld_add(struct json_ld *json_ld, struct str block, struct buf *array)
{
    if (block.len > JSON_LD_MAX_SIZE - json_ld->size)
        return;
    json_ld->size += block.len;
    json_ld->value.len = 0;
    add_compact(&json_ld->value, unwrap(block));
    struct str json = buf_str(&json_ld->value);
    json_t *root = json_loadb(json.ptr, json.len, JSON_DECODE_INT_AS_REAL, NULL);
    if (json_is_array(root))
        json = str_skip(str_head(json, json.len - 1), 1);
    if (root && json.len) {
        if (array->len)
            array->ptr[array->len - 1] = ',';
        else
            buf_add_char(array, '[');
        buf_add(array, json);
        buf_add_char(array, ']');
        if (!json_ld->things)
            json_ld->things = mem_check(json_array());
        gather(json_ld->things, root, 0);
    }
    json_decref(root);
}

static struct str text_of(const json_t *value)
{
    return str_of(json_string_value(value));
}

static bool has_type(const json_t *thing, const char *ending)
{
    const json_t *types = json_object_get(thing, "@type");
    for (size_t i = 0; i < json_array_size(types); i++)
        if (str_ends(text_of(json_array_get(types, i)), str_of(ending)))
            return true;
    return str_ends(text_of(types), str_of(ending));
}

/* A value is a string, an object with a name, or a reference to one: {"@id": "#ann"}. */
static struct str name_of(const struct json_ld *json_ld, const json_t *value)
{
    struct str name = text_of(json_is_object(value) ? json_object_get(value, "name") : value);
    struct str id = text_of(json_object_get(value, "@id"));
    for (size_t i = 0; !name.len && id.len && i < json_array_size(json_ld->things); i++) {
        const json_t *thing = json_array_get(json_ld->things, i);
        if (str_equal(text_of(json_object_get(thing, "@id")), id))
            name = text_of(json_object_get(thing, "name"));
    }
    return name;
}

static const json_t *find_property(const struct json_ld *json_ld, const char *property)
{
    for (size_t rank = 0; rank < COUNT_OF(subjects); rank++) {
        for (size_t i = 0; i < json_array_size(json_ld->things); i++) {
            const json_t *thing = json_array_get(json_ld->things, i),
                         *value = json_object_get(thing, property);
            if (value && has_type(thing, subjects[rank]))
                return value;
        }
    }
    return NULL;
}

struct str json_ld_get(struct json_ld *json_ld, const char *property)
{
    const json_t *value = find_property(json_ld, property);
    struct buf *out = &json_ld->value;
    out->len = 0;
    buf_add(out, name_of(json_ld, value));
    for (size_t i = 0; i < MIN(json_array_size(value), MAX_AUTHORS); i++) {
        struct str name = name_of(json_ld, json_array_get(value, i));
        buf_add(out, out->len && name.len ? STR(", ") : STR(""));
        buf_add(out, name);
    }
    return buf_str(out);
}

void json_ld_free(struct json_ld *json_ld)
{
    json_decref(json_ld->things);
    buf_free(&json_ld->value);
    *json_ld = (struct json_ld){0};
}
