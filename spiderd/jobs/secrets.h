/* secrets - which headers and credentials a request may carry. */
#pragma once

#include "spiderd/jobs/job.h"

struct secrets {
    const char *user, *password;           /* or NULL */
    const char *certificate, *private_key; /* files, or NULL */
    const struct texts *headers[2];        /* each may be NULL; the first outranks the second */

    /* With `login`, the user and the password go into its form, and never into HTTP authentication. */
    const char *login, *form_user, *form_password;
    const struct texts *login_fields;
};

/* Those that were given with a seed on this origin, or on the http origin of the same host. Or NULL. */
struct conf *secrets_load(struct txn *txn, struct str name);

/* Those of the origin's seed and of its [host] section. None that were meant for https go over http. */
struct secrets secrets_for(const struct job *job);
