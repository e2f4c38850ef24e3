/* The web as it is served: 2,000 hosts with TLS, HTTP/2 and gzip, each with a certificate of its own from one
 * intermediate, and with 8 pages of PostgreSQL's manual. ringcrawl crawls it with no delay and politely, and
 * wget2 with no delay. wget2 1.99.1 crashes on it with HTTP/2, so that uses HTTP/1.1. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/bench/support/meter.h"
#include "tests/support/crawl.h"
#include "tests/support/namespace.h"
#include "tests/support/pki.h"

enum { HOSTS = 2000, PAGES = 8, DESCRIPTORS = 16384 };

static const char nginx_settings[] =
    "daemon off; master_process off; pid nginx.pid; events { worker_connections 16384; }\n"
    "http { client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;\n"
    "  scgi_temp_path .; log_format short '$connection_requests $status';\n"
    "  access_log access.log short buffer=64k; default_type text/html; gzip_static always;\n"
    "  ssl_protocols TLSv1.2 TLSv1.3; server { listen 443 backlog=4096; }\n";

/* The next page of the manual, with every link led to one of the host's own pages. */
static void write_page(const glob_t *manual, const char *host, int page)
{
    static size_t taken;
    struct buf html = {0};
    struct str rest = scratch_read(manual->gl_pathv[taken++ % manual->gl_pathc]);
    for (size_t at; (at = MIN(str_find(rest, STR("href=\"")), str_find(rest, STR("data=\"")))) != STR_NONE;) {
        buf_add(&html, str_head(rest, at));
        rest = str_skip(rest, at + strlen("href=\""));
        buf_printf(&html, "href=\"%zu.html\"", str_cut(&rest, '"').len % PAGES);
    }
    buf_printf(&html, "%.*s<a href=%d.html>%s</a>", STR_ARG(rest), (page + 1) % PAGES, host);
    scratch_write(scratch_printf("%s/%d.html.gz", host, page), site_gzip(buf_str(&html)));
    buf_free(&html);
}

/* Writes nginx.conf, the seeds, and trusted.pem: the system's authorities and ours. */
static void write_web(void)
{
    const struct pki *root = pki_authority(NULL, NULL), *middle = pki_authority(root, NULL);
    struct buf conf = {0}, seeds = {0};
    glob_t manual;
    ck_assert_int_eq(glob("/usr/share/doc/postgresql-doc-15/html/*.html", 0, NULL, &manual), 0);
    buf_add(&conf, str_of(nginx_settings));
    for (int i = 0; i < HOSTS; i++) {
        const char *host = scratch_printf("127.66.%d.%d", i / 250, i % 250 + 1);
        const struct pki *leaf = pki_leaf_for(middle, scratch_printf("IP:%s", host));
        ck_assert_int_eq(mkdir(scratch_path(host), 0700), 0);
        const char *chain =
            scratch_printf("%s%s", scratch_read(leaf->path).ptr, scratch_read(middle->path).ptr);
        buf_printf(
            &conf,
            "server { listen %s:443 ssl http2; root %s; ssl_certificate %s; ssl_certificate_key %s; }\n",
            host, host, scratch_write(scratch_printf("%s.pem", host), str_of(chain)), leaf->key_path);
        buf_printf(&seeds, "https://%s/0.html\n", host);
        for (int page = 0; page < PAGES; page++)
            write_page(&manual, host, page);
    }
    buf_add(&conf, STR("}\n"));
    scratch_write("nginx.conf", scratch_take(&conf));
    scratch_write("seeds", scratch_take(&seeds));
    scratch_write("trusted.pem",
                  str_of(scratch_printf("%s%s", scratch_read("/etc/ssl/certs/ca-certificates.crt").ptr,
                                        scratch_read(root->path).ptr)));
    globfree(&manual);
}

/* Runs a crawler against a new nginx, and prints what that has served. Returns the pages. */
static int race(const char *name, const char *const *command)
{
    struct run *nginx = run_start((struct run_plan){
        .argv = ARGS("/usr/sbin/nginx", "-p", scratch_path("."), "-c", "nginx.conf", "-e", "error.log")});
    WAIT_UNTIL(access(scratch_path("nginx.pid"), F_OK) == 0 || run_has_ended(nginx));
    ck_assert_msg(!nginx->ended, "nginx has ended: %s", nginx->err.ptr);
    meter_empty_directory();
    struct meter meter = meter_end(meter_start(command), 0);
    kill(nginx->pid, SIGTERM);
    run_wait(nginx);

    int pages = 0, connections = 0;
    for (struct str log = scratch_read(scratch_path("access.log")); log.len;) {
        struct str line = str_cut(&log, '\n');
        connections += str_starts(line, STR("1 "));
        pages += str_ends(line, STR(" 200"));
    }
    unlink(scratch_path("access.log"));
    printf("%-9s %5d pages: %5.0f/s at %4.0f us of CPU each; %.2f connections a host; %.0f MB\n", name, pages,
           (double)pages * SECOND / (double)meter.wall, (double)meter.cpu / pages,
           (double)connections / HOSTS, meter.megabytes);
    double responses = (double)meter.counters[COUNTER_responses];
    if (responses > 0)
        printf("%-9s spider %.0f us a response, %.0f of them in its main thread\n", "",
               (double)meter.spider_cpu / responses, (double)meter.spider_main_cpu / responses);
    return pages;
}

TEST(crawl_the_secure_web)
{
    namespace_enter_network();
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = MIN(limit.rlim_max, DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &limit);
    setenv("OPENSSL_CONF", "/dev/null", true); /* a system's own may prefer a slow curve */
    write_web();
    const char *seeds = scratch_path("seeds");
    const char *trusted = scratch_printf("--ca-certificate=%s", scratch_path("trusted.pem"));
    const char *const *ours =
        ARGS("ringcrawl", "crawl", "--dir", meter_directory(), "--seeds", seeds, trusted);
    ck_assert_int_eq(race("no delay", run_join(ours, ARGS("--delay=0"))), HOSTS * PAGES);
    ck_assert_int_eq(race("2 threads", run_join(ours, ARGS("--delay=0", "--fetch-threads=2"))),
                     HOSTS * PAGES);
    ck_assert_int_eq(race("polite", run_join(ours, ARGS("--delay=0.25"))), HOSTS * PAGES);
    race("wget2", ARGS("wget2", "-q", "-r", "-p", "--level=0", "-P", meter_directory(), "--max-threads=256",
                       "--no-ocsp", "--no-http2", "-i", seeds, trusted));
    meter_empty_directory();
}
