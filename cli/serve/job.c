#include "cli/serve/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

enum { MOST_OF_A_KIND = 8, BACKGROUND_NICENESS = 10, READ_SIZE = 64 * KIB };

struct job {
    struct list node;
    struct jobs *jobs;
    struct job_plan plan;
    pid_t pid;
    struct event *readable;
    struct buf output;
};

static unsigned *count_of_kind(struct jobs *jobs, const struct job_plan *plan)
{
    return plan->mode == STORE_READ ? &jobs->readers : &jobs->writers;
}

static bool tell_parent(const char *message)
{
    file_write_all(STDOUT_FILENO, str_of(message));
    return false;
}

static _Noreturn void be_child(const char *directory, const struct job_plan *plan, int out_fd)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    dup2(out_fd, STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1); /* or connections that the parent closes would stay open */
    log_on_fatal(tell_parent);
    if (plan->in_background)
        setpriority(PRIO_PROCESS, 0, BACKGROUND_NICENESS);

    struct crawl crawl;
    struct buf out = {0};
    struct error error;
    crawl_open(&crawl, directory, plan->mode);
    bool succeeded = plan->work(&crawl, plan->input, &out, &error);
    crawl_close(&crawl);
    if (!succeeded)
        tell_parent(error.text);
    _exit(succeeded && file_write_all(STDOUT_FILENO, buf_str(&out)) ? EXIT_DONE : EXIT_TROUBLE);
}

static void finish(struct job *job)
{
    int status = 0;
    while (waitpid(job->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status)) {
        job->output.len = 0;
        buf_printf(&job->output, "the work was cut short: %s", strsignal(WTERMSIG(status)));
    }
    list_remove(&job->node);
    --*count_of_kind(job->jobs, &job->plan);
    job->plan.done(job->plan.context, status == 0, buf_str(&job->output));

    int fd = event_get_fd(job->readable);
    event_free(job->readable);
    close(fd);
    buf_free(&job->output);
    free(job);
}

static void collect(int fd, short events, void *context)
{
    (void)events;
    struct job *job = context;
    ssize_t got = read(fd, buf_reserve(&job->output, READ_SIZE), READ_SIZE);
    if (got > 0)
        job->output.len += (size_t)got;
    else if (got == 0 || errno != EINTR)
        finish(job);
}

void jobs_init(struct jobs *jobs, struct event_base *base, const char *directory)
{
    *jobs = (struct jobs){.base = base, .directory = directory};
    list_init(&jobs->running);
}

bool job_start(struct jobs *jobs, struct job_plan plan, struct error *error)
{
    int ends[2];
    if (*count_of_kind(jobs, &plan) >= MOST_OF_A_KIND)
        return error_set(error, "the dashboard is busy; try again in a moment");
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(error, "cannot make a pipe: %s", strerror(errno));
    pid_t pid = fork();
    if (pid == 0)
        be_child(jobs->directory, &plan, ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return error_set(error, "cannot start a process: %s", strerror(errno));
    }

    struct job *job = mem_alloc(sizeof *job);
    *job = (struct job){.jobs = jobs, .plan = plan, .pid = pid};
    job->readable = mem_check(event_new(jobs->base, ends[0], EV_READ | EV_PERSIST, collect, job));
    event_add(job->readable, NULL);
    list_init(&job->node);
    list_append(&jobs->running, &job->node);
    ++*count_of_kind(jobs, &plan);
    return true;
}

void jobs_end(struct jobs *jobs)
{
    LIST_EACH(node, &jobs->running) {
        struct job *job = CONTAINER_OF(node, struct job, node);
        kill(job->pid, SIGKILL);
        finish(job);
    }
}
