/* HTTP/2, against nginx. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/crawl.h"

static const char configuration[] =
    "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}\n"
    "http { client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;\n"
    "  scgi_temp_path .; log_format short '$server_protocol $connection $uri'; access_log access.log short;\n"
    "  server { listen 127.0.0.1:{port} ssl http2; ssl_certificate cert.pem; ssl_certificate_key key.pem;\n"
    "    default_type text/html; gzip on; gzip_min_length 1;\n"
    "    location = / { add_header Set-Cookie a=1; return 200 '<a href=1></a><a href=2></a><a href=go></a>'; "
    "}\n"
    "    location = /go { return 301 /3; }\n"
    "    location /files/ { root .; gzip off; }\n"
    "    location / { return 200 '$uri $http_cookie'; } } }\n";

/* The site is only there to reserve a port. */
static struct run *start_nginx(struct site *port)
{
    site_stop(port);
    RUN(0, "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out",
        "cert.pem");
    const char *path = scratch_write("nginx.conf", str_of(site_expand(port, configuration)));
    struct run *nginx = run_start((struct run_plan){
        .argv = ARGS("/usr/sbin/nginx", "-p", scratch_path("."), "-c", path, "-e", "error.log")});
    WAIT_UNTIL(access(scratch_path("nginx.pid"), F_OK) == 0 || run_has_ended(nginx));
    ck_assert_msg(!nginx->ended, "nginx has ended: %s", nginx->err.ptr);
    return nginx;
}

TEST(a_site_is_crawled_over_one_connection)
{
    struct site *port = site_start((struct site_plan){.tls = true});
    struct run *nginx = start_nginx(port);
    struct test_crawl *crawl = CRAWL("--ca-certificate=cert.pem", site_url(port, "/"));
    ASSERT_STR(crawl_cat(crawl, site_url(port, "/3")), "/3 a=1");
    kill(nginx->pid, SIGTERM);
    run_wait(nginx);
    int requests = 0;
    for (struct str log = scratch_read(scratch_path("access.log")); log.len; requests++)
        ASSERT_CONTAINS(str_cut(&log, '\n'), "HTTP/2.0 1 /");
    ck_assert_int_eq(requests, 5 + 2); /* with robots.txt and sitemap.xml */
}

TEST(streams_that_share_a_connection_keep_to_the_rate)
{
    struct site *port = site_start((struct site_plan){.tls = true});
    struct buf bytes = {0};
    while (bytes.len < 512 * KIB)
        buf_printf(&bytes, "%zu\n", bytes.len);
    struct str body = scratch_take(&bytes);
    ck_assert_int_eq(mkdir(scratch_path("files"), 0700), 0);
    scratch_write("files/a", body);
    scratch_write("files/b", body);
    start_nginx(port);

    int64_t began = clock_now();
    struct test_crawl *crawl = CRAWL("--insecure", "--limit-rate=1M", "--retries=0",
                                     site_url(port, "/files/a"), site_url(port, "/files/b"));
    ck_assert_int_ge(clock_now() - began, 800 * MILLISECOND); /* 1000, less a burst and the last reads */
    ck_assert(str_equal(crawl_cat(crawl, site_url(port, "/files/a")), body));
    ck_assert(str_equal(crawl_cat(crawl, site_url(port, "/files/b")), body));
}

TEST(cutting_one_stream_spares_the_others)
{
    struct site *port = site_start((struct site_plan){.tls = true});
    struct str large = {scratch_alloc(8 * MIB), 8 * MIB}, small = str_head(large, 900 * KIB);
    const char *const *names = ARGS("/files/a", "/files/b", "/files/c", "/files/d", "/files/e", "/files/f");
    const char *const *arguments = ARGS("--insecure", "--max-page-size=1M", "--retries=0", "--per-host=6");
    ck_assert_int_eq(mkdir(scratch_path("files"), 0700), 0);
    for (size_t i = 0; names[i]; i++) {
        scratch_write(names[i] + 1, i < 2 ? large : small);
        arguments = run_join(arguments, ARGS(site_url(port, names[i])));
    }
    start_nginx(port);
    struct test_crawl *crawl =
        crawl_wait(crawl_start(crawl_new(), run_join(arguments, ARGS("--limit-rate=20M"))), EXIT_DONE);
    for (size_t i = 0; names[i]; i++)
        ck_assert_int_eq(crawl_cat(crawl, site_url(port, names[i])).len, i < 2 ? MIB : small.len);
}
