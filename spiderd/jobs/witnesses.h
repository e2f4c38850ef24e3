/* witnesses - a few pages of an origin that were good during the session. Asking for them again shows whether
 * the session has ended, or whether one other page is merely closed to this account. */
#pragma once

#include "spiderd/jobs/job.h"

enum { WITNESSES = 8 };

struct witness {
    char *url; /* NULL if there is none */
    struct route route;
    bool showed_session; /* see struct session_signs */
    enum {
        WITNESS_UNTRIED,
        WITNESS_PRIVATE, /* it is known to be good only with the session */
        WITNESS_PUBLIC,  /* it is good without cookies too, so it proves nothing */
    } access;
};

/* All zeros has none. The first is the one that proves most. The others are from different parts of the site.
 */
struct witnesses {
    struct witness list[WITNESSES];
};

void witnesses_add(struct witnesses *witnesses, struct str url, struct witness witness);

/* For when this run has seen no good page yet: takes stored pages from around the job's own URL. */
void witnesses_add_stored(struct witnesses *witnesses, const struct job *job);

bool witnesses_any(const struct witnesses *witnesses);
void witnesses_remove(struct witness *witness);
void witnesses_free(struct witnesses *witnesses);
