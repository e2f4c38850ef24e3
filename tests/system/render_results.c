/* Which pages are rendered, and what each command and export makes of a rendering. */
#include "tests/support/namespace.h"
#include "tests/support/scripted.h"
#include "tests/support/wabac.h"

static bool is_rendered(json_t *rows, const char *url)
{
    return json_is_true(json_object_get(rows_find(rows, "url", url), "rendered"));
}

TEST(auto_renders_stored_pages_that_gain_by_it)
{
    namespace_enter_network();
    struct buf front = {0};
    for (int i = 0; i < 5; i++)
        buf_printf(&front, "<a href=news/%d></a><a href=shop/%d></a>", i, i);
    struct site *site =
        SITE({"/", .body = scratch_printf("%s<a href=app></a>", scratch_take(&front).ptr)},
             {"/news/*", .body = PROSE APP("add('Share')")},
             {"/shop/*", .body = PROSE APP("location.pathname < '/shop/0' || add(link('cart'))")},
             {"/app", .body = APP("add('Built.')")});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    CRAWL_TO_END(crawl, EXIT_DONE, "--render=auto", "--renderers=2");
    ck_assert_int_eq(site_repeats(site), 0);
    ck_assert_int_eq(site_hits(site, "/cart"), 1);
    ASSERT_CONTAINS(crawl->run->err, "rendered 6\n");
    ASSERT_LACKS(crawl->run->err, "built by scripts");

    json_t *rows = ROWS(crawl, "export", "--format=jsonl");
    for (int i = 0; i < 5; i++) {
        ck_assert(is_rendered(rows, site_url(site, scratch_printf("/shop/%d", i))));
        ck_assert(!is_rendered(rows, site_url(site, scratch_printf("/news/%d", i))));
        ASSERT_CONTAINS(scripted_why(crawl, site_url(site, scratch_printf("/news/%d", i))), "sample");
    }
    ASSERT_CONTAINS(scripted_why(crawl, site_url(site, "/app")),
                    "yes, since it has a script and under 30 words");
    ASSERT_STR(scripted_why(crawl, site_url(site, "/")), "no, since it has no script");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", "--rendered", site_url(site, "/app"))->out,
                    "<p>Built.</p>");
    COMMAND(crawl, EXIT_DONE, "check");
}

#define ROUTER                                                                        \
    APP("(onhashchange = () => get('/views/' + location.hash.slice(2)).then(view => " \
        "document.querySelector('main').innerHTML = view))()")
#define HOME                                                                                 \
    "<h1 id=made>Home</h1><a href=#/a>a</a> <a href=#/b?id=x>b</a> <a href=#made>up</a> <a " \
    "href=#lost>lost</a> <a href=#/a#here>.</a> <a href=#/a#gone>.</a>"

TEST(a_recrawl_renders_again_and_tells_what_has_changed)
{
    namespace_enter_network();
    struct site *site = SITE({"/", .headers = "ETag: \"1\"\r\n", .body = ROUTER}, {"/views/", .body = HOME},
                             {"/views/a", .body = "<p>Old price. <a href=#here id=here>.</a>"},
                             {"/views/b", .body = "<p>Same. <script>1</script><img src=/lost.png>"});
    struct test_crawl *crawl = CRAWL("--render=auto", "--renderers=1", site_url(site, "/"));
    const char *a = site_url(site, "/#/a");
    ck_assert_uint_eq(json_array_size(ROWS(crawl, "export", "--format=jsonl")), 3);
    ASSERT_CONTAINS(crawl_cat(crawl, a), "onhashchange");
    json_t *broken = crawl_parse_rows(COMMAND(crawl, EXIT_FAULTS, "links", "--broken", "--json")->out);
    ck_assert_uint_eq(json_array_size(broken), 3);
    ck_assert_ptr_nonnull(rows_find(broken, "url", site_url(site, "/#/a#gone")));
    ck_assert(rows_find(broken, "url", site_url(site, "/#lost")) &&
              rows_find(broken, "from", site_url(site, "/#/b")));

    site_set_routes(site, ROUTES({"/", .status = 304}, {"/views/", .body = HOME},
                                 {"/views/a", .body = "<p>New price."},
                                 {"/views/b", .body = "<p>Same. <script>1</script><img src=/lost.png>"}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_STR(site_paths(site),
               "/ / /lost.png /lost.png /views/ /views/ /views/a /views/a /views/b /views/b");
    json_t *changes = ROWS(crawl, "changes", "--content", "--diff", "--json");
    ck_assert_uint_eq(json_array_size(changes), 1);
    ASSERT_CONTAINS(field_text(rows_find(changes, "url", a), "diff"), "+New price.");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", "--rendered", "--pass=1", a)->out, "Old price.");
    COMMAND(crawl, EXIT_DONE, "check");

    COMMAND(crawl, EXIT_DONE, "prune", "--keep=1");
    ASSERT_STR(scripted_text(crawl, a), "New price.\n");
    ASSERT_CONTAINS(scripted_text(crawl, site_url(site, "/")), "Home");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(why_and_the_summary_name_a_request_that_got_an_error)
{
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = APP("get('/x', {method: 'PUT'}).catch(() => import('/chunk' + '.js'))")});
    struct test_crawl *crawl = RENDER(site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "rendered 1 (1 in part");
    ASSERT_CONTAINS(scripted_why(crawl, site_url(site, "/")),
                    scratch_printf("2 failed, such as GET %s: it answered 404", site_url(site, "/chunk.js")));
}

#define DATA_PAGE APP("get('/dead' + 'tracker'); get('/da' + 'ta').then(add)")

/* Recrawls with these answers, and returns what `changes` says of the page. */
static struct str change_after(struct test_crawl *crawl, struct site *site, const char *page, int status,
                               const char *data)
{
    site_set_routes(site, ROUTES({"/", .body = page}, {"/deadtracker", .status = 500},
                                 {"/data", .status = status, .type = "text/plain", .body = data}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    json_t *row = rows_find(ROWS(crawl, "changes", "--all", "--json"), "url", site_url(site, "/"));
    return row ? field_text(row, "change") : STR("");
}

TEST(an_outage_of_its_data_does_not_replace_a_pages_text)
{
    namespace_enter_network();
    struct site *site = SITE({"/", .body = DATA_PAGE}, {"/deadtracker", .status = 500},
                             {"/data", .type = "text/plain", .body = "The old price."});
    const char *url = site_url(site, "/");
    struct test_crawl *crawl = RENDER("--retries=0", url);
    ASSERT_STR(change_after(crawl, site, DATA_PAGE, 503, "Out of order."), "unknown");
    ASSERT_CONTAINS(scripted_why(crawl, url), "the earlier rendering stays");
    COMMAND(crawl, EXIT_DONE, "prune", "--keep=1");
    ASSERT_STR(scripted_text(crawl, url), "The old price.\n");
    ASSERT_STR(change_after(crawl, site, DATA_PAGE, 200, "The old price."), "");
    ASSERT_STR(change_after(crawl, site, DATA_PAGE, 200, "The new price."), "changed");

    for (int pass = 0; pass < 3; pass++)
        ASSERT_STR(change_after(crawl, site, "<!-- redeployed -->" DATA_PAGE, 500, "Out of order."),
                   "unknown");
    ASSERT_STR(scripted_text(crawl, url), "The new price.\n");
    ASSERT_STR(change_after(crawl, site, DATA_PAGE, 500, "Out of order."), "changed");
    ASSERT_STR(scripted_text(crawl, url), "Out of order.\n");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(get_renders_one_page_and_a_seed_may_be_a_route)
{
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = ROUTER}, {"/views/", .body = HOME}, {"/views/a", .body = "<p>View A.<img src=i>"},
             {"/old", .body = APP("location.replace('/ne' + 'w')")}, {"/new", .body = APP("add('New.')")});
    ASSERT_CONTAINS(COMMAND(crawl_new(), EXIT_DONE, "get", "--rendered", site_url(site, "/#/a"))->out,
                    "<p>View A.");
    ASSERT_STR(COMMAND(crawl_new(), EXIT_DONE, "get", "--text", "--render=auto", site_url(site, "/old"))->out,
               "New.\n");
    ASSERT_STR(site_paths(site), "/ /new /old /views/ /views/a");
}

static void answer_query(struct exchange *exchange, const struct visit *visit)
{
    bool is_first = str_find(visit->body, STR("first")) != STR_NONE;
    exchange_reply(exchange,
                   (struct site_route){.type = "application/json", .body = is_first ? "One." : "Two."});
}

TEST(the_archive_replays_and_the_copy_shows_it_from_disk)
{
    struct browser *browser = browser_start();
    struct site *site = SITE(
        {"/", .body = "<script type=module src=/app.js></script>" ROUTER}, {"/views/", .body = HOME},
        {"/views/a", .body = "<p>View A."}, {"/graphql", .answer = answer_query},
        {"/app.js",
         .body = "for (const id of ['first', 'second']) document.body.append(await get('/graphql', {method: "
                 "'POST',"
                 "headers: {'Content-Type': 'application/json'},"
                 "body: JSON.stringify({query: 'query ($id: ID) { item(id: $id) }', variables: {id}})}))"});
    struct test_crawl *crawl = RENDER(site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "export", "--out=site.wacz");
    COMMAND(crawl, EXIT_DONE, "export", "--format=mirror", "--out=copy");
    site_stop(site);

    browser_open(browser, scratch_printf("file://%s", scratch_path("copy/index.html")));
    browser_click(browser, "a");
    WAIT_UNTIL(browser_shows(browser, "h1", "Home") && browser_shows(browser, "body", "One.Two."));
    browser_click(browser, "main a");
    WAIT_UNTIL(browser_shows(browser, "main", "View A."));
    ASSERT_STR(browser_errors(browser), "");

    json_t *pages = wabac_load(browser, scratch_path("site.wacz"));
    ASSERT_CONTAINS(field_text(rows_find(pages, "url", site_url(site, "/#/a")), "text"), "View A.");
    ck_assert(!rows_find(pages, "url", site_url(site, "/views/a")));
    wabac_show(browser, site_url(site, "/#/a"));
    WAIT_UNTIL(browser_shows(browser, "main", "View A.") && browser_shows(browser, "body", "One.Two."));
}

TEST(forget_takes_renderings_and_routes_with_their_page)
{
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = ROUTER}, {"/views/", .body = HOME}, {"/views/*", .body = "A view."});
    const char *home = site_url(site, "/");
    struct test_crawl *crawl = CRAWL("--render=always", home);
    COMMAND(crawl, EXIT_DONE, "recrawl");
    COMMAND(crawl, EXIT_DONE, "prune", "--keep=1");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", "--rendered", home)->out, "Home</h1>");

    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "forget", home)->out, "/#/a\n");
    ASSERT_CONTAINS(RUN(0, "mdb_stat", "-s", "derived", crawl->dir)->out, "Entries: 0\n");
    COMMAND(crawl, EXIT_DONE, "check");
}
