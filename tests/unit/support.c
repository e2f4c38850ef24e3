/* The other tests are only as good as the site and the runs that they stand on. */
#include <curl/curl.h>
#include <stdlib.h>

#include "tests/support/crawl.h"

static size_t collect(char *bytes, size_t size, size_t count, void *body)
{
    buf_add(body, (struct str){bytes, size * count});
    return size * count;
}

/* "200 body", or the name of curl's error. Calls share their connections. */
static struct str get(struct site *site, const char *path)
{
    static _Thread_local CURL *client;
    client = client ? client : curl_easy_init();
    struct buf body = {0};
    curl_easy_setopt(client, CURLOPT_URL, site_url(site, path));
    curl_easy_setopt(client, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(client, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(client, CURLOPT_WRITEDATA, &body);
    if (site_plan(site)->tls)
        curl_easy_setopt(client, CURLOPT_CAINFO, site_certificate());
    CURLcode code = curl_easy_perform(client);
    long status;
    curl_easy_getinfo(client, CURLINFO_RESPONSE_CODE, &status);
    const char *text = scratch_take(&body).ptr;
    return str_of(code ? curl_easy_strerror(code) : scratch_printf("%ld %s", status, text));
}

TEST(site_answers_by_its_table_and_keeps_a_log)
{
    struct site *site =
        SITE({"/a", .status = 503, .times = 1}, {"/a", .body = "p{}", .gzip = true},
             {"/raw*", .raw = STR("HTTP/1.0 201 Made\r\n\r\nas it is")}, {"/r", .reset = true});
    ASSERT_STR(get(site, "/a"), "503 ");
    ASSERT_STR(get(site, "/a"), "200 p{}");
    ASSERT_STR(get(site, "/robots.txt"), "404 not found\n");
    ASSERT_STR(get(site, "/raw?x"), "201 as it is");
    ck_assert_int_eq(site_connections(site), 1);
    ASSERT_STR(get(site, "/r"), curl_easy_strerror(CURLE_RECV_ERROR));
    ASSERT_STR(site_paths(site), "/a /a /r /raw?x");
    ck_assert_int_eq(site_repeats(site), 1);
    ck_assert_int_eq(site_most_at_once(site, 0), 1);
    ASSERT_STR(visit_header(site_visit(site, "/a", 1), "accept-encoding"), "gzip");
}

static const struct site_plan transports[] = {
    {.hosts = 2}, {.hosts = 2, .tls = true}, {.hosts = 2, .ipv6 = true}};

TEST_ROWS(site_has_several_hosts_and_comes_back_on_its_port, COUNT_OF(transports))
{
    struct site *site = site_start(transports[_i]);
    site_set_routes(site, ROUTES({"/", .host = 2, .body = "two"}, {"/", .body = "{2}/"}));
    ASSERT_STR(get(site, "/"), scratch_printf("200 %s", site_url(site, "{2}/")));
    site_stop(site);
    ASSERT_STR(get(site, "/"), curl_easy_strerror(CURLE_COULDNT_CONNECT));
    site_restart(site);
    ASSERT_STR(get(site, "{2}/"), "200 two");
    ASSERT_STR(site_paths(site), "/ {2}/");
    ck_assert_int_eq(site_hits(site, "{2}*"), 1);
}

static struct run *start_client(struct site *site)
{
    const char *script =
        "exec 3<>/dev/tcp/127.0.0.1/{port}; printf 'GET / HTTP/1.1\r\n\r\n' >&3; head -n1 <&3";
    return run_start((struct run_plan){.argv = ARGS("bash", "-c", site_expand(site, script))});
}

TEST(gate_holds_replies_and_forgets_clients_that_leave)
{
    struct site *site = site_start((struct site_plan){.pages = 9});
    site_hold_after(site, 1);
    ASSERT_STR(get(site, "/page/8"), scratch_printf("200 %s", site_page_body(site, 8).ptr));
    struct run *patient = start_client(site), *killed = start_client(site);
    WAIT_UNTIL(site_held(site) == 2);
    run_kill(killed);
    WAIT_UNTIL(site_held(site) == 1);
    ck_assert(!run_has_ended(patient));
    site_release(site);
    ASSERT_CONTAINS(run_expect(patient, 0)->out, "200");
    ck_assert_int_eq(site_most_at_once(site, 1), 2);
}

TEST(run_has_its_input_and_environment)
{
    struct run *run =
        run_start((struct run_plan){ARGS("sh", "-c", "cat; echo $HOME >&2; exit 7"),
                                    .environment = ARGS("HOME=/elsewhere"), .input = STR("in")});
    ASSERT_STR(run_expect(run, 7)->out, "in");
    ASSERT_STR(run->err, "/elsewhere\n");
}

TEST(killing_a_run_ends_what_it_started)
{
    struct run *run =
        run_start((struct run_plan){.argv = ARGS("sh", "-c", "setsid sleep 600 & echo $!; wait")});
    WAIT_UNTIL(run_has_ended(run) || run->out.len);
    pid_t sleeper = (pid_t)strtol(run->out.ptr, NULL, 10);
    ck_assert(!family_has_ended(sleeper));
    run_kill(run);
    ck_assert_int_eq(run->code, 128 + SIGKILL);
    ck_assert(family_has_ended(sleeper));
}
