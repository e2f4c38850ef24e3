/* container - run a program that is not trusted: with no network, none of the user's files, and not as root.
 *
 * The program is the first process of new user, mount, network, pid and IPC namespaces. It sees the system's
 * folders and its own, read-only, and a /tmp in memory. So when it dies, which it does with its parent, the
 * kernel ends its children and frees all that it wrote. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

enum { CONTAINER_DESCRIPTORS = 5 };

struct container_plan {
    const char *const *argv;                /* the first is an absolute path without symbolic links */
    int descriptors[CONTAINER_DESCRIPTORS]; /* that it gets as 0, 1, 2 and so on; -1 for /dev/null */
    const char *hidden;                     /* a folder to cover, in case it lies within a visible one */
    uint64_t memory;                        /* the most for each of its processes */

    /* Where namespaces are forbidden: it only loses root and the environment. It has a folder in /tmp, which
     * goes when it is stopped, or else when the next container starts. */
    bool is_open;
};

struct container {
    pid_t pid; /* 0 if nothing runs */

    /* Private. */
    char home[64];
    int home_lock;
    bool has_namespaces;
};

/* The program starts in an empty folder, which is also its HOME and TMPDIR. */
bool container_start(struct container *container, const struct container_plan *plan, struct error *error);

/* Kills the program and all that it has started. Their CPU time is added to that of our children. */
void container_stop(struct container *container);
