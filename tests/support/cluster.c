#include "tests/support/cluster.h"

#include <arpa/inet.h>
#include <unistd.h>

#include "frontier/partition.h"

/* A socket that is bound and does not listen keeps others away, and lets the server in. */
int cluster_reserve_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0);
    ck_assert(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0);
    ck_assert(getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    return ntohs(address.sin_port);
}

struct nats *cluster_new_server(const char *config)
{
    struct nats *nats = scratch_alloc(sizeof *nats);
    nats->port = cluster_reserve_port();
    const char *name = scratch_printf("nats%d", nats->port);
    nats->config =
        scratch_write(scratch_printf("%s.conf", name),
                      str_of(scratch_printf(
                          "server_name: %s\nlisten: \"127.0.0.1:%d\"\njetstream { store_dir: \"%s\" }\n%s\n",
                          name, nats->port, scratch_path(name), config)));
    return nats;
}

const char *cluster_server_program(void)
{
    return access("/usr/sbin/nats-server", X_OK) == 0 ? "/usr/sbin/nats-server" : "nats-server";
}

struct nats *cluster_start_server(struct nats *nats)
{
    nats->run = run_start((struct run_plan){.argv = ARGS(cluster_server_program(), "-c", nats->config)});
    return nats;
}

struct cluster *cluster_new(const struct nats *nats, int count)
{
    struct cluster *cluster = scratch_alloc(sizeof *cluster);
    cluster->option = scratch_printf("--cluster=nats://127.0.0.1:%d/test", nats->port);
    cluster->count = count;
    for (int number = 1; number <= count; number++)
        cluster->node[number] = crawl_new();
    return cluster;
}

struct test_crawl *cluster_start_node(struct cluster *cluster, int number, const char *const *arguments)
{
    const char *const *common =
        ARGS(cluster->option, scratch_printf("--node=%d/%d", number, cluster->count), "--writers=1",
             "--parsers=1", "--slots=16", "--connections=8", "--timeout=1h");
    return crawl_start(cluster->node[number], run_join(common, arguments));
}

struct cluster *cluster_start(struct cluster *cluster, const char *const *arguments)
{
    for (int number = 1; number <= cluster->count; number++)
        cluster_start_node(cluster, number, arguments);
    return cluster;
}

struct cluster *cluster_wait(struct cluster *cluster, int code)
{
    for (int number = 1; number <= cluster->count; number++)
        crawl_wait(cluster->node[number], code);
    return cluster;
}

const char *cluster_host_of(const struct cluster *cluster, int number)
{
    int host = 1;
    while ((int)partition_owner(str_of(scratch_printf("127.0.0.%d", host)), (uint32_t)cluster->count) !=
           number)
        host++;
    ck_assert_int_le(host, CLUSTER_HOSTS);
    return scratch_printf("{%d}", host);
}

bool cluster_waits_on(struct test_crawl *node, const char *text)
{
    return str_find(field_text(crawl_status(node), "waiting_on"), str_of(text)) != STR_NONE;
}

void cluster_assert_whole(struct cluster *cluster, struct site *site, int repeats)
{
    cluster_wait(cluster, EXIT_DONE);
    for (int number = 1; number <= cluster->count; number++) {
        const json_t *rows = ROWS(cluster->node[number], "ls", "--all", "--json");
        for (int page = 0; page < site_plan(site)->pages; page++) {
            struct url url;
            ck_assert(url_split(str_of(site_page_url(site, page)), &url));
            bool is_owner = (int)partition_owner(url_hostname(&url), (uint32_t)cluster->count) == number;
            ASSERT_STR(field_text(rows_find(rows, "url", url.text.ptr), "state"), is_owner ? "fetched" : "");
        }
        COMMAND(cluster->node[number], EXIT_DONE, "check");
    }
    ck_assert_int_le(site_repeats(site), repeats);
}
