/* session_job - notice that a session has ended, before any such answer is stored as a page.
 *
 * An origin has a session if the user gave `login`, `signed-in` or cookies for it. When one of its responses
 * is suspect (session_signs.h), that response is dropped and the origin's work waits for a check: pages that
 * were good earlier (witnesses.h) are asked for again.
 *
 *   - If one still shows the session, the suspect URL is closed to this account, and fails as `login`. After
 * a weak suspicion it is fetched again instead, and its answer is stored whatever it is.
 *   - If none does and one has turned suspect too, the session is lost. We log in again and fetch the
 * suspects anew. Without `login` the run ends, and they are still queued.
 *   - Otherwise all the witnesses are public. Logging in again may tell, so that is tried ever more rarely.
 */
#include <stdlib.h>

#include "spiderd/jobs/cookies.h"
#include "spiderd/jobs/login_job.h"
#include "spiderd/jobs/session_signs.h"
#include "spiderd/jobs/witnesses.h"
#include "spiderd/origin_cache.h"
#include "store/credentials/cookies.h"

/* A URL that is suspect after so many new logins is taken to end the session itself. */
enum { MOST_LOGINS_FOR_A_URL = 2 };

enum finding { FOUND_ALIVE, FOUND_LOST, FOUND_NOTHING };

/* Times are those of clock_now(). */
struct suspect {
    uint64_t id;
    struct session_signs signs;
    int64_t asked_at, answered_at;
    unsigned logins;
    bool is_cleared; /* the session was not the cause, so its next weak suspicion is the true answer */
};

struct session {
    struct witnesses witnesses;
    struct map suspects;  /* by URL id */
    int64_t suspected_at; /* the latest answer that calls for a check */
    bool has_account;
    bool sends_alone;   /* a suspect is in flight */
    unsigned fruitless; /* checks in a row that found nothing */

    /* The latest check. */
    int64_t checked_at; /* when it began */
    enum finding finding;
    size_t witness;    /* that is being asked */
    bool is_anonymous; /* without cookies */
    struct error loss; /* what a witness has said against the session, or empty */
};

static struct session *session_of(const struct origin *origin)
{
    return origin_cached(origin)->of_kind[JOB_session];
}

static bool has_session(const struct job *job)
{
    struct txn *txn = spider_txn(job->spider);
    return txn->totals.has_credentials &&
           (secrets_for(job).login || origin_options(job->origin)->signed_in.count ||
            cookies_are_users(txn, str_of(origin_cached(job->origin)->cookies->domain)));
}

/* An application's shell is often public, and then only its scripts' requests show that the session has
 * ended. A suspect is sent again, which a POST that may write must not be. */
static bool is_watched(const struct job *job)
{
    return job_is_page(job) ||
           (job->kind == &script_job &&
            (!job->method || origin_options(job->origin)->render_post != RENDER_POST_ALL));
}

static void forget_suspect(struct session *session, struct suspect *suspect)
{
    map_remove(&session->suspects, MAP_KEY(suspect->id));
    free(suspect);
}

/* Starts a job for the current witness or the next, or ends the check if there is none. */
static void ask_witness(struct origin *origin)
{
    struct session *session = session_of(origin);
    for (; session->witness < WITNESSES; session->witness++) {
        const struct witness *witness = &session->witnesses.list[session->witness];
        if (witness->url && witness->access != WITNESS_PUBLIC) {
            struct job *job = job_start(origin, &session_job, str_of(witness->url), PENDING_NOW);
            job->route = witness->route;
            job_make_precondition(job);
            return;
        }
    }
    session->finding = *session->loss.text ? FOUND_LOST : FOUND_NOTHING;
}

static void ask_next_witness(struct origin *origin)
{
    session_of(origin)->witness++;
    session_of(origin)->is_anonymous = false;
    ask_witness(origin);
}

static void begin_check(struct session *session, const struct job *job)
{
    if (!witnesses_any(&session->witnesses))
        witnesses_add_stored(&session->witnesses, job);
    session->checked_at = clock_now();
    session->finding = FOUND_ALIVE;
    session->witness = 0;
    session->is_anonymous = false;
    session->loss = (struct error){0};
    ask_witness(job->origin);
}

/* A witness's answer. One that proves the session alive ends the check, by starting no further job. */
static void on_response(struct job *job, struct outcome *outcome)
{
    struct session *session = session_of(job->origin);
    struct witness *witness = &session->witnesses.list[session->witness];
    struct session_signs signs = session_signs_read(job, outcome, true);
    bool is_good = outcome->status / 100 == 2 && !signs.suspicion;
    if (session->is_anonymous) {
        witness->access = signs.suspicion ? WITNESS_PRIVATE : WITNESS_PUBLIC;
        if (witness->access == WITNESS_PUBLIC)
            ask_next_witness(job->origin);
    } else if (signs.suspicion || (is_good && witness->showed_session && !signs.shows_session)) {
        error_format(&session->loss, "%.200s was good before, but now %s", witness->url,
                     signs.suspicion ? signs.what : "it has no link to log out");
        ask_next_witness(job->origin);
    } else if (!is_good) {
        witnesses_remove(witness);
        ask_next_witness(job->origin);
    } else if (!signs.shows_session && witness->access != WITNESS_PRIVATE) {
        session->is_anonymous = true;
        ask_witness(job->origin);
    }
}

static void on_failure(struct job *job, const struct outcome *outcome, enum reason reason, const char *detail)
{
    (void)outcome, (void)reason, (void)detail;
    ask_next_witness(job->origin);
}

static void prepare(const struct job *job, struct request *request)
{
    request_add_header(request, STR("Accept"), STR(REQUEST_ACCEPT_HTML));
    request->fetch.max_size = SESSION_LARGEST_PAGE;
    request->is_anonymous = session_of(job->origin)->is_anonymous;
}

static bool had_good_page(const struct job *job)
{
    struct url_entry entry;
    return job->old_page && urls_get(spider_txn(job->spider), job->id, &entry) && entry.row.status / 100 == 2;
}

static void take_good_answer(struct session *session, const struct job *job,
                             const struct session_signs *signs, bool needed_login)
{
    struct account *account = login_job_account(job);
    if (account)
        account->barren_logins = 0;
    if (needed_login)
        session->fruitless = 0;
    /* A check in progress is using the list. */
    if (signs->is_page && !job->route.embeds && !pending_has_preconditions(job->origin))
        witnesses_add(&session->witnesses, job->url.text,
                      (struct witness){.route = job->route,
                                       .showed_session = signs->shows_session,
                                       .access = needed_login ? WITNESS_PRIVATE : WITNESS_UNTRIED});
}

static bool reject_others(struct job *other, const struct outcome *outcome)
{
    struct session *session = session_of(other->origin);
    if (!session || !is_watched(other) || outcome->request->is_anonymous)
        return false;
    struct session_signs signs = session_signs_read(other, outcome, had_good_page(other));
    struct suspect *suspect = map_get(&session->suspects, MAP_KEY(other->id));
    if (!signs.suspicion)
        take_good_answer(session, other, &signs, suspect && suspect->logins);
    if (!signs.suspicion || (signs.suspicion == SUSPICION_WEAK && suspect && suspect->is_cleared)) {
        if (suspect)
            forget_suspect(session, suspect);
        return false;
    }
    if (!suspect) {
        suspect = mem_zalloc(sizeof *suspect);
        suspect->id = other->id;
        map_put(&session->suspects, MAP_KEY(suspect->id), suspect);
    }
    *suspect = (struct suspect){suspect->id, signs, outcome->now - outcome->response->duration, outcome->now,
                                .logins = suspect->logins};
    /* A request from before the latest login says nothing about the new session. */
    const struct account *account = login_job_account(other);
    if (!account || suspect->asked_at > account->logged_in_at)
        session->suspected_at = outcome->now;
    return true;
}

/* Acts on the latest check, once. False if the origin must wait for a login. */
static bool heed_check(struct session *session, const struct job *job, struct account *account)
{
    if (session->finding == FOUND_LOST && !session->has_account)
        log_fatal(
            "the session on %s has ended (%s); log in with a browser, and run the same command with fresh "
            "--cookies, or give --login",
            job->origin->name, session->loss.text);
    if (!account || account->logged_in_at > session->checked_at || session->finding != FOUND_LOST)
        return true;
    log_event("the session on %s has ended: %s", job->origin->name, session->loss.text);
    account->state = ACCOUNT_OUT;
    return false;
}

static bool fail_suspect(struct session *session, struct job *job, struct suspect *suspect)
{
    const char *what = suspect->signs.what;
    forget_suspect(session, suspect);
    outcome_without_transfer(job, REASON_LOGIN, REPORT_TRANSIENT, what);
    return false;
}

/* Whether a check that found nothing is worth a login: the first is, then the second, the fourth and so on.
 */
static bool is_worth_a_login(struct session *session, const struct account *account)
{
    if (!account || account->barren_logins || session->finding != FOUND_NOTHING)
        return false;
    session->fruitless++;
    return (session->fruitless & (session->fruitless - 1)) == 0;
}

/* The suspect's turn, after the check. It may be asked several times before it is sent. */
static bool admit_suspect(struct session *session, struct job *job, struct suspect *suspect,
                          struct account *account)
{
    if (account && suspect->asked_at && suspect->asked_at < account->logged_in_at) {
        suspect->asked_at = 0;
        return suspect->logins++ < MOST_LOGINS_FOR_A_URL || fail_suspect(session, job, suspect);
    }
    if (!suspect->asked_at || suspect->is_cleared)
        return true;
    if (!suspect->logins && is_worth_a_login(session, account)) {
        account->state = ACCOUNT_OUT;
        return false;
    }
    /* With `signed-in`, only a check that found the session alive can excuse a page that lacks it. */
    bool lacks_sign = suspect->signs.is_page && session->finding != FOUND_ALIVE;
    suspect->is_cleared = suspect->signs.suspicion == SUSPICION_WEAK && !lacks_sign;
    return suspect->is_cleared || fail_suspect(session, job, suspect);
}

/* Returning false with the origin still ready has it start over with whatever job is then first. */
static bool admit_others(struct job *other)
{
    struct origin *origin = other->origin;
    if (!session_of(origin) && !has_session(other))
        return true;
    if (!session_of(origin))
        origin_cached(origin)->of_kind[JOB_session] = mem_zalloc(sizeof(struct session));
    struct session *session = session_of(origin);
    struct account *account = login_job_account(other);
    session->has_account |= account != NULL;
    if (session->suspected_at > MAX(session->checked_at, account ? account->logged_in_at : 0)) {
        begin_check(session, other);
        return false;
    }
    if (!heed_check(session, other, account))
        return false;

    /* Suspects go alone, so that one which ends the session cannot spoil the second try of another. */
    struct suspect *suspect = is_watched(other) ? map_get(&session->suspects, MAP_KEY(other->id)) : NULL;
    if (origin->in_flight && (suspect || session->sends_alone)) {
        origin_wait(origin, ORIGIN_BUSY, &origin->hostname->waiters, 0);
        return false;
    }
    session->sends_alone = suspect != NULL;
    return !suspect || admit_suspect(session, other, suspect, account);
}

static void forget(struct origin *origin)
{
    struct session *session = session_of(origin);
    void *suspect;
    for (size_t position = 0; (suspect = map_next(&session->suspects, &position));)
        free(suspect);
    map_free(&session->suspects);
    witnesses_free(&session->witnesses);
    free(session);
}

const struct job_kind session_job = {.admit_others = admit_others,
                                     .prepare = prepare,
                                     .reject_others = reject_others,
                                     .on_response = on_response,
                                     .on_failure = on_failure,
                                     .forget = forget};
