#include "proc/modules_page.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/json.h"
#include "web/http/headers.h"

/* Of one page. They wait in memory for the commit of a whole batch. */
enum { MOST_FIELD_BYTES = 1 * MIB };

struct parse_call {
    struct ringcrawl_parse parse;
    struct document *document;
    reference_callback *found;
    void *context;
    json_t *fields;
    size_t field_bytes;
};

static struct ringcrawl_bytes bytes_of(struct str s)
{
    return (struct ringcrawl_bytes){s.ptr ? s.ptr : "", s.len};
}

static struct ringcrawl_bytes find_header(const struct ringcrawl_page *page, const char *name)
{
    struct str value = headers_get((struct str){page->head.ptr, page->head.len}, str_of(name));
    return (struct ringcrawl_bytes){value.ptr, value.len};
}

static struct ringcrawl_page page_of(const char *url, struct str head, struct str body)
{
    return (struct ringcrawl_page){url, headers_status(head), bytes_of(head), bytes_of(body), find_header};
}

static struct parse_call *call_of(struct ringcrawl_parse *parse)
{
    return CONTAINER_OF(parse, struct parse_call, parse);
}

static struct ringcrawl_bytes get_text(struct ringcrawl_parse *parse)
{
    return bytes_of(document_text(call_of(parse)->document));
}

static void add_link(struct ringcrawl_parse *parse, const char *link, size_t len)
{
    struct parse_call *call = call_of(parse);
    call->found(call->context,
                &(struct reference){{link, len}, call->document->base, .kind = REFERENCE_LINK});
}

static int set_json(struct ringcrawl_parse *parse, const char *name, const char *json)
{
    struct parse_call *call = call_of(parse);
    size_t size = strlen(name) + strlen(json);
    if (call->field_bytes + size > MOST_FIELD_BYTES ||
        json_object_set_new(call->fields, name, json_loads(json, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL)) < 0)
        return false;
    call->field_bytes += size;
    return true;
}

static int set_text(struct ringcrawl_parse *parse, const char *name, const char *text, size_t len)
{
    if (len > MOST_FIELD_BYTES)
        return false;
    struct buf json = {0};
    json_add_text(&json, NULL, (struct str){text, len});
    int is_set = set_json(parse, name, buf_cstr(&json));
    buf_free(&json);
    return is_set;
}

char *modules_page_parsed(struct document *document, reference_callback *found, void *context)
{
    char *url = str_dup(document->input.url->text);
    const struct ringcrawl_page page = page_of(url, document->input.head, document->input.body);
    bool is_html = document->type == DOCUMENT_HTML || document->type == DOCUMENT_XHTML;
    struct parse_call call = {{&page, is_html, get_text, add_link, set_text, set_json},
                              document,
                              found,
                              context,
                              .fields = mem_check(json_object())};
    for (const struct ringcrawl_module *module = modules_list(); module->name; module++)
        if (module->parsed)
            module->parsed(&call.parse);
    char *fields = json_object_size(call.fields) ? mem_check(json_dumps(call.fields, JSON_COMPACT)) : NULL;
    json_decref(call.fields);
    free(url);
    return fields;
}

void modules_page_stored(struct str url, struct str head, struct str body)
{
    char *url_text = str_dup(url);
    const struct ringcrawl_page page = page_of(url_text, head, body);
    for (const struct ringcrawl_module *module = modules_list(); module->name; module++)
        if (module->stored)
            module->stored(&page);
    free(url_text);
}
