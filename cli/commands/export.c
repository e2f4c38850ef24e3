/* export - check what is asked for, and hand the crawl to a format. */
#include "export/export.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive/versions.h"
#include "base/human.h"
#include "cli/command.h"
#include "cli/control.h"
#include "conf/quantity.h"
#include "export/changed.h"
#include "export/corpus/describe.h"
#include "report/text_flags.h"

#define FORMAT_NAMES "warc|wacz|jsonl|markdown|sqlite|mirror|crawl-log|sitemap"

static const struct format {
    const char *name;
    void (*write)(struct export_job *job);
    const char *unit;      /* what it counts */
    const char *needs_out; /* an example, if it is no stream */
    const char *endings[3];
} formats[] = {
    {"warc", export_warc, "response", NULL, {".warc", ".warc.gz"}},
    {"wacz", export_wacz, "response", "site.wacz", {".wacz"}},
    {"jsonl", export_jsonl, "page", NULL, {".jsonl", ".jsonl.gz"}},
    {"markdown", export_markdown, "file", "FOLDER", {NULL}},
    {"sqlite", export_sqlite, "page", "site.sqlite", {".sqlite", ".sqlite3", ".db"}},
    {"mirror", export_mirror, "file", "FOLDER", {NULL}},
    {"crawl-log", export_crawl_log, "line", NULL, {".log", ".log.gz"}},
    {"sitemap", export_sitemap, "URL", NULL, {".xml"}},
};

static const struct flag flags[] = {
    {"format", "FORMAT", "what to write, if the ending of --out does not say", FORMAT_NAMES},
    {"out", "PATH", "where to write, in place of standard output", NULL},
    FILTER_FLAGS,
    {"pass", "N", "the crawl as it stood after that pass; the first crawl is 1", NULL},
    {"changed", NULL, "only what `changes --content` calls new or changed", NULL},
    TEXT_FLAGS,
    TEXT_FIELD_FLAG,
    {"unique", NULL, "one row for each set of equal or nearly equal texts", NULL},
    {"follow", NULL, "for jsonl: write rows as pages come, until the crawl ends", NULL},
    {"title", "TEXT", "for warc and wacz: the archive's title", NULL},
    {"description", "TEXT", "for warc and wacz: what it holds, and why it was made", NULL},
    {"operator", "TEXT", "for warc and wacz: who made it, and how to reach them", NULL},
    {"split", "SIZE", "for warc: numbered files of at most this size", NULL},
    {"base", "URL", "for a sitemap index: where its parts will be served", NULL},
    {0},
};

#define CORPUS "jsonl, markdown or sqlite"
#define ARCHIVE "warc or wacz"

/* The flags that only some formats take, and a flag that cannot go with each. */
static const struct {
    const char *flag, *formats, *excludes;
} restrictions[] = {
    {"select", CORPUS, NULL}, {"drop", CORPUS, NULL},         {"whole", CORPUS, NULL},
    {"field", CORPUS, NULL},  {"unique", CORPUS, "follow"},   {"follow", "jsonl", "pass"},
    {"title", ARCHIVE, NULL}, {"description", ARCHIVE, NULL}, {"operator", ARCHIVE, NULL},
    {"split", "warc", NULL},  {"base", "sitemap", NULL},
};

static void check_flags(const struct args *args, const struct format *format)
{
    for (size_t i = 0; i < COUNT_OF(restrictions); i++) {
        const char *flag = restrictions[i].flag, *excluded = restrictions[i].excludes;
        if (args_has(args, flag) && !strstr(restrictions[i].formats, format->name))
            log_usage("--%s needs --format %s", flag, restrictions[i].formats);
        if (args_has(args, flag) && excluded && args_has(args, excluded))
            log_usage("--%s cannot go with --%s; leave one out", flag, excluded);
    }
}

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

static uint64_t read_split(const char *text, const char *path)
{
    int64_t size;
    if (!text)
        return 0;
    if (!quantity_size(str_of(text), &size) || size == 0)
        log_usage("--split: \"%s\" is not a size, such as 500M or 1G", text);
    if (!path)
        log_usage("--split needs --out FILE.warc.gz");
    return size;
}

static struct str read_base(const char *text, struct buf *out)
{
    struct url url;
    if (!text)
        return STR("");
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
    static const char *const names[] = {"data.mdb", "lock.mdb", "write.lock", "run.lock", "crawl.log"};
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

static void report_count(uint64_t count, const char *text, const char *advice)
{
    if (count)
        log_warn("%s page%s %s; %s", human_count(count).text, count == 1 ? "" : "s", text, advice);
}

static enum exit_code report(const struct export_job *job, const struct format *format)
{
    if (job->path)
        log_warn("exported %s %s%s to %s%s", human_count(job->count).text, format->unit,
                 job->count == 1 ? "" : "s", job->split ? "the numbered parts of " : "", job->path);
    report_count(job->truncated, "came out truncated", "`ringcrawl why URL` says by which limit");
    report_count(job->unselected, "had nothing that --select matches", "the text is empty there");
    report_count(job->duplicates, "repeated the text of another", "--unique left those out");
    report_count(job->not_canonical, "named another URL as canonical", "a sitemap leaves those out");
    report_count(job->noindex, "said noindex and got no row", "`ringcrawl set robots=ignore` overrides that");
    report_count(job->textless, "had a type with no text",
                 "rows are made of HTML, PDF, plain text and Markdown");
    report_count(job->unreadable, "gave no text", "`ringcrawl cat URL` gives the bytes");
    report_count(job->removed, "had to be left out", "`ringcrawl forget` or `prune` ran during the export");
    report_count(job->crashed, "crashed a reader and had to be left out", "please report that as a bug");
    report_count(job->damaged, "had to be left out for damage",
                 "run `ringcrawl check`, and `ringcrawl recrawl` to fetch what is damaged again");
    return job->damaged || job->crashed ? EXIT_FAULTS : EXIT_DONE;
}

static bool is_running(void *crawl)
{
    return control_is_running(crawl);
}

static enum exit_code run(struct args *args)
{
    struct export_job job = {.path = read_path(args_value(args, "out"))};
    const struct format *format = choose_format(args_value(args, "format"), job.path);
    check_flags(args, format);
    struct buf base = {0};
    struct prose_options text;
    text_flags_read(&text, args);
    describe_check_fields(&text);
    job.text = &text;
    job.changed = args_has(args, "changed");
    job.unique = args_has(args, "unique");
    job.split = read_split(args_value(args, "split"), job.path);
    job.base = read_base(args_value(args, "base"), &base);
    job.about = (struct warc_about){args_value(args, "title"), args_value(args, "description"),
                                    args_value(args, "operator")};
    filter_from_args(&job.filter, args);

    struct crawl crawl;
    crawl_open(&crawl, args->dir, STORE_READ);
    refuse_crawl_file(&crawl, job.path);
    job.directory = crawl.directory;
    job.store = crawl.store;
    job.conf = crawl.conf;
    job.crawl = &crawl;
    job.is_running = args_has(args, "follow") ? is_running : NULL;
    char *spill_folder = spill_beside(job.path);
    export_begin(&job);
    job.pass = versions_parse_pass("pass", args_value(args, "pass"), &job.totals);
    if (job.changed && !job.is_running)
        changed_restrict(&job);
    format->write(&job);
    export_end(&job);
    enum exit_code code = report(&job, format);

    crawl_close(&crawl);
    free(spill_folder);
    buf_free(&base);
    prose_options_free(&text);
    return code;
}

const struct command command_export = {
    .name = "export",
    .operands = "",
    .summary = "write an archive, a corpus, a database, an offline copy or a sitemap",
    .about = "  warc       every request and response; gzipped unless --out ends in .warc\n"
             "  wacz       the same with an index, for ReplayWeb.page\n"
             "  jsonl      the text, Markdown, metadata and links of each HTML page; with\n"
             "             --type also of PDF, plain text and Markdown files\n"
             "  markdown   the same as a folder of .md files with front matter\n"
             "  sqlite     the same in a database, with all URLs and links, and a search index\n"
             "  mirror     a folder that a browser opens from disk, at its index.html\n"
             "  crawl-log  a line for each response, failure and skip, as Heritrix writes it\n"
             "  sitemap    the pages in scope, for search engines\n"
             "It works while the crawl runs. Passwords, your headers and cookies are left out.\n",
    .examples = "  ringcrawl export --format warc --out site.warc.gz\n"
                "  ringcrawl export --format jsonl --match /docs/ > corpus.jsonl\n"
                "  ringcrawl export --out all.jsonl.gz --unique --type text/html,application/pdf\n"
                "  ringcrawl export --format jsonl --drop .advert --field 'price=.offer > b'\n"
                "  ringcrawl export --format mirror --out copy\n",
    .flags = flags,
    .run = run,
};
