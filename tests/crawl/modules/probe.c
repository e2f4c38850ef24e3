/* probe - a module that uses every hook. It writes what it hears to `heard` in the crawl's directory, and its
 * options name parts of the URLs on which it acts. */
#include <fcntl.h>
#include <limits.h>
#include <ringcrawl/module.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const struct ringcrawl_setup *setup;
static FILE *heard;

static bool is_named(const char *option, const char *text)
{
    const char *part = setup->option(option);
    return part && strstr(text, part);
}

static const char *path_of(const char *url)
{
    return strchr(url + strlen("http://"), '/');
}

/* Waits until no process holds the store's write lock, so a hook that is called under it never returns. */
static void pass_the_write_lock(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/write.lock", setup->directory);
    int fd = setup->option("lock") ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    if (flock(fd, LOCK_SH) == 0)
        fputs("lock free\n", heard);
    close(fd);
}

static const char *start(const struct ringcrawl_setup *given)
{
    char path[PATH_MAX];
    setup = given;
    if (is_named("refuse", setup->process))
        return "it was told not to";
    snprintf(path, sizeof path, "%s/heard", setup->directory);
    heard = fopen(path, "ae");
    if (!heard)
        return "it cannot write";
    setvbuf(heard, NULL, _IOLBF, 0);
    setup->log("the probe is up");
    return NULL;
}

static void stop(void)
{
    fprintf(heard, "stop %s\n", setup->process);
    fclose(heard);
}

static const char *judge(const struct ringcrawl_candidate *candidate)
{
    pass_the_write_lock();
    fprintf(heard, "accept %s %u %d\n", path_of(candidate->url), candidate->depth, candidate->is_embed);
    return is_named("reject", candidate->url) ? "it is unwanted" : NULL;
}

static void change(struct ringcrawl_request *request)
{
    static const char *const bad[][2] = {{"X-Split", "a\r\nX-Smuggled: b"},
                                         {"X-Split\nX-Smuggled", "b"},
                                         {"X-Split: a", "b"},
                                         {"", "b"},
                                         {"host", "example.com"}};
    pass_the_write_lock();
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        if (request->set_header(request, bad[i][0], bad[i][1]))
            fprintf(heard, "allowed %zu\n", i);
    request->set_header(request, "X-Key", "first");
    request->set_header(request, "x-key", "opensesame");
    request->set_header(request, "User-Agent", "prober");
    request->set_header(request, "Accept", NULL);
    request->set_header(request, "X-Users", "");
}

static void parsed(struct ringcrawl_parse *parse)
{
    static char huge[2 * 1024 * 1024];
    pass_the_write_lock();
    if (is_named("crash-parsed", parse->page->url))
        abort();
    if (setup->option("link"))
        parse->add_link(parse, setup->option("link"), strlen(setup->option("link")));
    struct ringcrawl_bytes text = parse->text(parse);
    parse->set_text(parse, "source", text.ptr, text.len);
    parse->set_json(parse, "count", "1");
    parse->set_json(parse, "count", "[2]");
    parse->set_json(parse, "url", "null");
    if (parse->set_json(parse, "broken", "{") || parse->set_json(parse, "\xff", "1") ||
        parse->set_text(parse, "huge", huge, sizeof huge))
        fputs("allowed a field\n", heard);
}

static void stored(const struct ringcrawl_page *page)
{
    char mark[PATH_MAX];
    pass_the_write_lock();
    if (is_named("crash-stored", page->url))
        abort();
    snprintf(mark, sizeof mark, "%s/killed", setup->directory);
    if (is_named("kill-stored", page->url) && symlink("once", mark) == 0)
        kill(setup->option("kill-all") ? 0 : getpid(), SIGKILL);
    struct ringcrawl_bytes type = page->header(page, "content-type");
    fprintf(heard, "stored %s %d %.*s %.*s\n", path_of(page->url), page->status, type.len < 9 ? 0 : 9,
            type.ptr ? type.ptr : "", page->body.len > 40 ? 0 : (int)page->body.len, page->body.ptr);
}

static void state(const char *name)
{
    pass_the_write_lock();
    fprintf(heard, "state %s\n", name);
}

const struct ringcrawl_module ringcrawl_module = {
    RINGCRAWL_MODULE("probe"), start, stop, judge, change, parsed, stored, state};
