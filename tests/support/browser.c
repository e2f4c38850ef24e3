#include "tests/support/browser.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/json.h"

#define ELEMENT_KEY "element-6066-11e4-a52e-4f735466cecf" /* fixed by the WebDriver standard */

struct browser {
    const char *session; /* its URL */
};

static const char *quoted(const char *text)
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
    struct browser *browser = scratch_alloc(sizeof *browser);
    browser->session = scratch_printf("http://127.0.0.1:%d/session", start_driver());
    const char *capabilities = scratch_printf(
        "{\"capabilities\": {\"alwaysMatch\": {\"goog:loggingPrefs\": {\"browser\": \"SEVERE\"},"
        "\"goog:chromeOptions\": {\"args\": [\"--headless\", \"--disable-gpu\", \"--disable-quic\","
        "\"--no-first-run\", \"--disable-background-networking\", \"--disable-component-update\","
        "\"--disable-sync\", \"--disable-dev-shm-usage\", \"--no-proxy-server\", \"--window-size=1280,1200\","
        "\"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1\", %s%s]}}}}",
        quoted(scratch_printf("--user-data-dir=%s", scratch_path("chromium"))),
        geteuid() == 0 ? ", \"--no-sandbox\"" : "");
    struct str id = field_text(command(browser, "", capabilities), "sessionId");
    browser->session = scratch_printf("%s/%.*s", browser->session, STR_ARG(id));
    return browser;
}

void browser_open(struct browser *browser, const char *url)
{
    command(browser, "/url", scratch_printf("{\"url\": %s}", quoted(url)));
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

static bool try_action(struct browser *browser, const char *selector, const char *action, const char *body)
{
    json_t *found =
        try_command(browser, "/element",
                    scratch_printf("{\"using\": \"css selector\", \"value\": %s}", quoted(selector)), true);
    return found &&
           try_command(browser,
                       scratch_printf("/element/%.*s/%s", STR_ARG(field_text(found, ELEMENT_KEY)), action),
                       body, true);
}

void browser_click(struct browser *browser, const char *selector)
{
    WAIT_UNTIL(try_action(browser, selector, "click", "{}"));
}

void browser_type(struct browser *browser, const char *selector, const char *text)
{
    WAIT_UNTIL(try_action(browser, selector, "clear", "{}"));
    WAIT_UNTIL(try_action(browser, selector, "value", scratch_printf("{\"text\": %s}", quoted(text))));
}

void browser_confirm(struct browser *browser)
{
    WAIT_UNTIL(try_command(browser, "/alert/accept", "{}", true));
}

json_t *browser_evaluate(struct browser *browser, const char *script)
{
    return command(browser, "/execute/sync",
                   scratch_printf("{\"script\": %s, \"args\": []}", quoted(script)));
}

bool browser_shows(struct browser *browser, const char *selector, const char *text)
{
    return json_is_true(browser_evaluate(
        browser, scratch_printf("return [...document.querySelectorAll(%s)]"
                                ".some(node => node.checkVisibility() && node.textContent.includes(%s))",
                                quoted(selector), quoted(text))));
}

int browser_count(struct browser *browser, const char *selector)
{
    return (int)json_integer_value(browser_evaluate(
        browser, scratch_printf("return document.querySelectorAll(%s).length", quoted(selector))));
}

struct str browser_errors(struct browser *browser)
{
    json_t *entries = command(browser, "/se/log", "{\"type\": \"browser\"}");
    struct buf lines = {0};
    for (size_t i = 0; i < json_array_size(entries); i++)
        buf_printf(&lines, "%.*s\n", STR_ARG(field_text(json_array_get(entries, i), "message")));
    return scratch_take(&lines);
}
