/* family - find and end the processes that descend from this one, and no others. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* From now on, a descendant whose parent dies becomes a child of this process. */
void family_adopt_orphans(void);

/* SIGKILLs a child and all below it, as nearly at once as can be, and reaps all but the child itself. */
void family_kill(pid_t child);

/* Kills and reaps every descendant. */
void family_kill_children(void);

/* For a process that a program under test started, such as a worker. Reaps it if it has been adopted. */
bool family_has_ended(pid_t pid);
