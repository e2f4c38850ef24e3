#include <pthread.h>
#include <stdio.h>

#include "tests/support/crawl.h"
#include "tests/support/test.h"

enum { PAGES = 12 };

/* How the application answers a request that has no session. */
enum refusal { REDIRECTS, SHOWS_FORM, ANSWERS_401, REDIRECTS_IN_GERMAN, SHOWS_TEASER, REFUSALS };

/* A members' site: / links to /p/0 ... /p/11, and to /closed/0 ... which no account may see. */
struct app {
    enum refusal refusal;
    int ends_after;        /* the session is dropped after so many pages, once; 0 for never */
    int closed;            /* pages that are always refused */
    bool has_logout_link;  /* on each page */
    bool has_killer;       /* a link with an innocent name that ends the session */
    bool is_one_script;    /* the pages are /?p=0 ..., and the login URL is / */
    bool sends_home;       /* refusals redirect to /, which has the form and is the login URL */
    const char *action;    /* of the form */
    int after_post_status; /* 302 if 0 */

    pthread_mutex_t mutex;
    int session, last_session, served, posts;
    struct site *site;
};

#define PASSWORD "s3cret&more"
#define PAGE_TEXT "members only"

static struct site_route form(const struct app *app)
{
    return (struct site_route){
        .headers = "Set-Cookie: csrf=1; Path=/\r\n",
        .body = scratch_printf("<form method=post action='%s'><input type=hidden name=token value=t0k>"
                               "<input name=name><input type=password name=pass></form>",
                               app->action ? app->action : "/login")};
}

static struct site_route take_post(struct app *app, const struct visit *visit)
{
    app->posts++;
    if (!str_starts(visit->body, STR("token=t0k&name=ada&pass=s3cret%26more")) ||
        str_find(visit_header(visit, "Cookie"), STR("csrf=1")) == STR_NONE)
        return form(app);
    app->session = ++app->last_session;
    return (struct site_route){.status = app->after_post_status,
                               .location = app->after_post_status ? "{2}/elsewhere" : "/",
                               .headers = scratch_printf("Set-Cookie: id=%d.; Path=/\r\n", app->session)};
}

static struct site_route refuse(const struct app *app, const char *path)
{
    const struct site_route refusals[] = {
        [REDIRECTS] = {.location = "/login"},
        [SHOWS_FORM] = form(app),
        [ANSWERS_401] = {.status = 401, .body = "no"},
        [REDIRECTS_IN_GERMAN] = {.location = scratch_printf("/anmelden?weiter=%s", path)},
        [SHOWS_TEASER] = {.body = "<p>Join us to read on."},
    };
    if (app->sends_home)
        return strcmp(path, "/") == 0 ? form(app) : (struct site_route){.location = "/"};
    return refusals[app->refusal];
}

static struct site_route page(struct app *app, const char *path)
{
    struct buf html = {0};
    buf_printf(&html, "<p>" PAGE_TEXT "%s", app->has_logout_link ? "<a href=/logout>Bye</a>" : "");
    for (int i = 0; !strcmp(path, "/") && i < PAGES; i++) {
        buf_printf(&html, "<a href='/%s%d'>x</a>", app->is_one_script ? "?p=" : "p/", i);
        if (i < app->closed)
            buf_printf(&html, "<a href=/closed/%d>x</a>", i);
        if (i == 2 && app->has_killer)
            buf_add(&html, STR("<a href=/farewell>x</a>"));
    }
    if (++app->served == app->ends_after)
        app->session = 0;
    return (struct site_route){.bytes = scratch_take(&html)};
}

static struct site_route reply_to(struct app *app, const struct visit *visit)
{
    if (str_starts(visit->head, STR("POST")))
        return take_post(app, visit);
    if (!strcmp(visit->path, "/login") || str_starts(str_of(visit->path), STR("/anmelden")))
        return form(app);
    if (!strcmp(visit->path, "/farewell"))
        app->session = 0;
    bool has_session =
        str_find(visit_header(visit, "Cookie"), str_of(scratch_printf("id=%d.", app->session))) != STR_NONE;
    return has_session && !str_starts(str_of(visit->path), STR("/closed/")) ? page(app, visit->path)
                                                                            : refuse(app, visit->path);
}

static void answer(struct exchange *exchange, const struct visit *visit)
{
    struct app *app = exchange_context(exchange);
    pthread_mutex_lock(&app->mutex);
    struct site_route reply = reply_to(app, visit);
    pthread_mutex_unlock(&app->mutex);
    exchange_reply(exchange, reply);
}

static struct app *start(struct app plan)
{
    struct app *app = scratch_alloc(sizeof *app);
    *app = plan;
    pthread_mutex_init(&app->mutex, NULL);
    app->site =
        site_start((struct site_plan){ROUTES({"/robots.txt", .status = 404}, {"/sitemap.xml", .status = 404},
                                             {"/*", .answer = answer, .context = app}),
                                      .hosts = 2});
    return app;
}

static const char *signed_in(const struct app *app)
{
    return app->refusal == SHOWS_TEASER ? "--signed-in=" PAGE_TEXT : "--signed-in=";
}

static struct test_crawl *start_with_login(const struct app *app, const char *password)
{
    const char *login = site_url(app->site, app->is_one_script || app->sends_home ? "/" : "/login");
    return CRAWL_START(crawl_new(), scratch_printf("--login=%s", login), "--user=ada",
                       scratch_printf("--password=%s", password), signed_in(app), site_url(app->site, "/"));
}

/* As a person would get them: by logging in with a browser. */
static const char *fresh_cookies(struct app *app)
{
    pthread_mutex_lock(&app->mutex);
    int session = app->session = ++app->last_session;
    pthread_mutex_unlock(&app->mutex);
    const char *line = scratch_printf("127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t%d.\n", session);
    return scratch_printf("--cookies=%s", scratch_write("cookies.txt", str_of(line)));
}

static void assert_all_pages(struct test_crawl *crawl, const struct app *app)
{
    json_t *rows = ROWS(crawl, "export", "--format=jsonl");
    size_t good = 0, index;
    json_t *row;
    json_array_foreach(rows, index, row)
        good += str_find(field_text(row, "text"), STR(PAGE_TEXT)) != STR_NONE;
    ck_assert_uint_eq(good, PAGES + 1);
    ck_assert_int_eq(site_hits(app->site, "/logout"), 0);
}

TEST(logs_in_and_keeps_the_password_to_itself)
{
    struct app *app = start((struct app){.has_logout_link = true});
    struct test_crawl *crawl = crawl_wait(start_with_login(app, PASSWORD), EXIT_DONE);
    assert_all_pages(crawl, app);
    ck_assert_int_eq(app->posts, 1);
    ASSERT_STR(visit_header(site_visit(app->site, "/login", 1), "Referer"), site_url(app->site, "/login"));
    ASSERT_STR(visit_header(site_visit(app->site, "/p/1", 0), "Authorization"), "");
    COMMAND(crawl, EXIT_DONE, "export", "--out", scratch_path("out.warc"));
    ASSERT_LACKS(scratch_read(scratch_path("out.warc")), "s3cret");
    ASSERT_LACKS(scratch_read(scratch_printf("%s/crawl.log", crawl->dir)), "s3cret");
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "options")->out, "s3cret");
}

TEST(sends_the_users_other_fields)
{
    struct app *app = start((struct app){0});
    CRAWL(scratch_printf("--login=%s", site_url(app->site, "/login")),
          scratch_printf("--user=ada:%s", PASSWORD), "--login-field=user[realm]=a b",
          site_url(app->site, "/"));
    ASSERT_CONTAINS(site_visit(app->site, "/login", 1)->body, "&user%5Brealm%5D=a+b");
}

TEST(a_wrong_password_is_tried_once)
{
    struct app *app = start((struct app){0});
    struct test_crawl *crawl = crawl_wait(start_with_login(app, "wrong"), EXIT_TROUBLE);
    ASSERT_CONTAINS(crawl->run->err, "shows its login form again");
    ck_assert_int_eq(app->posts, 1);
    ck_assert_int_eq(site_hits(app->site, "/"), 0);
    assert_all_pages(CRAWL_TO_END(crawl, EXIT_DONE, "--password=" PASSWORD), app);
}

TEST_ROWS(the_password_goes_to_no_other_origin, 2)
{
    struct app *app =
        start(_i ? (struct app){.action = "{2}/elsewhere"} : (struct app){.after_post_status = 307});
    ASSERT_CONTAINS(crawl_wait(start_with_login(app, PASSWORD), EXIT_TROUBLE)->run->err,
                    "would send the password");
    ck_assert_int_eq(site_hits(app->site, "/elsewhere"), 0);
}

TEST(a_page_without_a_form_is_named)
{
    struct site *site = SITE({"/*", .body = "<div id=app></div>"});
    struct test_crawl *crawl = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--login", site_url(site, "/login"),
                                            "--user=ada:x", site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "has no form");
}

TEST_ROWS(logs_in_again_when_the_session_ends, REFUSALS)
{
    struct app *app = start((struct app){(enum refusal)_i, .ends_after = 6});
    struct test_crawl *crawl = crawl_wait(start_with_login(app, PASSWORD), EXIT_DONE);
    assert_all_pages(crawl, app);
    ck_assert_int_eq(app->posts, 2);
    ck_assert_uint_eq(json_array_size(ROWS(crawl, "ls", "--json", "--status=3xx,401")), 0);
}

TEST(notices_a_lost_session_where_every_page_has_the_path_of_the_login)
{
    struct app *app = start((struct app){SHOWS_FORM, .ends_after = 6, .is_one_script = true});
    assert_all_pages(crawl_wait(start_with_login(app, PASSWORD), EXIT_DONE), app);
    ck_assert_int_eq(app->posts, 2);
}

TEST(tells_a_lost_session_from_a_moved_page_where_the_form_is_on_the_home_page)
{
    struct app *app =
        start((struct app){.ends_after = 6, .closed = 1, .has_logout_link = true, .sends_home = true});
    struct test_crawl *crawl = crawl_wait(start_with_login(app, PASSWORD), EXIT_DONE);
    assert_all_pages(crawl, app);
    ck_assert_int_eq(app->posts, 2);
    json_t *redirects = ROWS(crawl, "ls", "--json", "--status=3xx");
    ck_assert_uint_eq(json_array_size(redirects), 1);
    ck_assert_ptr_nonnull(rows_find(redirects, "url", site_url(app->site, "/closed/0")));
}

TEST_ROWS(stops_until_it_has_fresh_cookies, REFUSALS)
{
    struct app *app = start((struct app){(enum refusal)_i, .ends_after = 6});
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, fresh_cookies(app), signed_in(app), site_url(app->site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "fresh --cookies");
    assert_all_pages(CRAWL_TO_END(crawl, EXIT_DONE, fresh_cookies(app)), app);

    app->session = 0;
    COMMAND(crawl, EXIT_TROUBLE, "recrawl");
    assert_all_pages(crawl, app);
}

TEST(cookies_that_were_never_good_fail_the_seed)
{
    struct app *app = start((struct app){0});
    const char *cookies = fresh_cookies(app);
    app->session = 0;
    struct test_crawl *crawl = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, cookies, site_url(app->site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "fresh --cookies");
    assert_all_pages(CRAWL_TO_END(crawl, EXIT_DONE, fresh_cookies(app)), app);
}

/* Bit 0: by login, or else by cookies. Bit 1: the pages show the session. */
TEST_ROWS(closed_pages_stop_nothing, 4)
{
    struct app *app = start((struct app){.closed = PAGES, .has_logout_link = _i & 2});
    struct test_crawl *crawl = _i & 1
                                   ? start_with_login(app, PASSWORD)
                                   : CRAWL_START(crawl_new(), fresh_cookies(app), site_url(app->site, "/"));
    assert_all_pages(crawl_wait(crawl, EXIT_DONE), app);
    ck_assert_int_eq(app->posts, _i & 1);
    ASSERT_STR(crawl_outcome(crawl, site_url(app->site, "/closed/3")), "failed login");
    ASSERT_CONTAINS(crawl->run->err, "12 login");
}

TEST(a_page_that_ends_the_session_costs_only_itself)
{
    struct app *app = start((struct app){.has_killer = true});
    struct test_crawl *crawl = crawl_wait(start_with_login(app, PASSWORD), EXIT_DONE);
    assert_all_pages(crawl, app);
    ASSERT_STR(crawl_outcome(crawl, site_url(app->site, "/farewell")), "failed login");
    ck_assert_int_le(app->posts, 4);
}

TEST(a_new_spider_logs_in_anew)
{
    struct app *app = start((struct app){0});
    site_hold_after(app->site, 8);
    struct test_crawl *crawl = start_with_login(app, PASSWORD);
    WAIT_UNTIL(site_held(app->site) > 0);
    kill(crawl_worker(crawl, "spider"), SIGKILL);
    site_release(app->site);
    assert_all_pages(crawl_wait(crawl, EXIT_DONE), app);
}
