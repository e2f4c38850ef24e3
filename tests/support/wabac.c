#include "tests/support/wabac.h"

#include <stdlib.h>

static const char load[] =
    "const workers = navigator.serviceWorker;"
    "await Promise.all([new Promise(done => workers.oncontrollerchange = done), workers.register('/sw.js')]);"
    "await new Promise((done, fail) => {"
    "  workers.onmessage = ({data}) => data.error ? fail(new Error(data.error))"
    "                                             : data.msg_type == 'collAdded' && done();"
    "  workers.controller.postMessage({msg_type: 'addColl', name: 'site',"
    "                                  file: {sourceUrl: origin + '/site.wacz'}});"
    "});"
    "return (await (await fetch('/w/api/c/site/pages')).json()).pages;";

static const char show[] = "const frame = document.querySelector('iframe');"
                           "frame.src = '/w/site/mp_/' + %s;"
                           "await new Promise(done => frame.onload = () => done());";

static size_t number(struct str digits)
{
    return strtoul(scratch_copy(digits).ptr, NULL, 10);
}

/* Given ranges, the reader finds records through the index, as it does in a large archive. */
static void answer_range(struct exchange *exchange, const struct visit *visit)
{
    const struct str *file = exchange_context(exchange);
    struct site_route reply = {
        .type = "application/zip", .headers = "Accept-Ranges: bytes\r\n", .bytes = *file};
    struct str range = visit_header(visit, "Range");
    if (range.len) {
        str_cut(&range, '=');
        struct str from = str_cut(&range, '-');
        size_t first = number(from), last = number(range), end = file->len;
        if (!from.len) /* "bytes=-100" asks for the last 100 */
            first = end - MIN(last, end);
        else if (range.len)
            end = MIN(last + 1, end);
        reply.status = 206;
        reply.headers = scratch_printf("Content-Range: bytes %zu-%zu/%zu\r\n", first, end - 1, file->len);
        reply.bytes = (struct str){file->ptr + first, end - first};
    }
    exchange_reply(exchange, reply);
}

json_t *wabac_load(struct browser *browser, const char *wacz_path)
{
    const char *packages = getenv("NODE_PATH");
    ck_assert_msg(packages, "NODE_PATH is not set; `make check-system` sets it");
    struct str *wacz = scratch_alloc(sizeof *wacz);
    *wacz = scratch_read(wacz_path);
    struct site *reader =
        SITE({"/", .body = "<iframe></iframe>"}, {"/site.wacz*", .answer = answer_range, .context = wacz},
             {"/sw.js", .type = "text/javascript",
              .bytes = scratch_read(scratch_printf("%s/@webrecorder/wabac/dist/sw.js", packages))});
    browser_open(browser, site_url(reader, "/"));
    return browser_evaluate(browser, load);
}

void wabac_show(struct browser *browser, const char *url)
{
    browser_enter_frame(browser, BROWSER_TOP);
    browser_evaluate(browser, scratch_printf(show, browser_quote(url)));
    browser_enter_frame(browser, 0);
}
