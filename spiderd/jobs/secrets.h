/* secrets - which headers and credentials a request may carry. */
#pragma once

#include "spiderd/sched/origin.h"

struct secrets {
    const char *user, *password;    /* or NULL */
    const struct texts *headers[2]; /* each may be NULL; the first outranks the second */
};

/* Those that were given with a seed on this origin, or with one on its http twin. NULL if there are none. */
struct conf *secrets_load(struct txn *txn, struct str name);

/* The seed's and the section's, and none that would go from https down to http. */
struct secrets secrets_for(const struct job *job);
