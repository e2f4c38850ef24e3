/* cluster - what sharing a crawl costs: CPU and bytes through NATS for each page, on the same webs. */
#include <curl/curl.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/log.h"
#include "tests/bench/support/meter.h"
#include "tests/bench/support/web.h"

enum { HOSTS = 200, PAGES = 100, MOST_NODES = 3, ROUNDS = 3, CONNECTIONS = 192 };

struct server {
    struct meter meter;
    char url[128], monitor[128];
};

/* For each page. */
struct cost {
    double cpu, server_cpu, bytes, kept;
};

static struct server start_server(void)
{
    mkdir(meter_directory(), 0700);
    const char *program =
        access("/usr/sbin/nats-server", X_OK) == 0 ? "/usr/sbin/nats-server" : "nats-server";
    struct server server = {.meter =
                                METER_START(program, "-js", "-a", "127.0.0.1", "-p", "-1", "-m", "-1", "-sd",
                                            meter_directory(), "--ports_file_dir", meter_directory())};
    struct buf path = {0};
    buf_printf(&path, "%s/nats-server_%d.ports", meter_directory(), server.meter.pid);
    json_t *ports;
    while (!(ports = json_load_file(buf_cstr(&path), 0, NULL)))
        if (!meter_watch(&server.meter, 50 * MILLISECOND))
            log_fatal("nats-server did not start; `make bench` installs it");
    snprintf(server.url, sizeof server.url, "--cluster=%s/bench",
             json_string_value(json_array_get(json_object_get(ports, "nats"), 0)));
    snprintf(server.monitor, sizeof server.monitor, "%s/varz",
             json_string_value(json_array_get(json_object_get(ports, "monitoring"), 0)));
    json_decref(ports);
    buf_free(&path);
    return server;
}

static size_t collect(char *bytes, size_t size, size_t count, void *text)
{
    buf_add(text, (struct str){bytes, size * count});
    return size * count;
}

static double number_in(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

static void ask_server(const struct server *server, struct cost *cost)
{
    struct buf text = {0};
    CURL *curl = mem_check(curl_easy_init());
    curl_easy_setopt(curl, CURLOPT_URL, server->monitor);
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &text);
    if (curl_easy_perform(curl) != CURLE_OK)
        log_fatal("nats-server does not answer at %s", server->monitor);
    json_t *figures = json_loads(buf_cstr(&text), 0, NULL);
    cost->bytes = (number_in(figures, "in_bytes") + number_in(figures, "out_bytes")) / (HOSTS * PAGES);
    cost->kept = number_in(json_object_get(json_object_get(figures, "jetstream"), "stats"), "storage") /
                 (HOSTS * PAGES);
    json_decref(figures);
    curl_easy_cleanup(curl);
    buf_free(&text);
}

static struct meter start_node(const struct web *web, const struct server *server, int number, int nodes)
{
    char directory[4096], place[32], connections[32];
    snprintf(directory, sizeof directory, "%s/%d", meter_directory(), number);
    snprintf(place, sizeof place, "--node=%d/%d", number, nodes);
    snprintf(connections, sizeof connections, "--connections=%d", CONNECTIONS);
    return METER_START("ringcrawl", "crawl", "--dir", directory, "--scope=any", connections,
                       web_url(web, 0, "/0"), nodes ? server->url : NULL, place);
}

/* With 0 nodes it is a crawl on one machine. */
static struct cost measure(uint32_t cross_links, int nodes)
{
    struct web web = web_start((struct web_plan){HOSTS, PAGES, 30000, .cross_links = cross_links});
    struct server server = nodes ? start_server() : (struct server){0};
    struct meter meters[MOST_NODES];
    struct cost cost = {0};
    for (int i = 0; i < MAX(nodes, 1); i++)
        meters[i] = start_node(&web, &server, i + 1, nodes);
    for (int i = 0; i < MAX(nodes, 1); i++)
        cost.cpu += (double)meter_end(meters[i], 0).cpu / (HOSTS * PAGES);
    if (web.score->pages != HOSTS * PAGES)
        log_fatal("%ju pages were fetched, not %d", (uintmax_t)web.score->pages, HOSTS * PAGES);
    if (nodes) {
        ask_server(&server, &cost);
        cost.server_cpu = (double)meter_end(server.meter, SIGKILL).cpu / (HOSTS * PAGES);
    }
    web_stop(&web);
    meter_empty_directory();
    return cost;
}

static int by_total(const void *first, const void *second)
{
    const struct cost *a = first, *b = second;
    return (a->cpu + a->server_cpu > b->cpu + b->server_cpu) -
           (a->cpu + a->server_cpu < b->cpu + b->server_cpu);
}

/* The sizes take turns, so that a machine's moods touch them alike. */
static void compare(uint32_t cross_links)
{
    static const int sizes[] = {0, 1, MOST_NODES};
    struct cost costs[COUNT_OF(sizes)][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            costs[i][round] = measure(cross_links, sizes[i]);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        qsort(costs[i], ROUNDS, sizeof(struct cost), by_total);
        const struct cost *cost = &costs[i][ROUNDS / 2];
        printf("%11u %5d %9.0f %8.1f %+7.0f%% %11.1f %10.1f\n", cross_links, sizes[i], cost->cpu,
               cost->server_cpu, 100 * ((cost->cpu + cost->server_cpu) / costs[0][ROUNDS / 2].cpu - 1),
               cost->bytes, cost->kept);
    }
}

int main(int argc, char **argv)
{
    printf("%d pages of 30 kB; each figure is for one page, and 0 nodes is no cluster\n", HOSTS * PAGES);
    puts("cross-links nodes  us nodes  us NATS     more  bytes NATS bytes kept");
    if (meter_is_chosen(argc, argv, "sparse"))
        compare(1);
    if (meter_is_chosen(argc, argv, "dense"))
        compare(5);
    return EXIT_DONE;
}
