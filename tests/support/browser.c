#include "tests/support/browser.h"

#include <stdlib.h>

#include "base/json.h"
#include "tests/support/namespace.h"

#define ELEMENT_KEY "element-6066-11e4-a52e-4f735466cecf" /* fixed by the WebDriver standard */

struct browser {
    const char *session; /* its URL */
};

const char *browser_quote(const char *text)
{
    struct buf json = {0};
    json_add_text(&json, NULL, str_of(text));
    return scratch_take(&json).ptr;
}

/* NULL if the driver refuses and that is `tolerated`. */
static json_t *try_command(const struct browser *browser, const char *path, const char *body, bool tolerated)
{
    struct http_reply reply = http_request("POST", scratch_printf("%s%s", browser->session, path),
                                           ARGS("Content-Type: application/json"), body);
    ck_assert_msg(reply.status == 200 || tolerated, "%s: %.1000s", path, reply.body.ptr);
    return reply.status == 200 ? json_object_get(json_array_get(crawl_parse_rows(reply.body), 0), "value")
                               : NULL;
}

static json_t *command(const struct browser *browser, const char *path, const char *body)
{
    return try_command(browser, path, body, false);
}

static int start_driver(void)
{
    static const char announcement[] = "successfully on port ";
    /* A short TMPDIR, since the name of Chromium's socket has to fit in 108 bytes. */
    struct run *driver = run_start(
        (struct run_plan){ARGS("chromedriver", "--port=0"),
                          .environment = ARGS(scratch_printf("HOME=%s", scratch_path("")), "TMPDIR=.")});
    WAIT_UNTIL(run_has_ended(driver) ||
               (strstr(driver->out.ptr, announcement) && str_ends(driver->out, STR("\n"))));
    ck_assert_msg(!driver->ended, "chromedriver ended: %s", driver->err.ptr);
    return (int)strtol(strstr(driver->out.ptr, announcement) + strlen(announcement), NULL, 10);
}

struct browser *browser_start(void)
{
    namespace_enter_network();
    struct browser *browser = scratch_alloc(sizeof *browser);
    browser->session = scratch_printf("http://127.0.0.1:%d/session", start_driver());
    /* The test is root in its namespace, and Chromium's sandbox refuses root. */
    const char *capabilities = scratch_printf(
        "{\"capabilities\": {\"alwaysMatch\": {\"goog:loggingPrefs\": {\"browser\": \"SEVERE\"},"
        "\"timeouts\": {\"script\": null}, \"goog:chromeOptions\": {\"args\": [\"--headless\", "
        "\"--no-sandbox\","
        "\"--disable-gpu\", \"--disable-dev-shm-usage\", \"--window-size=1280,1200\", %s]}}}}",
        browser_quote(scratch_printf("--user-data-dir=%s", scratch_path("chromium"))));
    struct str id = field_text(command(browser, "", capabilities), "sessionId");
    browser->session = scratch_printf("%s/%.*s", browser->session, STR_ARG(id));
    return browser;
}

void browser_open(struct browser *browser, const char *url)
{
    command(browser, "/url", scratch_printf("{\"url\": %s}", browser_quote(url)));
}

void browser_reload(struct browser *browser)
{
    command(browser, "/refresh", "{}");
}

void browser_back(struct browser *browser)
{
    command(browser, "/back", "{}");
}

void browser_enter_frame(struct browser *browser, int index)
{
    command(browser, "/frame",
            index == BROWSER_TOP ? "{\"id\": null}" : scratch_printf("{\"id\": %d}", index));
}

void browser_emulate(struct browser *browser, int width, bool dark)
{
    command(browser, "/goog/cdp/execute",
            scratch_printf("{\"cmd\": \"Emulation.setDeviceMetricsOverride\", \"params\": {\"width\": %d,"
                           "\"height\": 900, \"deviceScaleFactor\": 1, \"mobile\": false}}",
                           width));
    command(browser, "/goog/cdp/execute",
            scratch_printf("{\"cmd\": \"Emulation.setEmulatedMedia\", \"params\": {\"features\":"
                           "[{\"name\": \"prefers-color-scheme\", \"value\": \"%s\"}]}}",
                           dark ? "dark" : "light"));
}

/* The element's id in the session, or NULL if there is none yet. */
static const char *find(struct browser *browser, const char *selector)
{
    json_t *found = try_command(
        browser, "/element",
        scratch_printf("{\"using\": \"css selector\", \"value\": %s}", browser_quote(selector)), true);
    return json_string_value(json_object_get(found, ELEMENT_KEY));
}

static bool try_action(struct browser *browser, const char *selector, const char *action, const char *body)
{
    const char *element = find(browser, selector);
    return element && try_command(browser, scratch_printf("/element/%s/%s", element, action), body, true);
}

void browser_click(struct browser *browser, const char *selector)
{
    WAIT_UNTIL(try_action(browser, selector, "click", "{}"));
}

#define CLICK "{\"type\": \"pointerDown\", \"button\": 0}, {\"type\": \"pointerUp\", \"button\": 0}"

/* The second click lands on whatever is under the pointer a moment later, as a person's does. */
void browser_double_click(struct browser *browser, const char *selector)
{
    WAIT_UNTIL(browser_shows(browser, selector, ""));
    command(browser, "/actions",
            scratch_printf("{\"actions\": [{\"type\": \"pointer\", \"id\": \"mouse\", \"actions\": ["
                           "{\"type\": \"pointerMove\", \"x\": 0, \"y\": 0, \"origin\": {\"" ELEMENT_KEY
                           "\": \"%s\"}}," CLICK ", {\"type\": \"pause\", \"duration\": 150}, " CLICK "]}]}",
                           find(browser, selector)));
}

void browser_type(struct browser *browser, const char *selector, const char *text)
{
    WAIT_UNTIL(try_action(browser, selector, "clear", "{}"));
    WAIT_UNTIL(try_action(browser, selector, "value", scratch_printf("{\"text\": %s}", browser_quote(text))));
}

void browser_confirm(struct browser *browser)
{
    WAIT_UNTIL(try_command(browser, "/alert/accept", "{}", true));
}

json_t *browser_evaluate(struct browser *browser, const char *script)
{
    return command(browser, "/execute/sync",
                   scratch_printf("{\"script\": %s, \"args\": []}", browser_quote(script)));
}

bool browser_shows(struct browser *browser, const char *selector, const char *text)
{
    return json_is_true(browser_evaluate(
        browser, scratch_printf("return [...document.querySelectorAll(%s)]"
                                ".some(node => node.checkVisibility() && node.textContent.includes(%s))",
                                browser_quote(selector), browser_quote(text))));
}

int browser_count(struct browser *browser, const char *selector)
{
    return (int)json_integer_value(browser_evaluate(
        browser, scratch_printf("return document.querySelectorAll(%s).length", browser_quote(selector))));
}

struct str browser_errors(struct browser *browser)
{
    json_t *entries = command(browser, "/se/log", "{\"type\": \"browser\"}");
    struct buf lines = {0};
    for (size_t i = 0; i < json_array_size(entries); i++)
        buf_printf(&lines, "%.*s\n", STR_ARG(field_text(json_array_get(entries, i), "message")));
    return scratch_take(&lines);
}
