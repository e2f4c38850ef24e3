/* Nodes that share a crawl through a real NATS server, when nothing breaks. */
#include "tests/support/cluster.h"
#include "store/store.h"
#include "tests/support/browser.h"

static struct cluster *new_cluster(int count)
{
    return cluster_new(cluster_start_server(cluster_new_server("")), count);
}

static struct site *new_web(int pages)
{
    return site_start((struct site_plan){.pages = pages, .hosts = CLUSTER_HOSTS});
}

static struct site *empty_web(void)
{
    return site_start((struct site_plan){ROUTES({"/*", .body = "plain"}), .hosts = CLUSTER_HOSTS});
}

static const char *url_on(struct site *site, const struct cluster *cluster, int number, const char *path)
{
    return site_url(site, scratch_printf("%s%s", cluster_host_of(cluster, number), path));
}

static const char *link_to(const char *url)
{
    return scratch_printf("<a href=%s></a>", url);
}

static const json_t *node_row(struct test_crawl *crawl, int number)
{
    return json_array_get(json_object_get(crawl_status(crawl), "nodes"), (size_t)number - 1);
}

static bool sees(struct test_crawl *crawl, int number, const char *state)
{
    return str_equal(field_text(node_row(crawl, number), "state"), str_of(state));
}

TEST(three_nodes_wait_for_the_server_and_share_the_hosts)
{
    struct nats *nats = cluster_new_server("");
    struct site *site = new_web(200);
    struct cluster *cluster = CLUSTER_START(cluster_new(nats, 3), "--scope=any", site_url(site, "/"));
    WAIT_UNTIL(cluster_waits_on(cluster->node[2], "NATS is out of reach"));
    ck_assert_int_eq(site_connections(site), 0);
    cluster_start_server(nats);
    cluster_assert_whole(cluster, site, 0);
    ck_assert_int_eq(site_hits(site, "/robots.txt"), CLUSTER_HOSTS);

    int64_t fetched = 0;
    for (int number = 1; number <= 3; number++)
        fetched += field_int(node_row(cluster->node[1], number), "fetched");
    ck_assert_int_eq(fetched, 200 + CLUSTER_HOSTS + 1); /* with each robots.txt, and one sitemap.xml */
    ASSERT_CONTAINS(COMMAND(cluster->node[2], EXIT_DONE, "status")->out, "2   (here) finished");

    /* Again, all together and then one alone. */
    cluster_assert_whole(CLUSTER_START(cluster), site, 0);
    CRAWL_TO_END(cluster->node[3], EXIT_DONE);
}

TEST(every_node_makes_a_new_pass_over_its_own_share)
{
    struct site *site = new_web(40);
    struct cluster *cluster = CLUSTER_START(new_cluster(2), "--scope=any", site_url(site, "/"));
    cluster_assert_whole(cluster, site, 0);
    for (int number = 1; number <= 2; number++)
        cluster->node[number]->run = CRAWL_SPAWN(cluster->node[number], "ringcrawl", "recrawl");
    cluster_assert_whole(cluster, site, 40);
    ck_assert_int_eq(site_repeats(site), 40);
}

TEST(a_node_learns_the_junk_of_its_site_and_can_fetch_it_later)
{
    enum { COPIES = 60 };
    struct buf home = {0};
    for (int i = 0; i < COPIES; i++)
        buf_printf(&home, "<a href='w?id=%d'></a>", i);
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", .bytes = scratch_take(&home)},
               {"/w*", .body = "<p>Every one of these pages has the very same eleven words."}),
        .hosts = CLUSTER_HOSTS});
    struct cluster *cluster = new_cluster(2);
    cluster_wait(CLUSTER_START(cluster, url_on(site, cluster, 2, "/")), EXIT_DONE);
    ck_assert_int_lt(site_hits(site, "/w*"), COPIES);
    ck_assert_uint_eq(rows_count(ROWS(cluster->node[2], "shapes", "--json"), "verdict", "junk"), 1);
    cluster_wait(CLUSTER_START(cluster, "--junk=fetch"), EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/w*"), COPIES);
}

TEST(a_seed_opens_its_range_for_every_node)
{
    struct cluster *cluster = new_cluster(2);
    struct site *site = empty_web();
    const char *open = url_on(site, cluster, 2, "/open"), *seed = url_on(site, cluster, 1, "/seed");
    site_set_routes(site, ROUTES({"/seed", .body = link_to(open)}));
    NODE_START(cluster, 1, "--scope=any", seed);
    NODE_START(cluster, 2, "--scope=any"); /* it hears of the seed through NATS */
    cluster_wait(cluster, EXIT_DONE);
    ASSERT_STR(crawl_outcome(cluster->node[2], open), "fetched 404");
}

TEST(another_nodes_seed_does_not_make_the_spider_wait_for_the_write_lock)
{
    struct cluster *cluster = new_cluster(2);
    struct site *site = empty_web();
    struct test_crawl *node = NODE_START(cluster, 1, "--scope=any", "--robots=ignore");
    WAIT_UNTIL(cluster_waits_on(node, "node 2 has not joined"));
    COMMAND(node, EXIT_DONE, "pause");
    COMMAND(node, EXIT_DONE, "add", url_on(site, cluster, 1, "/ours"), url_on(site, cluster, 2, "/theirs"));

    struct error error;
    struct store *store = store_open(node->dir, STORE_WRITE, &error);
    struct txn txn;
    store_write(store, &txn);
    CRAWL_SPAWN(node, "ringcrawl", "resume");
    WAIT_UNTIL(site_hits(site, "/ours"));
    store_end(&txn);
    store_close(store);
}

static size_t count_in(struct str text, const char *part)
{
    size_t count = 0;
    for (size_t at; (at = str_find(text, str_of(part))) != STR_NONE; text = str_skip(text, at + 1))
        count++;
    return count;
}

TEST(exports_join)
{
    struct site *site = new_web(60);
    struct cluster *cluster =
        cluster_wait(CLUSTER_START(new_cluster(2), "--scope=any", site_url(site, "/")), EXIT_DONE);
    struct buf corpus = {0}, archive = {0};
    for (int number = 1; number <= 2; number++) {
        const char *path = scratch_path(scratch_printf("%d.warc.gz", number));
        buf_add(&corpus, COMMAND(cluster->node[number], EXIT_DONE, "export", "--format=jsonl")->out);
        COMMAND(cluster->node[number], EXIT_DONE, "export", "--format=warc", "--out", path);
        buf_add(&archive, scratch_read(path));
    }
    const json_t *rows = crawl_parse_rows(scratch_take(&corpus));
    struct str records = RUN(0, "gzip", "-dc", scratch_write("all.warc.gz", scratch_take(&archive)))->out;
    ck_assert_uint_eq(json_array_size(rows), 60);
    ck_assert_uint_eq(count_in(records, "WARC-Type: response\r\n"), 60 + CLUSTER_HOSTS + 1);
    for (int page = 0; page < 60; page++) {
        ck_assert_uint_eq(rows_count(rows, "url", site_page_url(site, page)), 1);
        ck_assert_uint_eq(count_in(records, site_page_body(site, page).ptr), 1);
    }
    for (struct str rest = records; rest.len;) {
        struct str line = str_cut(&rest, '\n');
        if (str_starts(line, STR("WARC-Record-ID:")))
            ck_assert_uint_eq(count_in(records, scratch_copy(line).ptr), 1);
    }
}

TEST(a_link_carries_its_depth_and_referrer_and_a_shorter_route_follows)
{
    struct cluster *cluster = new_cluster(2);
    struct site *site = empty_web();
    const char *far = url_on(site, cluster, 2, "/far"), *slow = url_on(site, cluster, 1, "/slow");
    site_set_routes(site, ROUTES({"/start", .body = "<a href=a></a><a href=slow></a>"},
                                 {"/a", .body = "<a href=b></a>"}, {"/b", .body = link_to(far)},
                                 {"/slow", .held = true, .body = link_to(far)},
                                 {"/far", .body = "<a href=beyond></a>"}, {"/beyond", .body = "end"}));
    CLUSTER_START(cluster, "--scope=any", "--max-depth=3", url_on(site, cluster, 1, "/start"));
    const char *beyond = url_on(site, cluster, 2, "/beyond");
    WAIT_UNTIL(site_hits(site, "/far") &&
               str_equal(crawl_outcome(cluster->node[2], beyond), STR("skipped depth")));
    ASSERT_STR(field_text(crawl_row(cluster->node[2], far), "via"), url_on(site, cluster, 1, "/b"));
    site_release(site);
    cluster_wait(cluster, EXIT_DONE);
    ck_assert_int_eq(field_int(crawl_row(cluster->node[2], far), "depth"), 2);
    ASSERT_STR(field_text(crawl_row(cluster->node[2], far), "via"), slow);
    ASSERT_STR(crawl_outcome(cluster->node[2], beyond), "fetched 200");
    ASSERT_STR(crawl_outcome(cluster->node[1], far), "unknown");
    ASSERT_CONTAINS(COMMAND(cluster->node[1], EXIT_DONE, "why", far)->out, "belongs to node 2");
    ck_assert_int_eq(site_repeats(site), 0);
}

/* Node 3 must know where the seed led, and must open loopback although the seed is not its own. */
TEST(a_seeds_redirect_widens_every_nodes_scope)
{
    struct cluster *cluster = new_cluster(3);
    struct site *site = empty_web();
    site_set_routes(
        site,
        ROUTES(
            {"/old", .location = url_on(site, cluster, 2, "/new/")},
            {"/new/", .body = scratch_printf("<iframe src=%s></iframe>", url_on(site, cluster, 3, "/frame"))},
            {"/frame", .body = scratch_printf("<embed src=%s>", url_on(site, cluster, 2, "/new/inner"))},
            {"/new/inner", .body = "<a href=deep></a><a href=../out></a>"},
            {"/side/", .body = link_to(url_on(site, cluster, 2, "/new/linked"))},
            {"/new/*", .body = "found"}));
    cluster_wait(CLUSTER_START(cluster, url_on(site, cluster, 1, "/old")), EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/new/deep"), 1);
    ck_assert_int_eq(site_hits(site, "/out"), 0);

    NODE_START(cluster, 3, url_on(site, cluster, 3, "/side/"));
    WAIT_UNTIL(cluster_waits_on(cluster->node[3], "has exited, and there are new links for it"));
    NODE_START(cluster, 1);
    NODE_START(cluster, 2);
    cluster_wait(cluster, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/new/linked"), 1);
}

TEST(a_cookie_gate_on_another_node_is_passed_in_every_pass)
{
    struct cluster *cluster = new_cluster(2);
    struct site *site = empty_web();
    const char *page = url_on(site, cluster, 1, "/page");
    for (int pass = 1; pass <= 2; pass++) {
        site_set_routes(site, ROUTES({"/page", .times = 1, .location = url_on(site, cluster, 2, "/gate")},
                                     {"/gate", .location = page, .headers = "Set-Cookie: a=1\r\n"},
                                     {"/page", .body = "inside"}));
        if (pass == 1)
            CLUSTER_START(cluster, "--scope=any", page);
        for (int node = 1; pass == 2 && node <= 2; node++) {
            cluster->node[node]->run = CRAWL_SPAWN(cluster->node[node], "ringcrawl", "recrawl");
            WAIT_UNTIL(site_hits(site, "/page") >= 3); /* before the gate is asked */
        }
        cluster_wait(cluster, EXIT_DONE);
        ASSERT_STR(crawl_outcome(cluster->node[1], page), "fetched 200");
        ck_assert_int_eq(site_hits(site, "/page"), 2 * pass);
    }
}

TEST(no_seed_could_be_fetched_is_judged_for_the_whole_cluster)
{
    struct cluster *cluster = new_cluster(2);
    struct site *dead = empty_web(), *live = empty_web();
    site_stop(dead);
    cluster_wait(CLUSTER_START(cluster, "--retries=0", url_on(dead, cluster, 1, "/")), EXIT_TROUBLE);
    ASSERT_CONTAINS(cluster->node[1]->run->err, "connect");
    ASSERT_CONTAINS(cluster->node[2]->run->err, "no seed could be fetched");

    NODE_START(cluster, 2, url_on(live, cluster, 2, "/"));
    WAIT_UNTIL(cluster_waits_on(cluster->node[2], "node 1"));
    NODE_START(cluster, 1);
    cluster_wait(cluster, EXIT_DONE);
}

static const struct {
    const char *option, *reason;
} conflicts[] = {
    {"--node=2/3", "has 2 nodes, not 3"},
    {"--scope=host", "has --scope any, not host"},
    {"--node=1/2", "node 1 of this crawl is running in another directory"},
    {"--cluster-replicas=3", "--cluster-replicas 1"},
};

TEST_ROWS(refuses_a_conflicting_node_which_may_then_try_again, COUNT_OF(conflicts))
{
    struct cluster *cluster = new_cluster(2);
    struct site *site = new_web(30);
    NODE_START(cluster, 1, "--scope=any", site_url(site, "/"));
    WAIT_UNTIL(cluster_waits_on(cluster->node[1], "node 2 has not joined yet"));
    struct test_crawl *refused =
        NODE_START(cluster, 2, "--scope=any", conflicts[_i].option, site_url(site, "/"));
    ASSERT_CONTAINS(crawl_wait(refused, EXIT_TROUBLE)->run->err, conflicts[_i].reason);
    NODE_START(cluster, 2, "--scope=any", "--cluster-replicas=1");
    cluster_assert_whole(cluster, site, 0);

    ASSERT_CONTAINS(CRAWL_TO_END(refused, EXIT_USAGE, "--node=1/2")->run->err, "is node 2/2");
    ASSERT_CONTAINS(COMMAND(refused, EXIT_USAGE, "set", "scope=host")->err, "scope is fixed");
}

TEST(one_node_steers_them_all)
{
    struct cluster *cluster = CLUSTER_START(new_cluster(2), "--keep-running");
    struct test_crawl *here = cluster->node[1], *there = cluster->node[2];
    struct site *site = empty_web();
    WAIT_UNTIL(sees(here, 2, "running"));
    COMMAND(here, EXIT_DONE, "pause", "--all-nodes");
    ck_assert(crawl_is(here, "paused") && crawl_is(there, "paused"));
    WAIT_UNTIL(sees(here, 2, "paused"));

    const char *first = url_on(site, cluster, 2, "/first"), *second = url_on(site, cluster, 2, "/second");
    COMMAND(here, EXIT_DONE, "add", first);
    WAIT_UNTIL(str_equal(crawl_outcome(there, first), STR("queued")));
    COMMAND(here, EXIT_DONE, "resume", "--all-nodes");
    WAIT_UNTIL(str_equal(crawl_outcome(there, first), STR("fetched 200")));

    COMMAND(there, EXIT_DONE, "stop", "--all-nodes");
    cluster_wait(cluster, EXIT_DONE);
    COMMAND(here, EXIT_DONE, "add", "--all-nodes", second);
    CRAWL_START(there); /* the old order to stop does not hold for a new run */
    WAIT_UNTIL(site_hits(site, "/second"));
    ck_assert(crawl_is(there, "running"));
}

TEST(the_dashboard_shows_every_node)
{
    struct browser *browser = browser_start();
    struct cluster *cluster = new_cluster(2);
    struct test_crawl *node = NODE_START(cluster, 1);
    WAIT_UNTIL(cluster_waits_on(node, "node 2 has not joined yet"));
    browser_open(browser, DASHBOARD(node)->link);
    WAIT_UNTIL(browser_shows(browser, "#nodes", "absent"));
    NODE_START(cluster, 2, "--keep-running");
    WAIT_UNTIL(browser_shows(browser, "#nodes tbody tr:last-child", "running"));
    ASSERT_STR(browser_errors(browser), "");
}

TEST(all_nodes_needs_a_cluster)
{
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", site_url(empty_web(), "/"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_USAGE, "stop", "--all-nodes")->err, "--all-nodes is for a node");
    ck_assert_ptr_null(json_object_get(crawl_status(crawl), "nodes"));
}

TEST(a_node_at_its_limit_holds_nobody_up)
{
    struct cluster *cluster = new_cluster(2);
    struct site *site = new_web(200);
    cluster_wait(CLUSTER_START(cluster, "--scope=any", "--max-pages=5", site_url(site, "/")), EXIT_DONE);
    ck_assert_int_le(site_hits(site, "/page/*"), 9);
    cluster_assert_whole(CLUSTER_START(cluster, "--max-pages=none"), site, 0);
}

static void assert_keeps_secret(struct test_crawl *crawl, const char *secret)
{
    ASSERT_LACKS(crawl->run->err, secret);
    ASSERT_LACKS(scratch_read(scratch_printf("%s/crawl.log", crawl->dir)), secret);
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "status", "--json")->out, secret);
}

TEST(logs_in_with_a_password_and_never_shows_it)
{
    struct nats *nats = cluster_new_server("authorization { user: ann, password: opensesame, timeout: 60 }");
    struct cluster *cluster = cluster_new(nats, 1);
    struct site *site = new_web(5);
    cluster->option = scratch_printf("--cluster=nats://ann:wrongsesame@127.0.0.1:%d/test", nats->port);
    struct test_crawl *node = NODE_START(cluster, 1, "--scope=any", site_url(site, "/"));
    WAIT_UNTIL(!run_has_ended(node->run) &&
               str_find(node->run->err, STR("waiting for the cluster")) != STR_NONE);
    cluster_start_server(nats);
    ASSERT_CONTAINS(crawl_wait(node, EXIT_TROUBLE)->run->err, "refuses this login");
    assert_keeps_secret(node, "sesame");

    cluster->option = scratch_printf("--cluster=nats://ann:opensesame@127.0.0.1:%d/test", nats->port);
    cluster_assert_whole(CLUSTER_START(cluster), site, 0);
    assert_keeps_secret(node, "sesame");
}

/* Makes NAME.pem and NAME.key, and returns the first. */
static const char *make_certificate(const char *name, const char *host)
{
    RUN(0, "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", scratch_printf("/CN=%s", name), "-addext", scratch_printf("subjectAltName=%s", host),
        "-keyout", scratch_printf("%s.key", name), "-out", scratch_printf("%s.pem", name));
    return scratch_path(scratch_printf("%s.pem", name));
}

TEST(speaks_tls_both_ways)
{
    const char *trust =
        scratch_printf("--cluster-ca-certificate=%s", make_certificate("server", "DNS:localhost"));
    const char *client = make_certificate("client", "DNS:node.test");
    struct nats *nats =
        cluster_start_server(cluster_new_server("tls { cert_file: server.pem, key_file: server.key, ca_file: "
                                                "client.pem, verify: true, timeout: 60 }"));
    struct cluster *cluster = cluster_new(nats, 1);
    struct site *site = new_web(5);
    struct test_crawl *node = NODE_START(cluster, 1, "--scope=any", trust, "--cluster-certificate", client,
                                         "--cluster-key=client.key", site_url(site, "/"));
    ASSERT_CONTAINS(crawl_wait(node, EXIT_TROUBLE)->run->err, "TLS to NATS failed"); /* another name */

    cluster->option = scratch_printf("--cluster=tls://localhost:%d/test", nats->port);
    NODE_START(cluster, 1, "--cluster-ca-certificate", client);
    ASSERT_CONTAINS(crawl_wait(node, EXIT_TROUBLE)->run->err, "TLS to NATS failed"); /* another authority */
    cluster_assert_whole(CLUSTER_START(cluster, trust), site, 0);
}

TEST(tls_is_never_given_up)
{
    struct nats *nats = cluster_start_server(cluster_new_server(""));
    struct cluster *cluster = cluster_new(nats, 1);
    cluster->option = scratch_printf("--cluster=tls://127.0.0.1:%d/test", nats->port);
    ASSERT_CONTAINS(crawl_wait(NODE_START(cluster, 1), EXIT_TROUBLE)->run->err, "has no TLS");
}
