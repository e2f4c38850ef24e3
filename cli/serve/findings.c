/* findings - why, broken links and changes. Each is the output of its command, so the two cannot disagree. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "base/log.h"
#include "cli/serve/reply.h"
#include "store/body.h"
#include "web/document.h"
#include "web/prose.h"

enum { MOST_ROWS = 1000, MOST_BYTES = 4 * MIB, LARGEST_TITLED_PAGE = 4 * MIB };

typedef void add_line(struct buf *out, const char *name, struct str line);

static pid_t start_command(const char *const *argv, int out_fd, int error_fd)
{
    pid_t pid = fork();
    if (pid < 0)
        log_fatal("cannot start a process: %s", strerror(errno));
    if (pid > 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(out_fd, STDOUT_FILENO);
    dup2(error_fd, STDERR_FILENO);
    execv("/proc/self/exe", (char *const *)argv);
    perror("cannot run /proc/self/exe");
    _exit(EXIT_TROUBLE);
}

static void add_first_lines(struct buf *out, FILE *lines, add_line *add)
{
    char *line = NULL;
    size_t capacity = 0;
    int64_t total = 0;
    json_open(out, "rows", '[');
    for (ssize_t len; (len = getline(&line, &capacity, lines)) > 0; total++)
        if (total < MOST_ROWS && out->len < MOST_BYTES)
            add(out, NULL, (struct str){line, (size_t)len - (line[len - 1] == '\n')});
    json_close(out, ']');
    json_add_int(out, "total", total);
    free(line);
}

/* Adds the members "rows" and "total". */
static bool add_output(struct buf *out, const char *const *argv, add_line *add, struct error *error)
{
    int ends[2], complaints = memfd_create("complaints", MFD_CLOEXEC), status = 0;
    if (complaints < 0 || pipe2(ends, O_CLOEXEC) < 0)
        log_fatal("cannot make a pipe: %s", strerror(errno));
    pid_t pid = start_command(argv, ends[1], complaints);
    close(ends[1]);
    FILE *lines = mem_check(fdopen(ends[0], "r"));
    add_first_lines(out, lines, add);
    fclose(lines);
    waitpid(pid, &status, 0);

    char complaint[sizeof error->text];
    ssize_t len = pread(complaints, complaint, sizeof complaint, 0);
    close(complaints);
    if (WIFSIGNALED(status))
        return error_set(error, "`%s` was cut short: %s", argv[1], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == EXIT_DONE || WEXITSTATUS(status) == EXIT_FAULTS ||
           error_set(error, "%.*s", STR_ARG(str_trim((struct str){complaint, (size_t)MAX(len, 0)})));
}

static bool list(struct crawl *crawl, const char *const *argv, struct buf *out, struct error *error)
{
    json_open(out, NULL, '{');
    json_add_int(out, "pass", store_tally(crawl->store).pass);
    bool listed = add_output(out, argv, json_add_raw, error);
    json_close(out, '}');
    return listed;
}

static bool list_broken(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    const char *argv[] = {"ringcrawl", "links", "--broken", "--json", "--dir", crawl->directory, NULL};
    return list(crawl, argv, out, error);
}

static bool list_changes(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    const char *argv[] = {"ringcrawl", "changes", "--json", "--dir", crawl->directory, NULL};
    return list(crawl, argv, out, error);
}

static void add_title(struct buf *out, struct store *store, const struct url *url)
{
    struct txn txn;
    struct url_entry entry;
    struct body body = {0};
    struct document document = {0};
    struct prose prose = {0};
    store_read(store, &txn);
    if (urls_find(&txn, url, &entry) && entry.row.page && entry.row.bytes <= LARGEST_TITLED_PAGE) {
        body_load(&body, &txn, entry.row.page);
        document_open(&document, &(struct document_input){.url = url,
                                                          .head = body.page.head,
                                                          .body = body_decoded(&body, LARGEST_TITLED_PAGE)});
    }
    store_end(&txn);
    if (document.type == DOCUMENT_HTML || document.type == DOCUMENT_XHTML)
        prose_read(&prose,
                   &(struct prose_input){document_text(&document), document_syntax(&document), url, NULL});
    json_add_text_or_null(out, "title", buf_str(&prose.title));
    prose_free(&prose);
    document_free(&document);
    body_free(&body);
}

/* That the crawl has not met the URL is an answer too. */
static bool explain(struct crawl *crawl, const void *typed, struct buf *out, struct error *error)
{
    const char *argv[] = {"ringcrawl", "why", "--dir", crawl->directory, "--", typed, NULL};
    struct buf text = {0};
    struct url url;
    json_open(out, NULL, '{');
    if (!add_output(out, argv, json_add_text, error))
        json_add_text(out, "error", str_of(error->text));
    else if (url_from_user(&text, str_of(typed), &url) == URL_OK)
        add_title(out, crawl->store, &url);
    json_close(out, '}');
    buf_free(&text);
    return true;
}

void findings_answer_why(struct call *call)
{
    struct str url = reply_parameter(call, "url");
    reply_by_job(call, (struct job_plan){explain, url.len ? url.ptr : "", .mode = STORE_READ});
}

void findings_answer_broken(struct call *call)
{
    reply_by_report(call, &call->server->broken, list_broken);
}

void findings_answer_changes(struct call *call)
{
    reply_by_report(call, &call->server->changes, list_changes);
}
