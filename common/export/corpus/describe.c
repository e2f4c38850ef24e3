#include "export/corpus/describe.h"

#include <inttypes.h>

#include "archive/text.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/log.h"
#include "base/set.h"
#include "export/corpus/row.h"
#include "store/damage.h"
#include "store/derived.h"
#include "web/http/headers.h"
#include "web/robots/opt_out.h"
#include "web/url/url_variant.h"

const char *const describe_members[] = {"url",      "status",    "fetched_at", "title",       "text",
                                        "markdown", "truncated", "links",      "type",        "headline",
                                        "author",   "published", "language",   "description", "canonical",
                                        "json_ld",  "text_hash", "rendered",   "opt_out",     NULL};

/* The first so many of those, up to `links`, cannot be replaced by a field. */
enum { FIXED_MEMBERS = 8 };

struct link_list {
    struct spill *array;
    struct set seen;
    struct buf resolved, bare, route;
    bool is_rendered;
};

void describe_check_fields(const struct prose_options *options)
{
    for (size_t i = 0; i < options->field_count; i++)
        for (size_t j = 0; j < FIXED_MEMBERS; j++)
            if (strcmp(options->fields[i].name, describe_members[j]) == 0)
                log_usage("--field: rows have a member \"%s\" already; choose another name",
                          describe_members[j]);
}

static bool add_link(void *context, const struct reference *reference)
{
    struct link_list *list = context;
    struct url url;
    list->resolved.len = list->bare.len = 0;
    if (reference->kind == REFERENCE_EMBED || reference_resolve(&list->resolved, reference, &url) != URL_OK)
        return true;
    url_without_userinfo(&list->bare, &url, &url);
    list->route.len = 0;
    if (list->is_rendered)
        url_add_route(&list->route, &url, reference->text, &url);
    if (!set_add(&list->seen, hash_64(url.text, 0)))
        return true;
    list->resolved.len = 0;
    json_add_text(&list->resolved, NULL, url.text);
    if (list->seen.count > 1)
        spill_add(list->array, STR(","));
    spill_add(list->array, buf_str(&list->resolved));
    return true;
}

void describe_links(struct describer *describer, struct document *document)
{
    struct link_list list = {.array = &describer->links, .is_rendered = document->is_rendered};
    if (document_is_html(document))
        document_text(document); /* once, for the links and for the text */
    spill_reset(list.array);
    spill_add(list.array, STR("["));
    document_links(document, add_link, &list);
    spill_add(list.array, STR("]"));
    set_free(&list.seen);
    buf_free(&list.resolved);
    buf_free(&list.bare);
    buf_free(&list.route);
}

/* A field of the same name takes the member's place. */
static void add(struct describer *describer, const char *name, enum row_kind kind, struct str value)
{
    if (!json_object_get(describer->fields, name))
        row_add(describer->row, name, kind, value);
}

static void add_or_null(struct describer *describer, const char *name, enum row_kind kind, struct str value)
{
    add(describer, name, value.len ? kind : ROW_JSON, value.len ? value : STR("null"));
}

static struct buf *empty_json(struct describer *describer)
{
    describer->json.len = 0;
    return &describer->json;
}

/* Those of modules, and over them the user's. */
static json_t *gather_fields(struct describer *describer, struct str of_modules)
{
    json_t *fields = of_modules.len ? json_loadb(of_modules.ptr, of_modules.len, JSON_ALLOW_NUL, NULL) : NULL;
    fields = fields ? fields : mem_check(json_object());
    for (size_t i = 0; i < FIXED_MEMBERS; i++)
        json_object_del(fields, describe_members[i]);
    for (size_t i = 0; describer->options && i < describer->options->field_count; i++) {
        struct str value = describer->prose.fields[i];
        json_object_set_new(fields, describer->options->fields[i].name,
                            value.ptr ? json_stringn(value.ptr, value.len) : json_null());
    }
    return fields;
}

static void add_contents(struct describer *describer, const struct reader *reader)
{
    const struct prose *prose = &describer->prose;
    char date[CLOCK_TEXT_SIZE];
    add(describer, "url", ROW_TEXT, reader->url.text);
    if (reader->dom.len)
        add(describer, "rendered", ROW_JSON, STR("true"));
    json_add_int(empty_json(describer), NULL, reader->page.row.status);
    add(describer, "status", ROW_JSON, buf_str(&describer->json));
    add(describer, "fetched_at", ROW_TEXT, str_of(clock_iso(date, reader->page.row.time)));
    add(describer, "title", ROW_TEXT, buf_str(&prose->title));
    add(describer, "text", ROW_TEXT, buf_str(&prose->text));
    add(describer, "markdown", ROW_TEXT, buf_str(&prose->markdown));
    if (reader->page.row.truncation || reader->is_partial || prose->truncated)
        add(describer, "truncated", ROW_JSON, STR("true"));
    add(describer, "links", ROW_JSON, spill_view(&describer->links));
}

/* What the document has turned out to be, which is not always what its head says. */
static const char *type_of(const struct document *document)
{
    static const char *const types[] = {[TEXT_HTML] = "text/html",
                                        [TEXT_PDF] = "application/pdf",
                                        [TEXT_MARKDOWN] = "text/markdown",
                                        [TEXT_PLAIN] = "text/plain"};
    return document->type == DOCUMENT_XHTML ? "application/xhtml+xml" : types[text_kind_of(document)];
}

static void add_metadata(struct describer *describer, const struct document *document)
{
    const struct metadata *metadata = &describer->prose.metadata;
    add_or_null(describer, "type", ROW_TEXT, str_of(type_of(document)));
    for (int field = 0; field < METADATA_FIELDS; field++)
        add_or_null(describer, metadata_name(field), ROW_TEXT, buf_str(&metadata->fields[field]));
    add_or_null(describer, "json_ld", ROW_JSON, buf_str(&metadata->json_ld));
    struct hash128 hash = hash_128(buf_str(&describer->prose.text), 0);
    buf_printf(empty_json(describer), "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    add(describer, "text_hash", ROW_TEXT, buf_str(&describer->json));
}

static void add_opt_out(struct describer *describer, unsigned opt_out, bool is_complete)
{
    if (!opt_out && is_complete)
        return;
    struct buf *list = empty_json(describer);
    json_open(list, NULL, '[');
    for (unsigned signal = 1; signal < OPT_OUT_END; signal <<= 1)
        if (opt_out & signal)
            json_add_text(list, NULL, str_of(opt_out_name(signal)));
    if (!is_complete)
        json_add_text(list, NULL, STR("unknown"));
    json_close(list, ']');
    add(describer, "opt_out", ROW_JSON, buf_str(list));
}

bool describe_page(struct describer *describer, struct store *store, const struct reader *reader,
                   struct document *document, struct spill *row, struct error *error)
{
    if (!text_read(&describer->prose, document, describer->options, true, error))
        return false;
    struct txn txn;
    unsigned opt_out = describer->prose.metadata.opt_out;
    store_read(store, &txn);
    bool is_complete =
        signals_find(&describer->signals, &txn, &reader->url, reader->agent, describer->pass, &opt_out);
    struct str of_modules;
    if (!derived_try_get(&txn, reader->page.id, DERIVED_FIELDS, &of_modules)) {
        damage_pass_over("the fields that modules gave %.*s", STR_ARG(reader->url.text));
        of_modules = STR("");
    }
    describer->fields = gather_fields(describer, of_modules);
    store_end(&txn);

    describer->row = row;
    add_contents(describer, reader);
    add_metadata(describer, document);
    add_opt_out(describer, opt_out, is_complete);
    row_add_all(row, describer->fields);
    json_decref(describer->fields);
    return true;
}

void describe_free(struct describer *describer)
{
    prose_free(&describer->prose);
    signals_free(&describer->signals);
    spill_free(&describer->links);
    buf_free(&describer->json);
}
