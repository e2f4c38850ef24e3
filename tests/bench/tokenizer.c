/* How fast links and tokens are read from Debian's manuals, or from the folders that are named. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "web/links/document.h"

enum { ROUNDS = 7 };

static bool count_link(void *count, const struct reference *reference __attribute__((unused)))
{
    ++*(size_t *)count;
    return true;
}

static size_t read_links(struct str page)
{
    static struct document document;
    struct url url;
    size_t count = 0;
    url_split(STR("http://example.com/"), &url);
    document_open(&document, &(struct document_input){.url = &url, .head = DOCUMENT_HTML_HEAD, .body = page});
    document_links(&document, count_link, &count);
    return count;
}

static size_t read_tokens(struct str page)
{
    struct html html;
    struct html_token token;
    size_t count = 0;
    for (html_start(&html, page, HTML_SYNTAX_HTML); html_next(&html, &token);)
        count++;
    return count;
}

struct total {
    size_t count;
    int64_t time;
};

/* The best of several rounds, which leaves out the time that other processes took. */
static void measure(struct total *total, size_t (*read)(struct str), struct str page)
{
    int64_t best = INT64_MAX;
    size_t count = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t start = clock_now();
        count = read(page);
        int64_t time = clock_now() - start;
        best = MIN(best, time);
    }
    total->count += count;
    total->time += best + 1; /* the clock rounds down */
}

static bool report(const char *folder)
{
    struct buf pattern = {0}, page = {0};
    struct total links = {0}, tokens = {0};
    size_t bytes = 0;
    glob_t found = {0};
    buf_printf(&pattern, "%s/{,*/,*/*/}*.html", folder);
    glob(buf_cstr(&pattern), GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && file_read(found.gl_pathv[i], &page); i++, page.len = 0) {
        measure(&links, read_links, buf_str(&page));
        measure(&tokens, read_tokens, buf_str(&page));
        bytes += page.len;
    }
    if (bytes)
        printf("%-38s %5.1f MB  %7zu links at %5.0f MB/s  %8zu tokens at %5.0f MB/s\n", folder,
               (double)bytes / 1e6, links.count, (double)bytes / (double)links.time, tokens.count,
               (double)bytes / (double)tokens.time);
    else
        fprintf(stderr, "tokenizer: no pages in %s; install that manual, or name another folder\n", folder);
    globfree(&found);
    buf_free(&pattern);
    buf_free(&page);
    return bytes > 0;
}

int main(int argc, char **argv)
{
    static const char *const manuals[] = {"/usr/share/doc/python3.11-doc/html",
                                          "/usr/share/doc/postgresql-doc-15/html", "/usr/share/doc/sqlite3"};
    bool ok = true;
    for (int i = 1; i < argc; i++)
        ok &= report(argv[i]);
    for (size_t i = 0; argc == 1 && i < COUNT_OF(manuals); i++)
        ok &= report(manuals[i]);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
