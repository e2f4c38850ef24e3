#include "spiderd/jobs/login_job.h"

#include <stdlib.h>

#include "spiderd/jobs/cookies.h"
#include "spiderd/jobs/session_signs.h"
#include "spiderd/origin_cache.h"
#include "web/http/headers.h"
#include "web/session/action.h"
#include "web/session/form.h"

/* A site that drops every new session would otherwise be logged in to for ever. */
enum { MOST_BARREN_LOGINS = 8 };

/* One attempt to log in, which each job of it hands on to the next. */
struct login {
    struct account *account;
    struct url url; /* the user's, as a view of `texts` */
    const char *user, *password;
    struct texts fields;
    struct arena texts;

    bool is_sent;       /* the form has been submitted */
    bool made_progress; /* since then the site has redirected, or set a cookie */
    struct buf body;
    struct str type;
    struct url form_page;
};

struct account *login_job_account(const struct job *job)
{
    struct secrets secrets = secrets_for(job);
    if (!secrets.login)
        return NULL;
    struct buf key = {0};
    buf_printf(&key, "%s %s", secrets.login, secrets.form_user ? secrets.form_user : "");
    struct account *account = map_get(&job->spider->accounts, buf_str(&key));
    if (!account) {
        account = mem_zalloc(sizeof *account + key.len + 1);
        list_init(&account->waiters);
        map_put(&job->spider->accounts, str_of(str_copy_to(account->key, key.len + 1, buf_str(&key))),
                account);
        /* The form may be on a domain that the crawl does not otherwise visit, and needs its cookies. */
        struct url url;
        url_split(str_of(secrets.login), &url);
        cookies_hold(job->spider, url_hostname(&url));
    }
    buf_free(&key);
    return account;
}

static _Noreturn void give_up(const struct login *login, const char *cause, const char *remedy)
{
    log_fatal("the login at %.*s failed: %s; %s", STR_ARG(str_head(login->url.text, 200)), cause, remedy);
}

static const char by_hand[] = "log in with a browser instead, and give its cookies with --cookies";

/* Each step passes the address guard and waits for its host's rests, like any request. */
static struct job *start_step(struct origin *owner, struct login *login, const struct url *url)
{
    struct job *job = job_start_elsewhere(owner, &login_job, NULL, url->text);
    job->data = login;
    return job;
}

static struct job *continue_at(const struct job *job, const struct url *url)
{
    struct job *next = start_step(job->owner, job->data, url);
    next->route = job->route;
    next->route.flags |= url_is_https(&job->url) ? ROUTE_DOWNGRADED : 0;
    if (++next->route.hops > ROUTE_MAX_HOPS)
        give_up(job->data, "its redirects have no end", by_hand);
    return next;
}

/* The settings may be replaced while we log in, so the attempt has copies. */
static struct login *new_login(struct account *account, const struct secrets *secrets)
{
    struct login *login = mem_zalloc(sizeof *login);
    struct str user = str_of(secrets->form_user), password = str_of(secrets->form_password);
    if (!secrets->form_password) { /* as in --user NAME:PASSWORD */
        password = user;
        user = str_cut(&password, ':');
    }
    login->account = account;
    url_split(arena_copy(&login->texts, str_of(secrets->login)), &login->url);
    login->user = arena_copy(&login->texts, user).ptr;
    login->password = arena_copy(&login->texts, password).ptr;
    size_t count = login->fields.count = secrets->login_fields ? secrets->login_fields->count : 0;
    login->fields.items = arena_alloc(&login->texts, (count + 1) * sizeof(char *));
    for (size_t i = 0; i < count; i++)
        login->fields.items[i] = arena_copy(&login->texts, str_of(secrets->login_fields->items[i])).ptr;
    return login;
}

static bool admit_others(struct job *other)
{
    struct account *account =
        spider_txn(other->spider)->totals.has_credentials ? login_job_account(other) : NULL;
    if (!account || account->state == ACCOUNT_IN)
        return true;
    if (account->state == ACCOUNT_LOGGING_IN) {
        origin_wait(other->origin, ORIGIN_BUSY, &account->waiters, 0);
        return false;
    }
    struct secrets secrets = secrets_for(other);
    struct login *login = new_login(account, &secrets);
    if (!*login->password)
        give_up(login, "there is no password", "give --user and --password with --login");
    if (++account->barren_logins > MOST_BARREN_LOGINS)
        give_up(login, "each new session is lost before it brings a page", by_hand);
    account->state = ACCOUNT_LOGGING_IN;
    start_step(other->origin, login, &login->url);
    return false;
}

static void succeed(struct login *login)
{
    log_event("logged in at %.*s", STR_ARG(login->url.text));
    login->account->state = ACCOUNT_IN;
    login->account->logged_in_at = clock_now();
    origin_wake_all(&login->account->waiters);
    buf_free(&login->body);
    arena_free(&login->texts);
    free(login);
}

/* The password goes only to the origin that the user named, or to the same host over https. */
static bool may_get_password(const struct login *login, const struct url *url)
{
    return url_same_origin(&login->url, url) ||
           (url_is_https(url) && str_equal(url_host(&login->url), url_host(url)));
}

static void post(const struct job *job, const struct url *url)
{
    struct error cause;
    error_format(&cause, "its form would send the password to %.*s", STR_ARG(str_head(url_origin(url), 200)));
    if (!may_get_password(job->data, url) || (url_is_https(&job->url) && !url_is_https(url)))
        give_up(job->data, cause.text, "if you trust that site, give its own login page as --login");
    continue_at(job, url)->method = "POST";
}

static void fill(struct login *login, struct form *form)
{
    if (form->user != FORM_NO_FIELD && *login->user)
        form->fields[form->user].value = str_of(login->user);
    form->fields[form->password].value = str_of(login->password);
    for (size_t i = 0; i < login->fields.count; i++) {
        struct str value = str_of(login->fields.items[i]), name = str_cut(&value, '=');
        form_set(form, name, value);
    }
    login->type = arena_copy(&login->texts, str_of(form_encode(form, &login->body)));
}

static void submit(const struct job *job, struct form *form)
{
    struct login *login = job->data;
    struct buf base_text = {0}, resolved = {0}, bare = {0};
    struct url base = job->url, action = job->url;
    if (!form->is_post)
        give_up(login, "its form is not sent by POST, so it likely needs a script", by_hand);
    if (form->action.len && form->base.len && url_resolve(&base_text, &job->url, form->base, NULL, &base))
        base = job->url;
    if (form->action.len && url_resolve(&resolved, &base, form->action, form->charset, &action))
        give_up(login, "its form names no http or https URL", by_hand);
    url_without_userinfo(&bare, &action, &action);
    fill(login, form);
    url_split(arena_copy(&login->texts, job->url.text), &login->form_page);
    login->is_sent = true;
    post(job, &action);
    buf_free(&base_text);
    buf_free(&resolved);
    buf_free(&bare);
}

static _Noreturn void give_up_on_status(const struct login *login, int status, const char *remedy)
{
    struct error cause;
    error_format(&cause, "it answers %d", status);
    give_up(login, cause.text, remedy);
}

/* With the cookies of an earlier run, a site may show no form: we are still logged in. */
static void take_login_page(const struct job *job, const struct outcome *outcome)
{
    struct login *login = job->data;
    struct session_page page = {0};
    struct form form;
    session_page_open(&page, job, outcome);
    struct session_signs signs = session_signs_read(job, outcome, false);
    bool was_sent_on = !str_equal(url_path(&job->url), url_path(&login->url)) && !signs.suspicion &&
                       origin_cached(job->owner)->cookies->jar.count &&
                       (login->account->logged_in_at || spider_txn(job->spider)->totals.run > 1);
    if (form_find_login(&form, &page.document))
        submit(job, &form);
    else if (signs.shows_session || was_sent_on)
        succeed(login);
    else if (outcome->status >= 400)
        give_up_on_status(login, outcome->status, "check the URL of --login");
    else
        give_up(login, "that page has no form with one password box",
                "check the URL of --login, or if a script makes the form use --cookies");
    form_free(&form);
    session_page_free(&page);
}

/* The page that a good login leads to may well be a 404, but not another login form. */
static void take_result(const struct job *job, const struct outcome *outcome)
{
    static const char check[] = "check --user, --password and any --login-field";
    struct login *login = job->data;
    struct session_signs signs = session_signs_read(job, outcome, false);
    bool is_refused = outcome->status == 401 || (job->method && outcome->status >= 400);
    if (signs.shows_session && !is_refused) {
        succeed(login);
        return;
    }
    if (signs.has_form)
        give_up(login, "the site shows its login form again", check);
    else if (is_refused)
        give_up_on_status(login, outcome->status,
                          outcome->status < 500 ? check : "run the same command later");
    else if (signs.is_page && origin_options(job->owner)->signed_in.count)
        give_up(login, "the page after it does not match --signed-in", check);
    else if (!login->made_progress)
        give_up(login, "the site started no session", check);
    else
        succeed(login);
}

static void on_response(struct job *job, struct outcome *outcome)
{
    struct login *login = job->data;
    struct buf text = {0};
    struct url target;
    bool redirects = session_signs_redirect(job, outcome, &text, &target);
    bool sets_cookie = headers_get(buf_str(&outcome->response->head), STR("Set-Cookie")).len;
    login->made_progress |= login->is_sent && (redirects || sets_cookie);
    if (redirects && job->method && (outcome->status == 307 || outcome->status == 308))
        post(job, &target);
    else if (redirects && action_in_url(&target) != ACTION_LOGOUT)
        continue_at(job, &target);
    else
        (login->is_sent ? take_result : take_login_page)(job, outcome);
    buf_free(&text);
}

static void prepare(const struct job *job, struct request *request)
{
    const struct login *login = job->data;
    request_add_header(request, STR("Accept"), STR(REQUEST_ACCEPT_HTML));
    request->fetch.max_size = SESSION_LARGEST_PAGE;
    request->fetch.in_memory = true;
    if (!job->method)
        return;
    /* Defences against forged requests look at these two. */
    request_add_header(request, STR("Origin"), url_origin(&login->form_page));
    request_add_header(request, STR("Referer"), login->form_page.text);
    request_add_header(request, STR("Content-Type"), login->type);
    request->fetch.body = buf_str(&login->body);
}

static int64_t retry_wait(const struct job *job, const struct outcome *outcome)
{
    return outcome_retry_wait(job, outcome, origin_options(job->owner)->retries);
}

static void on_failure(struct job *job, const struct outcome *outcome, enum reason reason, const char *detail)
{
    (void)outcome;
    give_up(job->data, *detail ? detail : reason_meaning(reason), "mend that, and run the same command");
}

const struct job_kind login_job = {.admit_others = admit_others,
                                   .prepare = prepare,
                                   .retry_wait = retry_wait,
                                   .on_response = on_response,
                                   .on_failure = on_failure};
