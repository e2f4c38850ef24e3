#include "cli/serve/reply.h"

#include <event2/buffer.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/json.h"

#define JSON_TYPE "application/json"

enum { USUAL_ROWS = 1000 };

static const struct {
    const char *name, *value;
} safeguards[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

struct str reply_parameter(const struct call *call, const char *name)
{
    return str_of(evhttp_find_header(&call->query, name));
}

bool reply_needs_number(const struct call *call, const char *name, uint64_t *value)
{
    struct str text = reply_parameter(call, name);
    if (!text.len || str_to_u64(text, value))
        return true;
    reply_error(call->http, HTTP_BADREQUEST, "%s takes a whole number", name);
    return false;
}

void reply_send(struct evhttp_request *http, int status, const char *type, struct str body)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(http);
    evhttp_add_header(headers, "Content-Type", type);
    for (size_t i = 0; i < COUNT_OF(safeguards); i++)
        evhttp_add_header(headers, safeguards[i].name, safeguards[i].value);
    if (status == HTTP_UNAUTHORIZED)
        evhttp_add_header(headers, "WWW-Authenticate", "Bearer");
    if (body.len && evhttp_request_get_command(http) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(http), body.ptr, body.len);
    evhttp_send_reply(http, status, NULL, NULL);
}

void reply_json(struct evhttp_request *http, struct buf *json)
{
    reply_send(http, HTTP_OK, JSON_TYPE, buf_str(json));
    buf_free(json);
}

void reply_error(struct evhttp_request *http, int status, const char *format, ...)
{
    struct error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);

    struct buf json = {0};
    json_open(&json, NULL, '{');
    json_add_text(&json, "error", str_of(error.text));
    json_close(&json, '}');
    reply_send(http, status, JSON_TYPE, buf_str(&json));
    buf_free(&json);
}

/* evhttp keeps a request until its reply, even if the client has gone. */
static void send_outcome(void *http, bool succeeded, struct str output)
{
    if (succeeded)
        reply_send(http, HTTP_OK, JSON_TYPE, output);
    else
        reply_error(http, HTTP_CONFLICT, "%.*s", STR_ARG(output));
}

void reply_by_job(const struct call *call, struct job_plan plan)
{
    plan.done = send_outcome;
    plan.context = call->http;
    struct error error;
    if (!job_start(&call->server->jobs, plan, &error))
        reply_error(call->http, HTTP_SERVUNAVAIL, "%s", error.text);
}

static void send_report(const struct call *call, struct report_cache *cache, job_work *scan,
                        struct listing_page page)
{
    struct totals now = store_totals(call->server->crawl.store);
    struct buf out = {0};
    report_get(cache, &call->server->jobs, scan, &now, page, &out);
    reply_json(call->http, &out);
}

void reply_by_report(const struct call *call, struct report_cache *cache, job_work *scan)
{
    send_report(call, cache, scan, (struct listing_page){0});
}

void reply_by_listing(const struct call *call, struct report_cache *cache, job_work *scan,
                      const char *const *names)
{
    struct str asked = reply_parameter(call, "list");
    while (asked.len && *names && !str_equal(asked, str_of(*names)))
        names++;
    struct listing_page page = {str_of(*names), .count = USUAL_ROWS};
    if (!*names)
        reply_error(call->http, HTTP_BADREQUEST, "there is no list named %s", asked.ptr);
    else if (reply_needs_number(call, "from", &page.from) && reply_needs_number(call, "count", &page.count))
        send_report(call, cache, scan, page);
}
