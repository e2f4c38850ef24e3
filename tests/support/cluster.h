/* cluster - real NATS servers on loopback, and nodes that share a crawl through them. */
#pragma once

#include "tests/support/crawl.h"

/* A site with this many hosts has some for each node. */
enum { CLUSTER_MOST_NODES = 3, CLUSTER_HOSTS = 12 };

struct nats {
    int port; /* reserved until the test ends, whether or not the server is up */
    const char *config;
    struct run *run;
};

int cluster_reserve_port(void);
const char *cluster_server_program(void);

/* A server with JetStream that is not started yet. `config` is more lines for its configuration file. */
struct nats *cluster_new_server(const char *config);

/* Starts it on the storage that it had, and does not wait. To end it, use run_kill(). */
struct nats *cluster_start_server(struct nats *nats);

struct cluster {
    const char *option; /* --cluster=... */
    int count;
    struct test_crawl *node[1 + CLUSTER_MOST_NODES]; /* from 1 */
};

/* New directories for the nodes of a crawl on this server. */
struct cluster *cluster_new(const struct nats *nats, int count);

/* `ringcrawl crawl ARGUMENT...` on one node, and on all. */
#define NODE_START(cluster, number, ...) cluster_start_node(cluster, number, ARGS(__VA_ARGS__))
#define CLUSTER_START(cluster, ...) cluster_start(cluster, ARGS(__VA_ARGS__))
struct test_crawl *cluster_start_node(struct cluster *cluster, int number, const char *const *arguments);
struct cluster *cluster_start(struct cluster *cluster, const char *const *arguments);
struct cluster *cluster_wait(struct cluster *cluster, int code);

/* The origin of one of a site's hosts that this node owns, as "{5}". */
const char *cluster_host_of(const struct cluster *cluster, int number);

/* Whether `status` says that the node waits on this. */
bool cluster_waits_on(struct test_crawl *node, const char *text);

/* Once all nodes have exited 0: each generated page is on its owner alone, and each store is sound. */
void cluster_assert_whole(struct cluster *cluster, struct site *site, int repeats);
