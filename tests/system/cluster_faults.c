/* A cluster that loses a node, a disk, a server or a link, and no page. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/hash.h"
#include "tests/support/cluster.h"
#include "tests/support/listener.h"
#include "tests/support/namespace.h"

enum { PAGES = 200, IN_FLIGHT = 8 + 16 }; /* connections and slots */

/* It stands still part of the way through, until site_release(). */
static struct site *held_web(void)
{
    struct site *site = site_start((struct site_plan){.pages = PAGES, .hosts = CLUSTER_HOSTS});
    site_hold_after(site, 60);
    return site;
}

static struct cluster *start_held(struct cluster *cluster, struct site *site)
{
    CLUSTER_START(cluster, "--scope=any", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);
    for (int number = 1; number <= cluster->count; number++)
        WAIT_UNTIL(field_int(crawl_status(cluster->node[number]), "queued") > 0);
    return cluster;
}

static int64_t outbox_of(struct test_crawl *crawl, int number)
{
    return field_int(json_array_get(json_object_get(crawl_status(crawl), "nodes"), (size_t)number - 1),
                     "outbox");
}

TEST(nobody_finishes_while_a_killed_node_has_work)
{
    struct site *site = held_web();
    struct cluster *cluster = start_held(cluster_new(cluster_start_server(cluster_new_server("")), 3), site);
    run_kill(cluster->node[2]->run);
    site_release(site);
    WAIT_UNTIL(cluster_waits_on(cluster->node[1], "node 2 is silent"));
    WAIT_UNTIL(cluster_waits_on(cluster->node[3], "node 2 is silent"));
    CRAWL_START(cluster->node[2]);
    cluster_assert_whole(cluster, site, IN_FLIGHT);
}

/* Its last word is that it is idle, and only the log shows that this is out of date. */
TEST(nobody_finishes_while_a_link_waits_for_an_idle_node)
{
    struct cluster *cluster = cluster_new(cluster_start_server(cluster_new_server("")), 2);
    struct site *site = site_start((struct site_plan){.hosts = CLUSTER_HOSTS});
    site_set_routes(site, ROUTES({"/", .held = true,
                                  .body = scratch_printf("<a href=%s/last>", cluster_host_of(cluster, 2))}));
    CLUSTER_START(cluster, "--scope=any", site_url(site, scratch_printf("%s/", cluster_host_of(cluster, 1))));
    WAIT_UNTIL(site_held(site) > 0 && cluster_waits_on(cluster->node[2], "node 1 is still at work"));
    COMMAND(cluster->node[2], EXIT_DONE, "stop");
    crawl_wait(cluster->node[2], EXIT_STOPPED);
    site_release(site);
    WAIT_UNTIL(cluster_waits_on(cluster->node[1], "node 2 has stopped with work left"));
    CRAWL_START(cluster->node[2]);
    cluster_wait(cluster, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/last"), 1);
}

static const char *const crash_points[] = {"before-post-commit", "after-post-commit"};

TEST_ROWS(a_kill_around_the_relays_commit_loses_nothing, COUNT_OF(crash_points))
{
    struct site *site = site_start((struct site_plan){.pages = PAGES, .hosts = CLUSTER_HOSTS});
    struct cluster *cluster = cluster_new(cluster_start_server(cluster_new_server("")), 2);
    const char *crash =
        scratch_printf("RINGCRAWL_CRASH=spiderd:%s:3:%s", crash_points[_i], scratch_path("crashed"));
    cluster->node[1]->environment = cluster->node[2]->environment = ARGS(crash);
    cluster_assert_whole(CLUSTER_START(cluster, "--scope=any", site_url(site, "/")), site, 2 * IN_FLIGHT);
    ck_assert_int_eq(access(scratch_path("crashed"), F_OK), 0);
}

TEST(nodes_go_on_while_the_server_is_dead)
{
    struct nats *nats = cluster_start_server(cluster_new_server(""));
    struct site *site = held_web();
    struct cluster *cluster = start_held(cluster_new(nats, 2), site);
    run_kill(nats->run);
    site_release(site);
    for (int number = 1; number <= 2; number++)
        WAIT_UNTIL(cluster_waits_on(cluster->node[number], "NATS is out of reach"));
    ck_assert_int_gt(outbox_of(cluster->node[1], 1) + outbox_of(cluster->node[2], 2), 0);
    cluster_start_server(nats);
    cluster_assert_whole(cluster, site, 0);
}

/* It is given no seed: the stream has that too. */
TEST_ROWS(an_empty_directory_replaces_a_lost_disk, 2)
{
    int lost = 1 + _i;
    struct site *site = held_web();
    struct cluster *cluster = start_held(cluster_new(cluster_start_server(cluster_new_server("")), 2), site);
    run_kill(cluster->node[lost]->run);
    cluster->node[lost] = crawl_new();
    site_release(site);
    NODE_START(cluster, lost, "--scope=any");
    cluster_assert_whole(cluster, site, 60 + IN_FLIGHT);
}

static const char *links_to_all_hosts(const char *path)
{
    struct buf links = {0};
    for (int host = 1; host <= CLUSTER_HOSTS; host++)
        buf_printf(&links, "<a href={%d}%s></a>", host, path);
    struct str text = scratch_take(&links);
    return scratch_printf("%.*s", STR_ARG(text));
}

/* Node 2 is away when the links of /lost are sent, and NATS then forgets them. The log grows again before
 * node 2 is back, past the place that it had. */
TEST(nats_comes_back_with_older_streams)
{
    struct nats *nats = cluster_start_server(cluster_new_server(""));
    struct cluster *cluster = cluster_new(nats, 2);
    struct site *site = site_start((struct site_plan){ROUTES({"/early", .body = links_to_all_hosts("/0")},
                                                             {"/lost", .body = links_to_all_hosts("/1")},
                                                             {"/late", .body = links_to_all_hosts("/2")}),
                                                      .hosts = CLUSTER_HOSTS});
    const char *host = site_url(site, cluster_host_of(cluster, 1)),
               *now = scratch_path(scratch_printf("nats%d", nats->port)), *then = scratch_path("then");
    cluster_wait(CLUSTER_START(cluster, "--scope=any", scratch_printf("%s/first", host)), EXIT_DONE);
    run_kill(nats->run);
    RUN(0, "cp", "-a", now, then);
    cluster_start_server(nats);
    cluster_wait(CLUSTER_START(cluster, scratch_printf("%s/early", host)), EXIT_DONE);

    struct test_crawl *first = NODE_START(cluster, 1, scratch_printf("%s/lost", host));
    WAIT_UNTIL(site_hits(site, "/1") && !field_int(crawl_status(first), "queued") && !outbox_of(first, 1));
    run_kill(nats->run);
    RUN(0, "rm", "-r", now);
    RUN(0, "mv", then, now);
    cluster_start_server(nats);
    COMMAND(first, EXIT_DONE, "add", scratch_printf("%s/late", host));
    WAIT_UNTIL(site_hits(site, "/2") && !outbox_of(first, 1));
    NODE_START(cluster, 2, "--scope=any");
    cluster_wait(cluster, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/1") + site_hits(site, "/2"), 2 * CLUSTER_HOSTS);
    ck_assert_int_eq(site_repeats(site), 0);
}

TEST(batches_fit_a_small_max_payload)
{
    struct cluster *cluster = cluster_new(cluster_start_server(cluster_new_server("max_payload: 4096")), 2);
    struct buf links = {0};
    for (uint64_t i = 0; i < 1000; i++)
        buf_printf(&links, "<a href=%s/%" PRIx64 "></a>", cluster_host_of(cluster, 2),
                   hash_64(STR("path"), i));
    struct site *site =
        site_start((struct site_plan){ROUTES({"/", .body = buf_cstr(&links)}), .hosts = CLUSTER_HOSTS});
    CLUSTER_START(cluster, "--scope=any", "--robots=ignore", site_url(site, cluster_host_of(cluster, 1)));
    cluster_wait(cluster, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/*"), 1001);
    buf_free(&links);
}

/* Speaks just enough of NATS to give every request the answer of a stream that has no storage yet. */
static void serve_half_made_stream(int client, void *context)
{
    (void)context;
    const char *stream = "{\"config\":{\"name\":\"any\"},\"created\":\"0001-01-01T00:00:00Z\"}";
    char line[1024], inbox[256], answer[512] = "INFO {\"headers\":true,\"max_payload\":4096}\r\n";
    FILE *in = fdopen(dup(client), "r");
    while (in && send(client, answer, strlen(answer), MSG_NOSIGNAL) >= 0 && fgets(line, sizeof line, in)) {
        if (sscanf(line, "PUB %*s %255s", inbox) == 1)
            snprintf(answer, sizeof answer, "MSG %s 1 %zu\r\n%s\r\n", inbox, strlen(stream), stream);
        else
            snprintf(answer, sizeof answer, "%s", str_starts(str_of(line), STR("PING")) ? "PONG\r\n" : "");
    }
    if (in)
        fclose(in);
}

TEST(a_node_waits_for_a_stream_that_another_is_still_making)
{
    struct nats server = {.port = listener_start(serve_half_made_stream, NULL)};
    struct test_crawl *node = NODE_START(cluster_new(&server, 2), 1, site_url(held_web(), "/"));
    WAIT_UNTIL(cluster_waits_on(node, "NATS is still making the stream ringcrawl-test-log"));
}

TEST(a_replicated_cluster_loses_a_member)
{
    int ports[] = {cluster_reserve_port(), cluster_reserve_port(), cluster_reserve_port()};
    struct nats *servers[3];
    for (int i = 0; i < 3; i++)
        servers[i] = cluster_start_server(
            cluster_new_server(scratch_printf("cluster { name: test, listen: \"127.0.0.1:%d\", routes: "
                                              "[\"nats://127.0.0.1:%d\", \"nats://127.0.0.1:%d\"] }",
                                              ports[i], ports[(i + 1) % 3], ports[(i + 2) % 3])));
    struct site *site = held_web();
    struct cluster *cluster = cluster_new(servers[0], 2);
    cluster->option = scratch_printf("--cluster=nats://127.0.0.1:%d,127.0.0.1:%d,127.0.0.1:%d/test",
                                     servers[0]->port, servers[1]->port, servers[2]->port);
    CLUSTER_START(cluster, "--scope=any", "--cluster-replicas=3", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);

    /* The one that leads the log, if a server's own account still says so. */
    struct nats *victim = servers[0];
    for (int i = 0; i < 3; i++)
        if (!run_has_ended(servers[i]->run) &&
            str_find(servers[i]->run->err, STR("new stream leader for '$G > ringcrawl-test-log'")) !=
                STR_NONE)
            victim = servers[i];
    run_kill(victim->run);
    site_release(site);
    cluster_assert_whole(cluster, site, 0);
}

#define SHELL(...) RUN(0, "sh", "-ec", scratch_printf(__VA_ARGS__))

/* The server has a namespace of its own, and each node reaches it over a cable of its own. */
TEST(a_node_that_is_cut_off_catches_up)
{
    namespace_enter_network();
    struct run *server = run_start((struct run_plan){
        .argv = ARGS("unshare", "--net", cluster_server_program(), "-js", "-sd", scratch_path("nats"))});
    WAIT_UNTIL(!run_has_ended(server) && str_find(server->err, STR("Server is ready")) != STR_NONE);
    const char *inside = scratch_printf("nsenter --net --target %d", server->pid);
    struct site *site = held_web();
    struct cluster *cluster = cluster_new(&(struct nats){0}, 2);
    for (int i = 1; i <= 2; i++) {
        SHELL("ip link add node%d type veth peer name server%d netns %d", i, i, server->pid);
        SHELL("ip address add 10.0.%d.1/24 dev node%d; ip link set node%d up", i, i, i);
        SHELL("%s ip address add 10.0.%d.2/24 dev server%d; %s ip link set server%d up", inside, i, i, inside,
              i);
        cluster->option = scratch_printf("--cluster=nats://10.0.%d.2/test", i);
        NODE_START(cluster, i, "--scope=any", site_url(site, "/"));
    }
    WAIT_UNTIL(site_held(site) > 0 && field_int(crawl_status(cluster->node[2]), "queued") > 0);

    SHELL("%s ip link set server2 down", inside);
    site_release(site);
    WAIT_UNTIL(cluster_waits_on(cluster->node[1], "node 2 is silent"));
    WAIT_UNTIL(cluster_waits_on(cluster->node[2], "NATS"));
    SHELL("%s ip link set server2 up", inside);
    cluster_assert_whole(cluster, site, 0);
}
