/* ringcrawl/module.h - all that a module needs. Build one with `cc -shared -fPIC -o mine.so mine.c`.
 *
 *     static const char *no_print(const struct ringcrawl_candidate *candidate)
 *     {
 *         return strstr(candidate->url, "?print") ? "it is a print view" : NULL;
 *     }
 *
 *     const struct ringcrawl_module ringcrawl_module = {RINGCRAWL_MODULE("mine"), .accept = no_print};
 *
 * Every process of a crawl has its own copy of a module, and calls it from one thread. Any of them may be
 * killed at any moment. What a hook is given lasts until it returns, and what it gives is copied. Modules are
 * called in the order of their options.
 *
 * These structs only ever grow at the end, and the version then rises. A module keeps working with later
 * releases; one that was built for a later version than the crawler's is refused. */
#ifndef RINGCRAWL_MODULE_H
#define RINGCRAWL_MODULE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RINGCRAWL_MODULE_VERSION 1

/* The first members of a module. The name is for messages. */
#define RINGCRAWL_MODULE(title) \
    .version = RINGCRAWL_MODULE_VERSION, .size = sizeof(struct ringcrawl_module), .name = (title)

/* Bytes from the web: they may hold NULs, and need not end in one. */
struct ringcrawl_bytes {
    const char *ptr;
    size_t len;
};

/* This, and all that it gives, lasts until `stop`. */
struct ringcrawl_setup {
    const char *process;        /* "spiderd", "writerd", "parserd", or "ringcrawl" */
    const char *directory;      /* of the crawl */
    const char *const *options; /* each module-option as "NAME=VALUE", then NULL; all modules share them */

    const char *(*option)(const char *name); /* the value, or NULL */
    void (*log)(const char *message);        /* one line in crawl.log */
};

struct ringcrawl_candidate {
    const char *url;
    unsigned depth; /* links from a seed */
    int is_embed;   /* an image, a style sheet or the like */
};

struct ringcrawl_request {
    const char *url;

    /* Replaces any header of that name, or removes it if `value` is NULL or empty. What a module sets is a
     * secret: it is sent, and never stored. Returns 0 and changes nothing for a name that is no HTTP token, a
     * value with CR, LF or another control character, and Host, Content-Length and Transfer-Encoding. */
    int (*set_header)(struct ringcrawl_request *request, const char *name, const char *value);
};

struct ringcrawl_page {
    const char *url;
    int status;
    struct ringcrawl_bytes head; /* the status line and the headers */
    struct ringcrawl_bytes body; /* without its content coding, in its own character set */

    /* The value of the first header of that name. `ptr` is NULL if there is none. */
    struct ringcrawl_bytes (*header)(const struct ringcrawl_page *page, const char *name);
};

struct ringcrawl_parse {
    const struct ringcrawl_page *page;
    int is_html;

    /* The body as UTF-8. */
    struct ringcrawl_bytes (*text)(struct ringcrawl_parse *parse);

    /* As if the page had this link: it may be relative, and scope, depth and nofollow apply. */
    void (*add_link)(struct ringcrawl_parse *parse, const char *link, size_t len);

    /* These set a member of the page's row in `export --format jsonl`: to a string, or to any JSON value.
     * They return 0 and change nothing if the name or the JSON is not valid, or past 1 MB for one page. */
    int (*set_text)(struct ringcrawl_parse *parse, const char *name, const char *text, size_t len);
    int (*set_json)(struct ringcrawl_parse *parse, const char *name, const char *json);
};

/* Any hook may be NULL. */
struct ringcrawl_module {
    unsigned version;
    size_t size;
    const char *name;

    /* In every process, before any other hook. It returns NULL, or why it cannot work, having released what
     * it took. `ringcrawl` tries it first, so that a mistake is reported before anything is fetched. A change
     * of any module-option stops the module and starts it again. */
    const char *(*start)(const struct ringcrawl_setup *setup);
    void (*stop)(void);

    /* These two run in spiderd, where every transfer waits for them and a crash cannot be put down to a page.
     *
     * `accept` returns NULL, or why the URL is to be skipped as `blocked`. It is asked about what the crawl's
     * own rules let through, except robots.txt, and may be asked more than once.
     *
     * `request` sees every request, to whatever host: look at the URL before you add a credential. */
    const char *(*accept)(const struct ringcrawl_candidate *candidate);
    void (*request)(struct ringcrawl_request *request);

    /* These two may see a page more than once. One that crashes a hook twice is passed over.
     *
     * `parsed` runs in parserd, for responses of any type but errors, 304 and robots.txt.
     * `stored` runs in writerd, once a response of any status is on the disk. Delivery is at least once:
     * after a kill, of one writer or of the whole crawl, a call that had not returned is made again. */
    void (*parsed)(struct ringcrawl_parse *parse);
    void (*stored)(const struct ringcrawl_page *page);

    /* Once for each change. spiderd tells of "running", "paused" and "stopping". The last is "stopped",
     * "finished" or "failed"; `ringcrawl crawl` tells of it, or without that the first daemon to leave. */
    void (*state)(const char *state);
};

/* A module defines this. */
__attribute__((visibility("default"))) extern const struct ringcrawl_module ringcrawl_module;

#ifdef __cplusplus
}
#endif

#endif
