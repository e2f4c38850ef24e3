#include "renderd/request.h"

#include <inttypes.h>

#include "base/hash.h"
#include "web/http/graphql.h"
#include "web/http/headers.h"
#include "web/url/domain.h"
#include "web/url/url_variant.h"

enum { MOST_POSTED = 1 * MIB };

static const struct {
    const char *resource_type;
    enum request_kind kind;
} kinds[] = {
    {"Document", REQUEST_DOCUMENT}, {"Script", REQUEST_CODE}, {"Stylesheet", REQUEST_CODE},
    {"XHR", REQUEST_DATA},          {"Fetch", REQUEST_DATA},  {"Other", REQUEST_CODE}, /* a worker's script */
};

/* In these lists a name that ends in '-' is a prefix. First the headers that are not forwarded: those that
 * the browser or the spider sets, and those that only trace a request and would make each one unique. */
static const char *const not_the_scripts[] = {
    "accept-encoding",
    "accept-charset",
    "baggage",
    "cache-control",
    "connection",
    "content-length",
    "cookie",
    "dnt",
    "host",
    "if-",
    "pragma",
    "priority",
    "proxy-",
    "purpose",
    "range",
    "referer",
    "sec-",
    "sentry-trace",
    "traceparent",
    "tracestate",
    "transfer-encoding",
    "user-agent",
    "x-correlation-id",
    "x-datadog-",
    "x-request-id",
    NULL,
};

/* Those of a response that describe the transfer, or that would outlast the page or cost it a new process. */
static const char *const not_for_the_browser[] = {
    "age",
    "alt-svc",
    "cache-control",
    "clear-site-data",
    "connection",
    "content-disposition",
    "content-encoding",
    "content-length",
    "cross-origin-opener-policy",
    "date",
    "expires",
    "origin-agent-cluster",
    "pragma",
    "refresh",
    "strict-transport-security",
    "transfer-encoding",
    "vary",
    "www-authenticate",
    NULL,
};

static bool is_among(struct str name, const char *const *list)
{
    for (; *list; list++)
        if ((str_ends(str_of(*list), STR("-")) ? str_starts_nocase : str_equal_nocase)(name, str_of(*list)))
            return true;
    return false;
}

static struct str keep(struct arena *arena, struct buf *buf)
{
    struct str copy = arena_copy(arena, buf_str(buf));
    buf_free(buf);
    return copy;
}

static enum request_kind kind_of(struct str resource_type)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (str_equal(resource_type, str_of(kinds[i].resource_type)))
            return kinds[i].kind;
    return REQUEST_NEEDLESS;
}

/* Nothing from the browser is trusted to be fit for a line of HTTP. */
static bool is_printable(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if ((uint8_t)text.ptr[i] < ' ')
            return false;
    return true;
}

/* Returns whether the script has set any header that could change the answer, other than Accept. */
static bool read_headers(struct request *request, struct arena *arena, json_t *headers)
{
    struct buf own = {0};
    bool is_special = false;
    for (void *at = json_object_iter(headers); at; at = json_object_iter_next(headers, at)) {
        struct str name = str_of(json_object_iter_key(at));
        struct str value = str_of(json_string_value(json_object_iter_value(at)));
        bool is_accept = str_equal_nocase(name, STR("Accept"));
        if (!is_printable(name) || !is_printable(value) || (is_accept && str_equal(value, STR("*/*"))))
            continue;
        if (str_equal_nocase(name, STR("Cookie")))
            request->script.cookies = arena_copy(arena, value);
        if (str_equal_nocase(name, STR("Origin")))
            request->origin = arena_copy(arena, value);
        if (str_equal_nocase(name, STR("Sec-Purpose")) ||
            (is_accept && str_equal(value, STR("text/event-stream"))))
            request->kind = REQUEST_NEEDLESS;
        request->is_preflight |= str_equal_nocase(name, STR("Access-Control-Request-Method"));
        if (request->kind != REQUEST_DATA || is_among(name, not_the_scripts))
            continue;
        buf_printf(&own, "%.*s: %.*s\r\n", STR_ARG(name), STR_ARG(value));
        request->accept = is_accept ? arena_copy(arena, value) : request->accept;
        is_special |= !is_accept;
    }
    request->script.headers = keep(arena, &own);
    return is_special;
}

static struct str read_body(struct arena *arena, const json_t *pieces)
{
    struct buf body = {0};
    for (size_t i = 0; i < json_array_size(pieces) && body.len <= MOST_POSTED; i++)
        devtools_decode(devtools_text(json_array_get(pieces, i), "bytes"), &body);
    return keep(arena, &body);
}

static bool read_url(struct request *request, struct arena *arena, struct str text)
{
    struct buf resolved = {0}, bare = {0};
    bool is_valid = url_resolve(&resolved, NULL, text, NULL, &request->url) == URL_OK;
    if (is_valid)
        url_without_userinfo(&bare, &request->url, &request->url);
    request->url.text = keep(arena, &bare);
    buf_free(&resolved);
    return is_valid;
}

struct request *request_read(struct arena *arena, const json_t *paused, const struct url *page,
                             bool has_credentials)
{
    struct request *request = arena_alloc(arena, sizeof *request);
    *request = (struct request){
        .id = arena_copy(arena, devtools_text(paused, "requestId")).ptr,
        .kind = kind_of(devtools_text(paused, "resourceType")),
        .frame = arena_copy(arena, devtools_text(paused, "frameId")),
        .method = arena_copy(arena, devtools_text(paused, "request.method")),
    };
    if (!read_url(request, arena, devtools_text(paused, "request.url"))) {
        request->kind = REQUEST_NEEDLESS;
        return request;
    }
    struct script_request *script = &request->script;
    bool is_special = read_headers(request, arena, devtools_get(paused, "request.headers"));
    script->is_post = str_equal(request->method, STR("POST"));
    script->is_third_party =
        (request->kind == REQUEST_DATA || has_credentials) &&
        !str_equal(domain_of(url_hostname(&request->url)), domain_of(url_hostname(page)));
    script->body = read_body(arena, devtools_get(paused, "request.postDataEntries"));
    if (is_special || script->is_post || script->is_third_party)
        request_make_variant(request, arena);
    return request;
}

void request_make_variant(struct request *request, struct arena *arena)
{
    const struct script_request *script = &request->script;
    struct buf text = {0};
    buf_printf(&text, "%.*s#%s-%016" PRIx64, STR_ARG(request->url.text), script->is_post ? "post" : "get",
               hash_64(script->body, hash_64(script->headers, script->is_third_party)));
    url_split(keep(arena, &text), &request->url);
}

const char *request_objection(const struct request *request, const struct options *options)
{
    const struct script_request *script = &request->script;
    if (str_equal(request->method, STR("GET")) || str_equal(request->method, STR("HEAD")))
        return NULL;
    if (!script->is_post || request->kind != REQUEST_DATA)
        return "scripts may only GET and POST, and no form is sent";
    if (script->body.len > MOST_POSTED)
        return "its body is larger than 1 MiB";
    if (options->render_post == RENDER_POST_NONE)
        return "render-post is none";
    struct buf head = {0};
    buf_printf(&head, "POST\r\n%.*s", STR_ARG(script->headers));
    bool only_reads = graphql_only_reads(headers_get(buf_str(&head), STR("Content-Type")), script->body);
    buf_free(&head);
    return only_reads || options->render_post == RENDER_POST_ALL
               ? NULL
               : "it is no GraphQL query, and render-post is not all";
}

/* The protocol takes the fields with a NUL after each. A folded value loses its line breaks. */
static void add_field(struct buf *fields, struct str name, struct str value)
{
    buf_printf(fields, "%.*s: ", STR_ARG(name));
    for (size_t i = 0; i < value.len; i++)
        buf_add_char(fields, (char)((uint8_t)value.ptr[i] < ' ' ? ' ' : value.ptr[i]));
    buf_add_char(fields, '\0');
}

static void fulfil(const struct request *request, struct devtools *devtools, int status, struct buf *fields,
                   struct str body)
{
    devtools_send(devtools, NULL, "Fetch.fulfillRequest",
                  json_pack("{ss si ss so so}", "requestId", request->id, "responseCode", status,
                            "responsePhrase", status == 200 ? "OK" : "Status", "binaryResponseHeaders",
                            devtools_encode(buf_str(fields)), "body", devtools_encode(body)));
    buf_free(fields);
}

static void allow_origin(struct buf *fields, const struct request *request)
{
    add_field(fields, STR("Access-Control-Allow-Origin"), request->origin);
    add_field(fields, STR("Access-Control-Allow-Credentials"), STR("true"));
}

/* Code is fetched once in a pass, so the browser may keep it, compiled, for all the pages that follow. It was
 * fetched without an Origin header, to which a CDN answers without the permission that a module needs. */
void request_answer(const struct request *request, struct devtools *devtools, struct reply reply)
{
    struct buf fields = {0};
    struct headers_field field;
    bool is_code = request->kind == REQUEST_CODE;
    struct str media = headers_content_type(reply.head).media;
    bool needs_permission =
        is_code && request->origin.len &&
        (str_find_nocase(media, STR("script")) != STR_NONE || str_equal_nocase(media, STR("text/css")));
    for (struct str rest = reply.head; headers_next(&rest, &field);)
        if (is_printable(field.name) && !is_among(field.name, not_for_the_browser) &&
            !(reply.type.len && str_equal_nocase(field.name, STR("Content-Type"))) &&
            !(needs_permission && str_starts_nocase(field.name, STR("Access-Control-"))))
            add_field(&fields, field.name, field.value);
    if (reply.type.len)
        add_field(&fields, STR("Content-Type"), reply.type);
    if (needs_permission)
        allow_origin(&fields, request);
    add_field(&fields, STR("Cache-Control"), is_code ? STR("max-age=31536000, immutable") : STR("no-store"));
    fulfil(request, devtools, headers_status(reply.head), &fields,
           str_equal(request->method, STR("HEAD")) ? STR("") : reply.body);
}

/* The server's own word on CORS still counts, in its answer to the request that follows. */
void request_answer_preflight(const struct request *request, struct devtools *devtools)
{
    struct buf fields = {0}, head = {0};
    buf_printf(&head, "OPTIONS\r\n%.*s", STR_ARG(request->script.headers));
    allow_origin(&fields, request);
    add_field(&fields, STR("Access-Control-Allow-Methods"), STR("GET, POST"));
    add_field(&fields, STR("Access-Control-Allow-Headers"),
              headers_get(buf_str(&head), STR("Access-Control-Request-Headers")));
    fulfil(request, devtools, 204, &fields, STR(""));
    buf_free(&head);
}

/* After "Aborted" a document stays as it is. Any other reason would put an error page in its place. */
void request_fail(const struct request *request, struct devtools *devtools)
{
    devtools_send(devtools, NULL, "Fetch.failRequest",
                  json_pack("{ss ss}", "requestId", request->id, "errorReason",
                            request->kind == REQUEST_DOCUMENT ? "Aborted" : "Failed"));
}
