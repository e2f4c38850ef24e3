#include "renderd/tab.h"

#include "proc/sandbox.h"
#include "shm/snapshot.h"
#include "web/url/url_variant.h"

#define LONGEST_WAITS (10 * MINUTE)       /* for the spider, in all */
#define LAST_CHANCE (3 * SECOND)          /* to give its DOM, for a page that has not settled */
#define STRAY_REQUEST (1 * SECOND)        /* an answered request counts as open for no longer than this */
#define LONGEST_GLANCE (16 * MILLISECOND) /* between two looks in the store for an answer */
#define LONGEST_SLEEP (200 * MILLISECOND)
#define SIGN_OF_LIFE (SNAPSHOT_STUCK / 2) /* so that `status` calls only a frozen renderer stuck */

enum { MOST_SCROLLS = 30 };
enum { PAGES_FOR_A_BROWSER = 2000 }; /* since whatever they leak adds up */

/* A page's way through the tab. */
struct visit {
    struct tab *tab;
    struct devtools *devtools;
    const struct tab_page *page;
    enum { LOADING, SETTLING, FINISHING, OVER } stage;
    enum rendering_end end;
    int64_t call;       /* the id of the command whose reply moves it on, or 0 */
    bool has_document;  /* the browser has asked for the page itself */
    bool has_requested; /* since the latest step began */
    int64_t stirred_at; /* when a request last began or was answered */
    int64_t glance_at;  /* when to look for answers next */
    int64_t shown_at;   /* when its step was last published */
    int64_t spent, waited, deadline;
};

static void conclude(struct visit *visit, enum rendering_end end)
{
    visit->stage = OVER;
    visit->end = end;
}

/* Calls a function of settle.js. */
static void call(struct visit *visit, const char *function)
{
    json_t *expression = json_sprintf("__ringcrawl.%s({size: %d, scrolls: %d}, %d)", function,
                                      RENDERING_MOST_BYTES, MOST_SCROLLS, visit->has_requested);
    visit->call = browser_send(
        &visit->tab->browser, "Runtime.evaluate",
        json_pack("{so sb sb}", "expression", expression, "awaitPromise", true, "returnByValue", true));
    visit->has_requested = false;
}

static void finish(struct visit *visit, enum rendering_end end)
{
    visit->stage = FINISHING;
    visit->end = end;
    visit->deadline = MAX(visit->deadline, visit->spent + LAST_CHANCE);
    call(visit, "finish");
    supply_end(&visit->tab->supply);
}

static void stir(struct visit *visit)
{
    visit->has_requested = true;
    visit->stirred_at = visit->glance_at = clock_now();
}

/* The page stays where it is. A frame of another origin is not loaded: it is crawled as any embed is. */
static bool is_wanted(const struct visit *visit, const struct request *request)
{
    if (!visit->has_document || visit->stage >= FINISHING || request->kind == REQUEST_NEEDLESS)
        return false;
    return request->kind != REQUEST_DOCUMENT ||
           (!str_equal(request->frame, str_of(visit->tab->browser.frame)) &&
            url_same_origin(&request->url, &visit->page->entry->url));
}

static void on_paused(struct visit *visit, const json_t *params)
{
    struct tab *tab = visit->tab;
    const struct url *url = &visit->page->entry->url;
    struct request *request =
        request_read(&tab->arena, params, url, store_totals(tab->supply.daemon->crawl.store).has_credentials);
    bool is_document = !visit->has_document && request->kind == REQUEST_DOCUMENT &&
                       str_equal(request->frame, str_of(tab->browser.frame)) &&
                       url_same_origin(&request->url, url);
    visit->has_document |= is_document;
    stir(visit);
    if (is_document && visit->page->document.head.len)
        request_answer(request, visit->devtools, visit->page->document);
    else if (request->is_preflight)
        request_answer_preflight(request, visit->devtools);
    else if (is_document || is_wanted(visit, request))
        supply_add(&tab->supply, request);
    else
        request_fail(request, visit->devtools);
}

/* These come from the page's own process, in order with the replies to our steps. A pause may come later. */
static void on_request(struct visit *visit, const json_t *params)
{
    map_put(&visit->tab->open, arena_copy(&visit->tab->arena, devtools_text(params, "requestId")), visit);
    stir(visit);
}

static void on_request_end(struct visit *visit, const json_t *params)
{
    map_remove(&visit->tab->open, devtools_text(params, "requestId"));
}

static void on_dialog(struct visit *visit, const json_t *params)
{
    bool leaves = str_equal(devtools_text(params, "type"), STR("beforeunload"));
    browser_send(&visit->tab->browser, "Page.handleJavaScriptDialog", json_pack("{sb}", "accept", leaves));
}

static void on_crash(struct visit *visit, const json_t *params)
{
    if (str_equal(devtools_text(params, "targetId"), str_of(visit->tab->browser.frame)))
        conclude(visit, str_equal(devtools_text(params, "status"), STR("killed")) ? RENDERING_NOT_TRIED
                                                                                  : RENDERING_CRASHED);
}

static const struct {
    const char *method;
    void (*handle)(struct visit *visit, const json_t *params);
} events[] = {
    {"Fetch.requestPaused", on_paused},          {"Network.requestWillBeSent", on_request},
    {"Network.loadingFinished", on_request_end}, {"Network.loadingFailed", on_request_end},
    {"Page.javascriptDialogOpening", on_dialog}, {"Target.targetCrashed", on_crash},
};

static void take_dom(struct visit *visit, const json_t *result)
{
    struct str html = devtools_text(result, "html");
    if (json_is_true(json_object_get(result, "hasDatabase")))
        browser_send(&visit->tab->browser, "Storage.clearDataForOrigin",
                     json_pack("{ss% ss}", "origin", url_origin(&visit->page->entry->url).ptr,
                               url_origin(&visit->page->entry->url).len, "storageTypes", "all"));
    if (json_is_null(json_object_get(result, "html")) || html.len > RENDERING_MOST_BYTES) {
        conclude(visit, RENDERING_TOO_LARGE);
    } else if (!html.len) {
        conclude(visit, visit->end == RENDERING_SETTLED ? RENDERING_NOT_SHOWN : RENDERING_HUNG);
    } else {
        buf_add(&visit->tab->dom, html);
        bool is_endless = json_is_true(json_object_get(result, "isEndless"));
        conclude(visit, is_endless && visit->end == RENDERING_SETTLED ? RENDERING_ENDLESS : visit->end);
    }
}

static void on_reply(struct visit *visit, const json_t *reply)
{
    visit->call = 0;
    if (!json_object_get(reply, "result") || devtools_get(reply, "result.errorText") ||
        devtools_get(reply, "result.exceptionDetails"))
        conclude(visit, RENDERING_NOT_SHOWN);
    else if (visit->stage == LOADING)
        visit->stage = SETTLING;
    else if (visit->stage == FINISHING)
        take_dom(visit, devtools_get(reply, "result.result.value"));
    else if (str_equal(devtools_text(reply, "result.result.value"), STR("quiet")) && !visit->has_requested)
        finish(visit, RENDERING_SETTLED);
}

static void on_message(struct visit *visit, const json_t *message)
{
    if (visit->call && json_integer_value(json_object_get(message, "id")) == visit->call)
        on_reply(visit, message);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (str_equal(devtools_text(message, "method"), str_of(events[i].method)))
            events[i].handle(visit, json_object_get(message, "params"));
}

/* Answers come through the store, which is looked at often at first, and then more seldom. */
static void glance(struct visit *visit, int64_t now)
{
    if (supply_run(&visit->tab->supply, &visit->tab->arena))
        stir(visit);
    visit->glance_at = now + MIN(MAX((now - visit->stirred_at) / 4, MILLISECOND), LONGEST_GLANCE);
}

static void enforce_limits(struct visit *visit)
{
    bool is_late = visit->spent >= visit->deadline, has_waited_long = visit->waited >= LONGEST_WAITS;
    if (visit->stage == SETTLING && visit->tab->supply.requests > SUPPLY_MOST_REQUESTS)
        finish(visit, RENDERING_TOO_MANY_REQUESTS);
    else if (visit->stage == SETTLING && (is_late || has_waited_long))
        finish(visit, is_late ? RENDERING_TIMED_OUT : RENDERING_WAITED_TOO_LONG);
    else if ((visit->stage != OVER && is_late) || (visit->stage == LOADING && has_waited_long))
        conclude(visit, RENDERING_HUNG);
}

/* The end of some requests is never reported to the page, such as that of a worker's script. */
static bool is_network_idle(struct visit *visit, int64_t now)
{
    if (supply_is_waiting(&visit->tab->supply))
        return false;
    if (now >= visit->stirred_at + STRAY_REQUEST)
        map_free(&visit->tab->open);
    return visit->tab->open.count == 0;
}

/* Waits for one message, and charges the time to the page or to the spider. */
static void take_turn(struct visit *visit)
{
    struct supply *supply = &visit->tab->supply;
    struct ring *ring = supply->daemon->ring;
    int64_t began = clock_now();
    bool waits = supply_is_waiting(supply);
    if (visit->stage == SETTLING && !visit->call && is_network_idle(visit, began))
        call(visit, "step");
    json_t *message = devtools_next(visit->devtools, waits ? visit->glance_at : began + LONGEST_SLEEP);
    int64_t now = clock_now();
    if (message)
        on_message(visit, message);
    if (waits &&
        now >= visit->glance_at + (message ? LONGEST_GLANCE : 0)) /* a burst is ordered in one commit */
        glance(visit, now);
    if (waits != supply_is_waiting(supply) || now >= visit->shown_at + SIGN_OF_LIFE) {
        workers_step(ring, supply_is_waiting(supply) ? STEP_SUPPLY : STEP_RENDER);
        visit->shown_at = now;
    }

    /* A turn that took far longer than it asked for is a process that was stopped, or a machine that slept.
     */
    int64_t took = MIN(now - began, 2 * LONGEST_SLEEP);
    bool is_spiders = waits && !devtools_is_congested(visit->devtools);
    visit->spent += is_spiders ? 0 : took;
    visit->waited += is_spiders && !run_state_pause_asked(ring) ? took : 0;
    visit->tab->has_loaded |= visit->stage == SETTLING;
    enforce_limits(visit);
}

/* A script in a loop can be interrupted. If that gets no answer either, some process of the browser may have
 * been killed without its noticing. */
static bool is_browser_sound(struct browser *browser)
{
    return devtools_call(&browser->devtools, browser->session, "Runtime.terminateExecution", NULL,
                         clock_now() + LAST_CHANCE);
}

static bool navigate_to_blank(struct tab *tab)
{
    tab->is_blank = devtools_call(&tab->browser.devtools, tab->browser.session, "Page.navigate",
                                  json_pack("{ss}", "url", "about:blank"), clock_now() + LAST_CHANCE);
    return tab->is_blank;
}

void tab_rest(struct tab *tab)
{
    if (browser_is_running(&tab->browser) && !tab->is_blank && !navigate_to_blank(tab))
        browser_stop(&tab->browser);
}

static int64_t navigate(struct tab *tab, const struct tab_page *page)
{
    struct browser *browser = &tab->browser;
    struct crawl *crawl = &tab->supply.daemon->crawl;
    struct str url = page->entry->url.text;
    uint32_t pass = store_totals(crawl->store).pass;
    if (tab->pass != pass || ++tab->pages > PAGES_FOR_A_BROWSER) /* it keeps the scripts of its pass */
        browser_stop(browser);
    if (url_names_route(url)) /* from another route of its document, the browser would not load it anew */
        tab_rest(tab);
    if (!browser_is_running(browser)) {
        workers_step(tab->supply.daemon->ring, STEP_BROWSER);
        browser_start(browser, crawl->conf->global, crawl->directory);
        tab->pass = pass;
        tab->pages = 1;
    }
    tab->is_blank = false;
    browser_send(browser, "Network.clearBrowserCookies", NULL);
    if (page->cookies)
        browser_send(browser, "Network.setCookies", json_pack("{sO}", "cookies", page->cookies));
    return browser_send(browser, "Page.navigate", json_pack("{ss%}", "url", url.ptr, url.len));
}

void tab_forget_page(struct tab *tab)
{
    tab->dom.len = 0;
    tab->duration = 0;
    tab->has_loaded = false;
    supply_begin(&tab->supply, NULL);
}

enum rendering_end tab_render(struct tab *tab, const struct tab_page *page)
{
    struct daemon *daemon = tab->supply.daemon;
    struct visit visit = {tab, &tab->browser.devtools, page, .call = navigate(tab, page),
                          .deadline = page->timeout};
    tab_forget_page(tab);
    tab->supply.devtools = visit.devtools;
    supply_begin(&tab->supply, page->entry);
    while (visit.stage != OVER) {
        sandbox_renew();
        take_turn(&visit);
        if (visit.stage != OVER && (visit.devtools->is_closed || !daemon_goes_on(daemon)))
            conclude(&visit, RENDERING_NOT_TRIED);
    }
    if (visit.end == RENDERING_HUNG && !is_browser_sound(&tab->browser))
        visit.end = RENDERING_CRASHED;
    supply_end(&tab->supply);
    map_free(&tab->open);
    arena_reset(&tab->arena);
    tab->duration = visit.spent;
    if (!tab->dom.len ||
        visit.end == RENDERING_TIMED_OUT) /* whatever is wrong must not reach the next page */
        browser_stop(&tab->browser);
    return visit.end;
}

void tab_free(struct tab *tab)
{
    browser_stop(&tab->browser);
    supply_free(&tab->supply);
    buf_free(&tab->dom);
    arena_free(&tab->arena);
}
