/* presence - what a run shows through the crawl directory itself, for those who cannot open its ring by name:
 * the name has been removed from /dev/shm, or the run is in another container, or it is of another build.
 *
 * Members of a ring hold fcntl read locks on bytes of the directory, which no clean-up can remove and which
 * go when their holder dies. Orders travel the other way, as single bytes in the spider's FIFO. All builds
 * must agree on these bytes. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#define PRESENCE_FIFO "wake.fifo"
#define PRESENCE_RELOAD_SIGNAL SIGUSR1

enum presence_order {
    PRESENCE_WAKE = '\0',  /* read the store again */
    PRESENCE_RELOAD = 'l', /* the same, and pass PRESENCE_RELOAD_SIGNAL on to the supervisor */
    PRESENCE_PAUSE = 'p',
    PRESENCE_RESUME = 'r',
    PRESENCE_STOP = 's',
};

enum presence { PRESENCE_ABSENT, PRESENCE_RUNNING, PRESENCE_PAUSED, PRESENCE_STOPPING };

enum presence presence_of(const char *directory);

/* Never waits. The spider obeys when it next wakes. False, with errno set, if the FIFO cannot be written. */
bool presence_send(const char *directory, enum presence_order order);

/* The rest is for this folder. `folder` is a descriptor of the directory, and closing it drops its locks. */

/* Before making a ring. False if another process is making one or is a member of one, wherever that is. */
bool presence_claim(int folder);

/* Shows this process as a member, and where it has the segment open. */
void presence_announce(int folder, int segment_fd);
void presence_withdraw(int folder);

bool presence_has_members(int folder);

/* Says whether the run is paused or stopping, for as long as this process is a member. */
void presence_show(int folder, enum presence presence);

/* Opens the segment whose `name` has been removed, through a member's descriptor in /proc. -1 if it still has
 * its name, or there is no member that this process can see. */
int presence_reopen(int folder, const char *name, int flags);

/* Opens the spider's FIFO, through a member's descriptor if it has been removed. -1, with errno set, on
 * failure. */
int presence_open_fifo(int folder);
