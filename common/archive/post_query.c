#include "archive/post_query.h"

#include <jansson.h>
#include <stdlib.h>

#include "web/http/headers.h"

enum { LONGEST_QUERY = 4096 }; /* wabac cuts its own there */

struct flattener {
    struct buf *out;
    size_t start;
    json_t *uses; /* of each name so far */
};

static void add_encoded(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (ascii_is_alpha(c) || ascii_is_digit(c) || (c && strchr("*-._ ", c)))
            buf_add_char(out, (char)(c == ' ' ? '+' : c));
        else
            buf_printf(out, "%%%02X", (uint8_t)c);
    }
}

static void add_pair(struct flattener *flattener, const char *name, struct str value)
{
    struct buf *out = flattener->out;
    json_int_t use = json_integer_value(json_object_get(flattener->uses, name)) + 1;
    json_object_set_new(flattener->uses, name, json_integer(use));
    buf_add(out, out->len > flattener->start ? STR("&") : STR(""));
    add_encoded(out, str_of(name));
    if (use > 1)
        buf_printf(out, ".%lld_", (long long)use);
    buf_add_char(out, '=');
    add_encoded(out, value);
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth */
static void flatten(struct flattener *flattener, const char *name, json_t *value)
{
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        flatten(flattener, json_object_iter_key(at), json_object_iter_value(at));
    for (size_t i = 0; i < json_array_size(value); i++)
        flatten(flattener, name, json_array_get(value, i));
    if (json_string_length(value)) {
        add_pair(flattener, name, str_of(json_string_value(value)));
    } else if (!json_is_object(value) && !json_is_array(value) && !json_is_string(value)) {
        char *text = mem_check(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
        add_pair(flattener, name, str_of(text));
        free(text);
    }
}

bool post_query_add(struct buf *out, struct str request)
{
    if (!str_starts(request, STR("POST ")))
        return false;
    struct str body = headers_body(request);
    struct flattener flattener = {out, out->len, mem_check(json_object())};
    json_t *json = body.len ? json_loadb(body.ptr, body.len, 0, NULL) : NULL;
    if (json) {
        flatten(&flattener, "", json);
    } else {
        for (size_t i = 0; i < MIN(body.len, LONGEST_QUERY);
             i++) /* most often a form, which is a query already */
            buf_printf(out, body.ptr[i] > ' ' && body.ptr[i] <= '~' && body.ptr[i] != '#' ? "%c" : "%%%02X",
                       (uint8_t)body.ptr[i]);
    }
    out->len = MIN(out->len, flattener.start + LONGEST_QUERY);
    json_decref(json);
    json_decref(flattener.uses);
    return true;
}
