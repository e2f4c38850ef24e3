#include "renderd/browser.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "proc/browser_path.h"

#define LONGEST_START (2 * MINUTE)

enum { WIDTH = 1280, HEIGHT = 720 };
enum { STARTS = 3 }; /* somebody may kill it just as it starts */

/* One function, so that the page sees none of the names in these files. */
/* clang-format off */
__asm__(".pushsection .rodata\n"
        ".globl browser_script\n"
        "browser_script:\n"
        ".ascii \"(() => {\"\n"
        ".incbin \"renderd/page/hooks.js\"\n"
        ".incbin \"renderd/page/timers.js\"\n"
        ".incbin \"renderd/page/images.js\"\n"
        ".incbin \"renderd/page/snapshot.js\"\n"
        ".incbin \"renderd/page/settle.js\"\n"
        ".asciz \"})()\"\n"
        ".popsection");
/* clang-format on */
extern const char browser_script[];

static const char *const flags[] = {
    "--headless",
    "--remote-debugging-pipe",
    "--user-data-dir=profile",
    "--no-first-run",

    /* Nothing is shown or heard. Images and fonts are found in the DOM, and fetched as any embed is. */
    "--window-size=64,64", /* the part that is painted. prepare_tab() gives pages a larger one to lay out in
                            */
    "--mute-audio",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",

    /* No work of its own, and no saving of power. */
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-breakpad",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-backgrounding-occluded-windows",
    "--disable-ipc-flooding-protection",

    /* One process serves all the pages of a site, and keeps their compiled scripts. */
    "--site-per-process",
    ("--disable-features=BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,PaintHolding,"
     "ProactivelySwapBrowsingInstance"),

    /* With no network and no GPU, processes of their own would only add messages. */
    "--enable-features=NetworkServiceInProcess2",
    "--in-process-gpu",

    "--disable-dev-shm-usage",
    "--js-flags=--max-old-space-size=512",
    "--block-new-web-contents",

    /* What keeps it off the network where there is no namespace to do so. */
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
};

int64_t browser_send(struct browser *browser, const char *method, json_t *params)
{
    return devtools_send(&browser->devtools, browser->session, method, params);
}

/* Returns our end, which does not block. */
static int open_pipe(int *theirs, int their_end)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0 || fcntl(ends[!their_end], F_SETFL, O_NONBLOCK) < 0)
        log_fatal("cannot make a pipe to the browser: %s; raise the limit on open files", strerror(errno));
    *theirs = ends[their_end];
    return ends[!their_end];
}

static bool spawn(struct browser *browser, const char *path, bool has_sandbox, const char *directory,
                  struct error *error)
{
    const char *argv[COUNT_OF(flags) + 4] = {path};
    memcpy(argv + 1, flags, sizeof flags);
    argv[COUNT_OF(flags) + 1] = "about:blank";
    argv[COUNT_OF(flags) + 2] = has_sandbox ? NULL : "--no-sandbox";

    char hidden[PATH_MAX];
    struct container_plan plan = {
        argv, {-1, -1}, realpath(directory, hidden) ? hidden : directory, BROWSER_MEMORY, false};
    browser->complaints = open_pipe(&plan.descriptors[2], STDOUT_FILENO);
    fcntl(plan.descriptors[2], F_SETFL,
          O_NONBLOCK); /* it is only read if the start fails, so it may fill up */
    browser->devtools = (struct devtools){.to = open_pipe(&plan.descriptors[3], STDIN_FILENO),
                                          .from = open_pipe(&plan.descriptors[4], STDOUT_FILENO)};
    bool started = container_start(&browser->container, &plan, error);
    if (!started && !has_sandbox) {
        log_event("the browser has no namespaces of its own: %s", error->text);
        plan.is_open = true;
        started = container_start(&browser->container, &plan, error);
    }
    for (int i = STDERR_FILENO; i < CONTAINER_DESCRIPTORS; i++)
        close(plan.descriptors[i]);
    return started;
}

/* The browser opens its first tab a moment after it starts to listen. */
static bool find_tab(struct browser *browser, int64_t until)
{
    struct devtools *devtools = &browser->devtools;
    devtools_send(devtools, NULL, "Target.setDiscoverTargets", json_pack("{sb}", "discover", true));
    while (!devtools->is_closed && clock_now() < until) {
        json_t *target = devtools_get(devtools_next(devtools, until), "params.targetInfo");
        if (str_equal(devtools_text(target, "type"), STR("page"))) {
            str_copy_to(browser->frame, sizeof browser->frame, devtools_text(target, "targetId"));
            return true;
        }
    }
    return false;
}

static bool prepare_tab(struct browser *browser)
{
    struct devtools *devtools = &browser->devtools;
    int64_t until = clock_now() + LONGEST_START;
    if (!find_tab(browser, until))
        return false;
    json_t *attached =
        devtools_call(devtools, NULL, "Target.attachToTarget",
                      json_pack("{ss sb}", "targetId", browser->frame, "flatten", true), until);
    str_copy_to(browser->session, sizeof browser->session, devtools_text(attached, "sessionId"));
    devtools_send(devtools, NULL, "Browser.setDownloadBehavior", json_pack("{ss}", "behavior", "deny"));
    devtools_send(devtools, NULL, "Fetch.enable", NULL);
    browser_send(browser, "Page.enable", NULL);
    browser_send(browser, "Emulation.setDeviceMetricsOverride",
                 json_pack("{si si si si si sb sb}", "width", WIDTH, "height", HEIGHT, "screenWidth", WIDTH,
                           "screenHeight", HEIGHT, "deviceScaleFactor", 1, "mobile", false,
                           "dontSetVisibleSize", true));
    browser_send(browser, "Network.enable",
                 json_pack("{si si}", "maxTotalBufferSize", 0, "maxResourceBufferSize", 0));
    return attached && devtools_call(devtools, browser->session, "Page.addScriptToEvaluateOnNewDocument",
                                     json_pack("{ss}", "source", browser_script), until);
}

/* The last line that it wrote, or the one that says FATAL, without Chromium's "[time:level:file]". */
static void read_complaint(const struct browser *browser, struct error *error)
{
    char text[16 * KIB];
    ssize_t len = read(browser->complaints, text, sizeof text);
    struct str last = STR("it did not answer");
    for (struct str rest = {text, (size_t)MAX(len, 0)};
         rest.len && str_find(last, STR("FATAL")) == STR_NONE;) {
        struct str line = str_trim(str_cut(&rest, '\n'));
        last = line.len ? line : last;
    }
    if (str_starts(last, STR("[")))
        str_cut(&last, ']');
    error_format(error, "%.*s", STR_ARG(str_head(str_trim(last), 200)));
}

static void close_pipes(struct browser *browser)
{
    devtools_close(&browser->devtools);
    close(browser->complaints);
}

void browser_start(struct browser *browser, const struct options *options, const char *directory)
{
    char path[PATH_MAX];
    struct error error;
    if (!browser_path_find(options, path, &error))
        log_fatal("%s", error.text);
    for (int i = 0; i < STARTS; i++) {
        if (spawn(browser, path, options->browser_sandbox, directory, &error)) {
            if (prepare_tab(browser))
                return;
            container_stop(&browser->container);
            read_complaint(browser, &error);
        }
        close_pipes(browser);
    }
    if (options->browser_sandbox)
        log_fatal(
            "cannot start %s in its sandbox: %s; allow user namespaces, or in a container that is itself "
            "sealed off, give --no-browser-sandbox",
            path, error.text);
    log_fatal("cannot start %s: %s; install chromium-headless-shell, or name another with --browser", path,
              error.text);
}

void browser_stop(struct browser *browser)
{
    if (!browser_is_running(browser))
        return;
    container_stop(&browser->container);
    close_pipes(browser);
}
