/* login_job - log in with the option `login`: fetch the form, send it, and follow its redirects.
 *
 * The origins that use an account wait until that is done. It is done once in each run, and again whenever
 * session_job.c finds that the session has ended. A login that fails ends the run with exit 1, so a wrong
 * password is tried only once. Nothing of the exchange is stored but its cookies. */
#pragma once

#include "spiderd/jobs/job.h"

/* One user at one login form. It lasts as long as the spider. */
struct account {
    enum { ACCOUNT_OUT, ACCOUNT_LOGGING_IN, ACCOUNT_IN } state; /* set ACCOUNT_OUT to log in again */
    int64_t logged_in_at;                                       /* by clock_now() */
    unsigned barren_logins; /* in a row, with no page fetched after them; session_job.c resets it */

    /* Private. */
    struct list waiters;
    char key[];
};

/* The account with which this job is sent, or NULL. */
struct account *login_job_account(const struct job *job);
