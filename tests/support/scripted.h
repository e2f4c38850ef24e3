/* scripted - pages that scripts build, for the tests of rendering. */
#pragma once

#include "tests/support/crawl.h"

/* A page with an empty <main>, and this script. The script has add(html), which appends to <main>; get(url),
 * which fetches text; and link(path), which gives the markup of a link. */
#define APP(script)                                                                                         \
    "<title>App</title><main></main><script>"                                                               \
    "const add = html => document.querySelector('main').insertAdjacentHTML('beforeend', `<p>${html}</p>`)," \
    "get = (...how) => fetch(...how).then(reply => reply.text()),"                                          \
    "link = path => `<a href=/${path}>link</a>`;" script "</script>"

/* Enough words that a page is no shell. */
#define PROSE                                                                                             \
    "<p>This paragraph came from the server, and it has more than thirty words, so that a crawler which " \
    "counts "                                                                                             \
    "them takes the page for one that has its content, whatever else its scripts may add to it later "    \
    "on.</p>"

/* A whole crawl with one renderer, which is all that most tests need. */
#define RENDER(...) CRAWL("--render=always", "--renderers=1", __VA_ARGS__)

/* The main text of a stored page. */
static inline struct str scripted_text(struct test_crawl *crawl, const char *url)
{
    return COMMAND(crawl, EXIT_DONE, "cat", "--text", "--whole", url)->out;
}

/* What `why` says of its rendering. */
static inline struct str scripted_why(struct test_crawl *crawl, const char *url)
{
    return field_text(json_array_get(ROWS(crawl, "why", "--json", url), 0), "rendering");
}
