/* Whole crawls beside wget2, in turns, with what would limit ours on more cores.
 *
 *     crawls [manuals] [http2] [broad]
 */
#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/log.h"
#include "store/store.h"
#include "tests/bench/support/meter.h"
#include "tests/bench/support/web.h"

enum { ROUNDS = 3, COPIES = 4, MOST_ARGUMENTS = 32 };

static const char *const manuals[] = {"/usr/share/doc/python3.11-doc/html",
                                      "/usr/share/doc/postgresql-doc-15/html", "/usr/share/doc/sqlite3"};

struct race {
    const char *name;
    const char *ours[MOST_ARGUMENTS], *theirs[MOST_ARGUMENTS];
};

static void add_argument(const char **argv, const char *argument)
{
    while (*argv)
        argv++;
    *argv = argument;
}

static struct race new_race(const char *name, const char *our_option, const char *their_option)
{
    return (struct race){name,
                         {"ringcrawl", "crawl", "--dir", meter_directory(), "--delay=0", our_option},
                         {"wget2", "-q", "-r", "-p", "--level=0", "-P", meter_directory(), their_option}};
}

static void add_to_both(struct race *race, const char *argument)
{
    add_argument(race->ours, argument);
    add_argument(race->theirs, argument);
}

static int by_wall(const void *a, const void *b)
{
    int64_t difference = ((const struct meter *)a)->wall - ((const struct meter *)b)->wall;
    return (difference > 0) - (difference < 0);
}

static void run(const struct race *race)
{
    struct meter ours[ROUNDS], theirs[ROUNDS];
    struct error error;
    for (int round = 0; round < ROUNDS; round++) {
        meter_empty_directory();
        theirs[round] = meter_end(meter_start(race->theirs), 0);
        meter_empty_directory();
        ours[round] = meter_end(meter_start(race->ours), 0);
    }
    qsort(ours, ROUNDS, sizeof *ours, by_wall);
    qsort(theirs, ROUNDS, sizeof *theirs, by_wall);
    const struct meter *our = &ours[ROUNDS / 2], *their = &theirs[ROUNDS / 2];
    struct store *store = store_open(meter_directory(), STORE_READ, &error);
    if (!store)
        log_fatal("%s", error.text);
    struct totals totals = store_totals(store);
    double pages = (double)totals.responses, age = (double)our->ring_age;
    printf("%-8s %.0f responses: %.0f/s at %.0f us of CPU each; wget2 %.0f/s at %.0f us; x%.2f\n", race->name,
           pages, pages * SECOND / (double)our->wall, (double)our->cpu / pages,
           pages * SECOND / (double)their->wall, (double)their->cpu / pages,
           (double)their->wall / (double)our->wall);
    printf("         disk %.2f of the bodies; write lock %.0f%% of the time, ring's mutex %.2f%%; spider "
           "%.0f us each\n",
           (double)store_size(store) / (double)totals.all_bytes,
           100 * (double)our->counters[COUNTER_write_lock_microseconds] / age,
           100 * (double)our->counters[COUNTER_mutex_microseconds] / age,
           (double)our->spider_cpu / (double)our->counters[COUNTER_responses]);
    store_close(store);
}

static unsigned free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) < 0 ||
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) < 0)
        log_fatal("cannot find a free port: %s", strerror(errno));
    close(fd);
    return ntohs(address.sin_port);
}

/* Each manual on four addresses, stamped so that no two bodies are equal. */
static void write_nginx_conf(struct race *race, bool secure)
{
    static char seeds[COUNT_OF(manuals) * COPIES][64];
    unsigned port = free_port();
    FILE *conf = mem_check(fopen("nginx.conf", "w"));
    fputs("daemon off; master_process off; pid nginx.pid; events {}\n"
          "http { include /etc/nginx/mime.types; access_log off; open_file_cache max=10000;\n"
          "client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; "
          "scgi_temp_path .;\n"
          "ssl_certificate certificate; ssl_certificate_key key;\n",
          conf);
    for (unsigned i = 0; i < COUNT_OF(seeds); i++) {
        fprintf(conf,
                "server { listen 127.65.0.%u:%u %s; root %s; add_after_body /stamp;\n"
                "location = /stamp { internal; return 200 '<!-- %u -->'; } }\n",
                i + 1, port, secure ? "ssl http2" : "", manuals[i / COPIES], i);
        snprintf(seeds[i], sizeof seeds[i], "%s://127.65.0.%u:%u/", secure ? "https" : "http", i + 1, port);
        add_to_both(race, seeds[i]);
    }
    fputs("}\n", conf);
    fclose(conf);
}

static void make_certificate(void)
{
    struct buf names = {0};
    for (size_t i = 0; i < COUNT_OF(manuals) * COPIES; i++)
        buf_printf(&names, "%sIP:127.65.0.%zu", i ? "," : "subjectAltName=", i + 1);
    meter_end(METER_START("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=bench",
                          "-addext", buf_cstr(&names), "-keyout", "key", "-out", "certificate"),
              0);
    buf_free(&names);
}

static void race_on_manuals(const char *name, bool secure)
{
    struct race race = new_race(name, "--connections=12", "--max-threads=12");
    char home[] = "/tmp/ringcrawl-bench-XXXXXX";
    if (!mkdtemp(home) || chdir(home) < 0)
        log_fatal("cannot make %s: %s", home, strerror(errno));
    make_certificate();
    add_to_both(&race, "--ca-certificate=certificate");
    write_nginx_conf(&race, secure);
    struct meter nginx = METER_START("/usr/sbin/nginx", "-p", home, "-c", "nginx.conf", "-e", "stderr");
    while (access("nginx.pid", F_OK) < 0 && meter_watch(&nginx, 10 * MILLISECOND))
        continue;
    run(&race);
    meter_end(nginx, SIGTERM);
    meter_end(METER_START("rm", "-r", home), 0);
}

static void race_on_broad_web(void)
{
    struct web web = web_start((struct web_plan){2000, 25, 30000, .latency = 100 * MILLISECOND});
    struct race race = new_race("broad", "--connections=2000", "--max-threads=2000");
    add_argument(race.ours, "--scope=any");
    add_argument(race.theirs, "--span-hosts");
    add_to_both(&race, web_url(&web, 0, "/0"));
    run(&race);
    web_stop(&web);
}

int main(int argc, char **argv)
{
    if (meter_is_chosen(argc, argv, "manuals"))
        race_on_manuals("manuals", false);
    if (meter_is_chosen(argc, argv, "http2"))
        race_on_manuals("http2", true);
    if (meter_is_chosen(argc, argv, "broad"))
        race_on_broad_web();
    return 0;
}
