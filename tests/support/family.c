#include "tests/support/family.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { MOST_MEMBERS = 1024 };

struct family {
    pid_t pids[MOST_MEMBERS];
    size_t count;
};

/* The file reads "pid (name) state parent ...", and a name may hold anything. */
static pid_t parent_of(pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    struct buf stat = {0};
    const char *name_end = file_read(path, &stat) ? strrchr(buf_cstr(&stat), ')') : NULL;
    pid_t parent = name_end ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10) : 0;
    buf_free(&stat);
    return parent;
}

static void add_children(struct family *family, pid_t parent)
{
    DIR *processes = mem_check(opendir("/proc"));
    for (struct dirent *entry; family->count < MOST_MEMBERS && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && parent_of(pid) == parent)
            family->pids[family->count++] = pid;
    }
    closedir(processes);
}

void family_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void family_kill(pid_t child)
{
    /* Frozen first, so that none reacts to another's death or starts one more. */
    struct family family = {{child}, 1};
    for (size_t i = 0; i < family.count; i++) {
        kill(family.pids[i], SIGSTOP);
        add_children(&family, family.pids[i]);
    }
    for (size_t i = family.count; i-- > 0;)
        kill(family.pids[i], SIGKILL);

    /* Parents first: each one's death hands its children to us. */
    waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT);
    for (size_t i = 1; i < family.count; i++)
        waitpid(family.pids[i], NULL, 0);
}

void family_kill_children(void)
{
    while (waitpid(-1, NULL, WNOHANG) >= 0) {
        struct family family = {0};
        add_children(&family, getpid());
        for (size_t i = 0; i < family.count; i++) {
            kill(family.pids[i], SIGKILL);
            waitpid(family.pids[i], NULL, 0);
        }
    }
}

bool family_has_ended(pid_t pid)
{
    return waitpid(pid, NULL, WNOHANG) == pid || kill(pid, 0) != 0;
}
