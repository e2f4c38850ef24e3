/* parallel - tasks are dealt to the workers in turn through pipes, and results are read in the same turn. */
#include "export/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hook.h"
#include "base/log.h"
#include "export/output.h"
#include "store/damage.h"

enum {
    MOST_WORKERS = 32,
    TASKS_AHEAD = 16,        /* for each worker; they fit in the smallest pipe, so sending one never blocks */
    RESULTS_AHEAD = 1 * MIB, /* how far a worker can get while an earlier page is slow */
    PAGE_SECONDS = 60,       /* of CPU, and one more for each megabyte of the page */
    MOST_MEMORY = 1024 * MIB,
};

struct task {
    uint64_t url;
    struct url_row row;
    enum reader_need need;
};

_Static_assert(TASKS_AHEAD * sizeof(struct task) <= 4096, "the tasks of a worker fit in a pipe of one page");

enum outcome { OUTCOME_DONE, OUTCOME_REMOVED, OUTCOME_DAMAGED, OUTCOME_UNREADABLE };

/* It is followed by the result, or by a message if there is none. */
struct answer {
    uint64_t len;
    uint32_t outcome;
    uint32_t met_damage; /* in another row than the page's own, such as an earlier version */
};

struct worker {
    pid_t pid; /* 0 until it is needed */
    int tasks;
    FILE *answers;
};

struct parallel {
    struct export_job *job;
    parallel_work *work;
    parallel_done *done;
    void *context;
    struct worker workers[MOST_WORKERS];
    size_t worker_count;
    struct task tasks[MOST_WORKERS * TASKS_AHEAD]; /* a ring, from `taken` to `added` */
    uint64_t added, taken;
    struct spill result;
    struct buf url;
};

static struct worker *worker_of(struct parallel *parallel, uint64_t number)
{
    return &parallel->workers[number % parallel->worker_count];
}

static struct task *task_of(struct parallel *parallel, uint64_t number)
{
    return &parallel->tasks[number % COUNT_OF(parallel->tasks)];
}

/* The entry's URL is a copy, so it outlasts the transaction. */
static struct url_entry entry_of(struct parallel *parallel, struct txn *txn, const struct task *task)
{
    struct url_entry entry;
    urls_need(txn, task->url, &entry);
    entry.row = task->row;
    parallel->url.len = 0;
    buf_add(&parallel->url, entry.url.text);
    entry.url.text = buf_str(&parallel->url);
    return entry;
}

static enum outcome perform(struct parallel *parallel, struct store *store, const struct task *task,
                            struct error *error)
{
    struct reader *reader = &parallel->job->reader;
    struct timeval limit = {.tv_sec = (time_t)(PAGE_SECONDS + task->row.bytes / MIB)};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){limit, limit}, NULL);
    struct txn txn;
    store_read(store, &txn);
    struct url_entry entry = entry_of(parallel, &txn, task);
    bool is_sound = reader_open(reader, parallel->job->conf, &txn, &entry, task->need);
    bool was_removed = !is_sound && export_was_removed(parallel->job, &txn, entry.row.page);
    store_end(&txn);
    if (!is_sound) {
        *error = reader->damage;
        return was_removed ? OUTCOME_REMOVED : OUTCOME_DAMAGED;
    }
    HOOK_PAGE(entry.url.text);
    return parallel->work(parallel->context, store, &entry, reader, &parallel->result, error)
               ? OUTCOME_DONE
               : OUTCOME_UNREADABLE;
}

static void limit_memory(void)
{
    struct rlimit memory;
    mem_on_exhaustion(abort);
    if (SANITIZED || getrlimit(RLIMIT_DATA, &memory) != 0)
        return;
    memory.rlim_cur = MIN(memory.rlim_cur, MOST_MEMORY);
    setrlimit(RLIMIT_DATA, &memory);
}

/* The life of a worker. LMDB's handles do not survive fork(), so it opens the store again. */
static _Noreturn void serve(struct parallel *parallel, int tasks, int answers)
{
    struct error error;
    output_disown();
    signal(SIGSEGV, SIG_DFL); /* a sanitizer would turn a crash into an exit */
    limit_memory();
    struct store *store = store_open(parallel->job->directory, STORE_READ, &error);
    if (!store)
        log_fatal("%s", error.text);
    parallel->result = (struct spill){0};
    parallel->job->reader = (struct reader){0};
    FILE *in = mem_check(fdopen(tasks, "r")), *out = mem_check(fdopen(answers, "w"));
    for (struct task task; fread(&task, sizeof task, 1, in) == 1; spill_reset(&parallel->result)) {
        uint64_t damage_before = damage_count();
        enum outcome outcome = perform(parallel, store, &task, &error);
        struct str bytes = outcome == OUTCOME_DONE ? spill_view(&parallel->result) : str_of(error.text);
        fwrite(&(struct answer){bytes.len, outcome, damage_count() > damage_before}, sizeof(struct answer), 1,
               out);
        if (bytes.len)
            fwrite(bytes.ptr, 1, bytes.len, out);
        if (fflush(out) != 0)
            break;
    }
    _exit(EXIT_DONE);
}

static void start(struct parallel *parallel, struct worker *worker)
{
    int tasks[2], answers[2];
    if (pipe2(tasks, O_CLOEXEC) != 0 || pipe2(answers, O_CLOEXEC) != 0 || (worker->pid = fork()) < 0)
        log_fatal("cannot start a process to read pages: %s; raise the limits on processes and open files",
                  strerror(errno));
    if (!worker->pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(tasks[1]);
        close(answers[0]);
        serve(parallel, tasks[0], answers[1]);
    }
    close(tasks[0]);
    close(answers[1]);
    fcntl(answers[0], F_SETPIPE_SZ, RESULTS_AHEAD);
    worker->tasks = tasks[1];
    worker->answers = mem_check(fdopen(answers[0], "r"));
}

/* Returns its wait status. */
static int stop(struct worker *worker)
{
    int status = 0;
    kill(worker->pid, SIGKILL);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(worker->tasks);
    fclose(worker->answers);
    worker->pid = 0;
    return status;
}

/* If the worker has died the task is lost with it, and is sent again by replace(). */
static void send_task(struct parallel *parallel, uint64_t number)
{
    struct worker *worker = worker_of(parallel, number);
    if (!worker->pid)
        start(parallel, worker);
    file_write_all(worker->tasks, (struct str){(const char *)task_of(parallel, number), sizeof(struct task)});
}

static struct str url_of(struct parallel *parallel, uint64_t number)
{
    struct txn txn;
    store_read(parallel->job->store, &txn);
    struct url_entry entry = entry_of(parallel, &txn, task_of(parallel, number));
    store_end(&txn);
    return export_url(parallel->job, entry.url.text);
}

/* After a worker has died on this task. One that exited has met trouble with the machine, and has said so. */
static void replace(struct parallel *parallel, uint64_t number)
{
    int status = stop(worker_of(parallel, number));
    if (!WIFSIGNALED(status))
        log_fatal("the export cannot go on");
    store_forget_dead_readers(parallel->job->store);
    struct error cause;
    error_set(&cause, "%.*s crashed the process that read it (%s)",
              STR_ARG(str_head(url_of(parallel, number), 256)),
              WTERMSIG(status) == SIGVTALRM ? "too much CPU time" : strsignal(WTERMSIG(status)));
    export_pass_over(parallel->job, &parallel->job->crashed, cause.text);
    while ((number += parallel->worker_count) < parallel->added)
        send_task(parallel, number);
}

static bool receive(FILE *from, struct answer *answer, struct spill *result)
{
    char piece[64 * KIB];
    spill_reset(result);
    if (fread(answer, sizeof *answer, 1, from) != 1)
        return false;
    while (result->len < answer->len) {
        size_t len = MIN(sizeof piece, answer->len - result->len);
        if (fread(piece, 1, len, from) != len)
            return false;
        spill_add(result, (struct str){piece, len});
    }
    return true;
}

static void take_oldest(struct parallel *parallel)
{
    struct export_job *job = parallel->job;
    uint64_t number = parallel->taken++;
    struct answer answer;
    if (!receive(worker_of(parallel, number)->answers, &answer, &parallel->result)) {
        replace(parallel, number);
        return;
    }
    struct str result = spill_view(&parallel->result);
    struct error cause;
    if (answer.met_damage) /* the worker has named it, but the exit code is this process's */
        damage_pass_over("a row that was needed for %.*s", STR_ARG(url_of(parallel, number)));
    if (answer.outcome == OUTCOME_REMOVED) {
        job->removed++;
    } else if (answer.outcome == OUTCOME_DAMAGED) {
        export_pass_over(job, &job->damaged, str_copy_to(cause.text, sizeof cause.text, result));
    } else if (answer.outcome == OUTCOME_UNREADABLE) {
        error_set(&cause, "%.*s: %.*s", STR_ARG(str_head(url_of(parallel, number), 256)), STR_ARG(result));
        export_pass_over(job, &job->unreadable, cause.text);
    } else if (result.len) {
        parallel->done(parallel->context, result);
    }
}

struct parallel *parallel_new(struct export_job *job, parallel_work *work, parallel_done *done, void *context)
{
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MOST_WORKERS;
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    struct parallel *parallel = mem_alloc(sizeof *parallel);
    *parallel = (struct parallel){job, work, done, context, .worker_count = MIN(cores, MOST_WORKERS)};
    return parallel;
}

void parallel_add(struct parallel *parallel, const struct url_entry *entry, enum reader_need need)
{
    /* Several results are taken at once, so that tiny pages do not cost a switch of process each. */
    size_t most = parallel->worker_count * TASKS_AHEAD;
    if (parallel->added - parallel->taken == most)
        while (parallel->added - parallel->taken > most / 2)
            take_oldest(parallel);
    *task_of(parallel, parallel->added) = (struct task){entry->id, entry->row, need};
    send_task(parallel, parallel->added++);
}

void parallel_wait(struct parallel *parallel)
{
    while (parallel->taken < parallel->added)
        take_oldest(parallel);
}

void parallel_end(struct parallel *parallel)
{
    parallel_wait(parallel);
    for (size_t i = 0; i < parallel->worker_count; i++)
        if (parallel->workers[i].pid)
            stop(&parallel->workers[i]);
    spill_free(&parallel->result);
    buf_free(&parallel->url);
    free(parallel);
}
