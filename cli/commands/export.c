/* export - check what is asked for, and hand the crawl to a format. */
#include "export/export.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/human.h"
#include "cli/command.h"
#include "conf/quantity.h"
#include "proc/crawl.h"

#define FORMAT_NAMES "warc|wacz|jsonl|mirror|crawl-log|sitemap"

static const struct format {
    const char *name;
    void (*write)(struct export_job *job);
    const char *unit;      /* what it counts */
    const char *needs_out; /* an example, if it is no stream */
    const char *endings[2];
} formats[] = {
    {"warc", export_warc, "response", NULL, {".warc", ".warc.gz"}},
    {"wacz", export_wacz, "response", "site.wacz", {".wacz"}},
    {"jsonl", export_jsonl, "page", NULL, {".jsonl", ".jsonl.gz"}},
    {"mirror", export_mirror, "file", "FOLDER", {NULL}},
    {"crawl-log", export_crawl_log, "line", NULL, {".log", ".log.gz"}},
    {"sitemap", export_sitemap, "URL", NULL, {".xml"}},
};

static const struct flag flags[] = {
    {"format", "FORMAT", "what to write, if the ending of --out does not say", FORMAT_NAMES},
    {"out", "PATH", "where to write, in place of standard output", NULL},
    {"split", "SIZE", "for warc: numbered files of at most this size", NULL},
    {"base", "URL", "for a sitemap index: where its parts will be served", NULL},
    FILTER_FLAGS,
    {0},
};

static bool has_ending(const struct format *format, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(format->endings) && format->endings[i]; i++)
        if (str_ends(str_of(path), str_of(format->endings[i])))
            return true;
    return false;
}

static const struct format *choose_format(const char *name, const char *path)
{
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (name ? strcmp(name, format->name) != 0 : !has_ending(format, path))
            continue;
        if (format->needs_out && !path)
            log_usage("--format %s cannot go to standard output; add --out %s", format->name,
                      format->needs_out);
        return format;
    }
    log_usage("export needs --format " FORMAT_NAMES);
}

static const char *read_path(const char *text)
{
    if (text && !*text)
        log_usage("--out needs a path");
    return text && strcmp(text, "-") != 0 ? text : NULL;
}

static uint64_t read_split(const char *text, const struct format *format, const char *path)
{
    int64_t size;
    if (!text)
        return 0;
    if (!quantity_size(str_of(text), &size) || size == 0)
        log_usage("--split: \"%s\" is not a size, such as 500M or 1G", text);
    if (format->write != export_warc || !path)
        log_usage("--split needs --format warc and --out FILE.warc.gz");
    return size;
}

static struct str read_base(const char *text, const struct format *format, struct buf *out)
{
    struct url url;
    if (!text)
        return STR("");
    if (format->write != export_sitemap)
        log_usage("--base needs --format sitemap");
    enum url_result result = url_from_user(out, str_of(text), &url);
    if (result != URL_OK)
        log_usage("--base: %s %s", text, url_result_text(result));
    return url.text;
}

/* Puts temporary files beside the result, since /tmp is often small or in memory. Returns what to free() at
 * the end. */
static char *spill_beside(const char *path)
{
    struct stat old;
    if (!path || getenv("TMPDIR"))
        return NULL;
    bool exists = stat(path, &old) == 0;
    char *copy = str_dup(str_of(path));
    const char *folder = exists && S_ISDIR(old.st_mode) ? copy : dirname(copy);
    if ((!exists || S_ISDIR(old.st_mode) || S_ISREG(old.st_mode)) && access(folder, W_OK) == 0)
        spill_set_directory(folder);
    return copy;
}

/* --out may be inside the crawl's directory, but must not be one of the crawl's own files. */
static void refuse_crawl_file(const struct crawl *crawl, const char *path)
{
    static const char *const names[] = {"data.mdb", "lock.mdb", "run.lock", "crawl.log"};
    struct stat target, own;
    if (!path || stat(path, &target) != 0)
        return;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *own_path = crawl_path(crawl, names[i]);
        bool is_own = stat(own_path, &own) == 0 && own.st_dev == target.st_dev && own.st_ino == target.st_ino;
        free(own_path);
        if (is_own)
            log_usage("--out %s would replace the crawl's own %s; choose another name", path, names[i]);
    }
}

static void report(const struct export_job *job, const struct format *format)
{
    const char *plural = job->count == 1 ? "" : "s";
    if (job->path)
        log_warn("exported %s %s%s to %s%s", human_count(job->count).text, format->unit, plural,
                 job->split ? "the numbered parts of " : "", job->path);
}

static enum exit_code run(struct args *args)
{
    struct export_job job = {.path = read_path(args_value(args, "out"))};
    const struct format *format = choose_format(args_value(args, "format"), job.path);
    struct buf base = {0};
    job.split = read_split(args_value(args, "split"), format, job.path);
    job.base = read_base(args_value(args, "base"), format, &base);
    filter_from_args(&job.filter, args);

    struct crawl crawl;
    crawl_open(&crawl, args->dir, STORE_READ);
    refuse_crawl_file(&crawl, job.path);
    job.store = crawl.store;
    job.conf = crawl.conf;
    char *spill_folder = spill_beside(job.path);
    export_begin(&job);
    format->write(&job);
    export_end(&job);
    report(&job, format);

    crawl_close(&crawl);
    free(spill_folder);
    buf_free(&base);
    return EXIT_DONE;
}

const struct command command_export = {
    .name = "export",
    .operands = "",
    .summary = "write an archive, a corpus, an offline copy, a log or a sitemap",
    .about = "  warc       every request and response; gzipped unless --out ends in .warc\n"
             "  wacz       the same with an index, for ReplayWeb.page\n"
             "  jsonl      the title, text, Markdown and links of each HTML page\n"
             "  mirror     a folder that a browser opens from disk, at its index.html\n"
             "  crawl-log  a line for each response, failure and skip, as Heritrix writes it\n"
             "  sitemap    the pages in scope, for search engines\n"
             "It works while the crawl runs. Passwords, your headers and cookies are left out.\n",
    .examples = "  ringcrawl export --format warc --out site.warc.gz\n"
                "  ringcrawl export --format jsonl --match /docs/ > corpus.jsonl\n"
                "  ringcrawl export --format mirror --out copy\n",
    .flags = flags,
    .run = run,
};
