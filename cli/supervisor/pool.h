/* pool - the supervisor's daemons of one kind. One that dies is replaced at once, unless they keep dying
 * without finishing a page. Then restarts back off, and if they go on crashing the run fails. */
#pragma once

#include <sys/types.h>

#include "conf/conf.h"
#include "shm/ring.h"

struct pool {
    struct ring *ring;
    const char *directory;
    enum ring_type type;

    /* The rest starts as zeros. */
    size_t count; /* with those that are retiring */
    struct member {
        pid_t pid;
        bool retiring;
    } members[2 * OPTIONS_MAX_POOL];
    unsigned barren_deaths; /* deaths in a row of daemons that had finished no page */
    uint64_t progress;      /* how many slots this kind of daemon had finished at the last death */
    int64_t next_start;
};

/* Starts or retires daemons. Returns the time at which a back-off ends, or UNLIMITED. */
int64_t pool_resize(struct pool *pool, size_t size, int64_t now);

/* Takes the result of waitpid(). A pid that is not in this pool is ignored. */
void pool_note_exit(struct pool *pool, pid_t pid, int status);

void pool_signal(const struct pool *pool, int signal);

/* The size that the options give a pool. A crawl that renders nothing has no renderers. */
int64_t pool_wanted(const struct conf *conf, enum ring_type type);

/* The option that sets it, for any type but the spider. */
enum option_id pool_option(enum ring_type type);
