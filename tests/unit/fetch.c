/* The fetch layer by itself, with no store, ring or scheduler. */
#include "spiderd/fetch/fetch.h"

#include <errno.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "spiderd/fetch/events.h"
#include "tests/support/listener.h"
#include "tests/support/pki.h"
#include "tests/support/site.h"
#include "web/http/headers.h"

static struct event_base *events;
static struct fetch *fetch;

struct result {
    int calls;
    pthread_t thread;
    int status; /* 0 without a head */
    struct str body, issuer_url;
    struct fetch_error error;
};

static void begin(size_t threads)
{
    events = events_new();
    fetch = fetch_new(events, threads);
    fetch_set_limits(fetch, 64, INT64_MAX);
    fetch_downloads(fetch)->directory = scratch_path(".");
}

static struct fetch_request request_for(const char *url)
{
    struct fetch_request request = {.timeout = MINUTE, .max_time = MINUTE, .max_size = MIB};
    ck_assert(url_split(str_of(url), &request.url));
    request.endpoint.has_address = address_parse(url_hostname(&request.url), &request.endpoint.address);
    return request;
}

static void on_done(void *context, struct fetch_response *response)
{
    struct result *result = context;
    *result = (struct result){result->calls + 1,
                              pthread_self(),
                              response->has_head ? headers_status(buf_str(&response->head)) : 0,
                              scratch_copy(buf_str(&response->body.memory)),
                              scratch_copy(buf_str(&response->error.issuer_url)),
                              response->error};
}

static struct result *start(struct fetch_request request)
{
    struct result *result = scratch_alloc(sizeof *result);
    if (!fetch)
        begin(1);
    fetch_start(fetch, &request, on_done, result);
    return result;
}

static void finish(void)
{
    for (fetch_flush(fetch); fetch_count(fetch);)
        event_base_loop(events, EVLOOP_ONCE);
}

static struct result *run(struct fetch_request request)
{
    struct result *result = start(request);
    finish();
    ck_assert_int_eq(result->calls, 1);
    return result;
}

static const enum fetch_client clients[] = {FETCH_ANY_HTTP, FETCH_LENIENT};

TEST_ROWS(sends_any_method_with_its_headers_and_body, COUNT_OF(clients))
{
    static const struct {
        const char *method;
        struct str body;
    } rows[] = {{"GET", {0}},  {"POST", STR_INIT("a=\0b")}, {"POST", {0}},
                {"HEAD", {0}}, {"PUT", STR_INIT("x")},      {"DELETE", {0}}};
    struct site *site = SITE({"/%d0%b0?%2f", .status = 201, .body = "made"});
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fetch_request request = request_for(site_url(site, "/%d0%b0?%2f"));
        request.client = clients[_i];
        request.method = rows[i].method;
        request.body = rows[i].body;
        request.headers = STR("X-One: 1\r\nAccept: \r\n");
        const struct result *result = run(request);
        ck_assert_int_eq(result->error.fault, FETCH_OK);
        ck_assert_int_eq(result->status, 201);
        ASSERT_STR(result->body, strcmp(rows[i].method, "HEAD") == 0 ? "" : "made");
        const struct visit *visit = site_visit(site, "*", (int)i);
        ck_assert(str_starts(visit->head, str_of(scratch_printf("%s /", rows[i].method))));
        ck_assert(str_equal(visit->body, rows[i].body));
        ASSERT_STR(visit_header(visit, "X-One"), "1");
        ck_assert_int_eq(visit_header(visit, "Content-Length").len > 0, rows[i].method[0] == 'P');
        ASSERT_LACKS(visit->head, "Accept");
        ASSERT_LACKS(visit->head, "Content-Type");
    }
}

TEST(a_name_goes_to_the_address_that_the_caller_gives)
{
    struct site *site = site_start((struct site_plan){ROUTES({"/", .body = "hi"}), .hosts = 2});
    struct fetch_request request = request_for(site_expand(site, "http://localhost:{port}/"));
    request.endpoint.has_address = address_parse(STR("127.0.0.2"), &request.endpoint.address);
    ASSERT_STR(run(request)->body, "hi");
    ck_assert_int_eq(site_visit(site, "/", 0)->host, 2);
}

static bool has_other_type(struct str head, struct str type)
{
    return !str_equal(headers_content_type(head).media, type);
}

TEST_ROWS(a_caller_can_end_a_transfer_at_its_head, COUNT_OF(clients))
{
    struct site *site = SITE({"/a.png", .body = "PNG"}, {"/a.txt", .body = "text"});
    struct fetch_request image = request_for(site_url(site, "/a.png")),
                         text = request_for(site_url(site, "/a.txt"));
    image.client = text.client = clients[_i];
    image.wants_body = text.wants_body = has_other_type;
    image.wants_body_argument = text.wants_body_argument = STR("image/png");
    const struct result *result = run(image);
    ck_assert_int_eq(result->error.fault, FETCH_UNWANTED);
    ck_assert_int_eq(result->status, 200);
    ASSERT_STR(result->body, "");
    ASSERT_STR(run(text)->body, "text");
}

#define CHUNKED "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"

static const struct {
    struct site_route route;
    enum fetch_fault fault;
    bool may_pass, is_silence;
    const char *body;
} faults[] = {
    {{"/", .reset = true}, FETCH_DISCONNECT, true, true, ""},
    {{"/", .raw = STR_INIT("")}, FETCH_DISCONNECT, true, true, ""},
    {{"/", .held = true}, FETCH_TIMEOUT, true, true, ""},
    {{"/", .raw = STR_INIT("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc")},
     FETCH_DISCONNECT,
     true,
     false,
     "abc"},
    {{"/", .raw = STR_INIT(CHUNKED "3\r\nabc\r\n")}, FETCH_DISCONNECT, true, false, "abc"},
    {{"/", .raw = STR_INIT("SSH-2.0-OpenSSH_9.2p1 Debian\r\n")}, FETCH_PROTOCOL, false, false, ""},
    {{"/", .body = "0123456789 and more"}, FETCH_BODY_SIZE, false, false, "0123456789"},
    {{"/", .body = "0123456789"}, FETCH_OK, false, false, "0123456789"},
};

TEST_ROWS(both_clients_tell_the_same_faults, COUNT_OF(faults))
{
    struct site *site = site_start((struct site_plan){.routes = ROUTES(faults[_i].route)});
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        struct fetch_request request = request_for(site_url(site, "/"));
        request.client = clients[i];
        request.max_size = 10;
        request.timeout = faults[_i].route.held ? 50 * MILLISECOND : MINUTE;
        const struct result *result = run(request);
        ck_assert_int_eq(result->error.fault, faults[_i].fault);
        ck_assert_int_eq(result->error.may_pass, faults[_i].may_pass);
        ck_assert_int_eq(result->error.is_silence, faults[_i].is_silence);
        ck_assert(!result->error.is_malformed);
        ASSERT_STR(result->body, faults[_i].body);
    }
}

TEST(a_closed_port_gives_its_errno)
{
    struct site *site = SITE({"/", .body = ""});
    site_stop(site);
    const struct fetch_error *error = &run(request_for(site_url(site, "/")))->error;
    ck_assert_int_eq(error->fault, FETCH_UNREACHABLE);
    ck_assert_int_eq(error->os_error, ECONNREFUSED);
    ck_assert(!error->connected);
}

TEST(odd_chunks_are_for_the_lenient_client_unless_it_was_a_post)
{
    struct site *site = SITE({"/", .raw = STR_INIT(CHUNKED "0000000000000000005\r\nhello\r\n0\r\n\r\n")});
    struct fetch_request request = request_for(site_url(site, "/"));
    ck_assert(run(request)->error.is_malformed);
    request.method = "POST";
    ck_assert(!run(request)->error.is_malformed);
    request.client = FETCH_LENIENT;
    ASSERT_STR(run(request)->body, "hello");
}

TEST(a_post_is_not_sent_again_when_a_kept_connection_closes_under_it)
{
    struct site *site = SITE({"/", .body = ""}, {"/order", .raw = STR("")});
    ck_assert_int_eq(run(request_for(site_url(site, "/")))->status, 200);
    struct fetch_request request = request_for(site_url(site, "/order"));
    request.method = "POST";
    const struct fetch_error *error = &run(request)->error;
    ck_assert(error->fault == FETCH_DISCONNECT && error->connected);
    ck_assert_int_eq(site_hits(site, "/order"), 1);
}

TEST_ROWS(cancelling_calls_each_back_once, 2)
{
    struct site *site = SITE({"/", .held = true});
    begin(_i ? 3 : 1);
    struct fetch_request request = request_for(site_url(site, "/"));
    const struct result *results[6];
    for (; request.key < COUNT_OF(results); request.key++) {
        results[request.key] = start(request);
        if (request.key == 2) {
            fetch_flush(fetch);
            WAIT_UNTIL(event_base_loop(events, EVLOOP_NONBLOCK) >= 0 && site_held(site) == 3);
        }
    }
    fetch_cancel_all(fetch);
    for (size_t i = 0; i < COUNT_OF(results); i++)
        ck_assert(results[i]->calls == 1 && results[i]->error.fault == FETCH_CANCELLED);
    fetch_free(fetch);
}

TEST_ROWS(one_transfer_can_be_cancelled, 2)
{
    struct site *site = SITE({"/", .held = true, .body = "late"});
    begin(_i ? 3 : 1);
    struct fetch_request request = request_for(site_url(site, "/"));
    struct result *kept = start(request), dropped = {0};
    fetch_cancel(fetch, fetch_start(fetch, &request, on_done, &dropped), 0);
    ck_assert_int_eq(dropped.calls, 0);
    while (!dropped.calls)
        event_base_loop(events, EVLOOP_ONCE);
    ck_assert_int_eq(dropped.error.fault, FETCH_CANCELLED);
    site_release(site);
    finish();
    ASSERT_STR(kept->body, "late");
}

TEST(threads_keep_each_key_on_its_connection_and_call_back_in_ours)
{
    struct site *site = SITE({"*", .body = "four"});
    begin(4);
    for (int round = 0; round < 3; round++) {
        const struct result *results[8];
        for (uint32_t key = 0; key < COUNT_OF(results); key++) {
            struct fetch_request request = request_for(site_url(site, "/"));
            request.key = key;
            results[key] = start(request);
        }
        finish();
        for (size_t i = 0; i < COUNT_OF(results); i++) {
            ASSERT_STR(results[i]->body, "four");
            ck_assert(pthread_equal(results[i]->thread, pthread_self()));
        }
        ck_assert_int_eq(fetch_take_received(fetch), 4 * COUNT_OF(results));
    }
    ck_assert_int_le(site_connections(site), 8);
    fetch_free(fetch);
}

TEST(threads_share_one_rate)
{
    struct site *site = SITE({"/", .bytes = {scratch_alloc(100 * KIB), 100 * KIB}});
    begin(4);
    fetch_set_limits(fetch, 64, 1000 * KIB);
    int64_t began = clock_now();
    for (struct fetch_request request = request_for(site_url(site, "/")); request.key < 4; request.key++)
        start(request);
    finish();
    ck_assert_int_ge(clock_now() - began, 200 * MILLISECOND); /* 400, less a burst and the last reads */
    ck_assert_int_eq(fetch_take_received(fetch), 400 * KIB);
}

/* The first read costs more than the timeout. */
TEST(a_wait_for_the_rate_is_not_the_silence_of_a_lenient_clients_server)
{
    struct site *site = SITE({"/", .bytes = {scratch_alloc(17 * KIB), 17 * KIB}});
    begin(1);
    fetch_set_limits(fetch, 64, 12 * KIB);
    struct fetch_request request = request_for(site_url(site, "/"));
    request.client = FETCH_LENIENT;
    request.timeout = SECOND;
    ck_assert_int_eq(run(request)->error.fault, FETCH_OK);
}

static void answer_hello(int client, void *reply)
{
    char hello[4 * KIB];
    if (read(client, hello, sizeof hello) > 0)
        send(client, reply, strlen(reply), MSG_NOSIGNAL);
}

static struct {
    char reply[32];
    enum fetch_fault fault;
} handshakes[] = {
    {"", FETCH_DISCONNECT},
    {"\x16\x03\x03", FETCH_DISCONNECT},
    {"HTTP/1.1 400 Bad Request\r\n\r\n", FETCH_TLS},
};

TEST_ROWS(a_hang_up_in_the_handshake_is_not_a_tls_failure, COUNT_OF(handshakes))
{
    int port = listener_start(answer_hello, handshakes[_i].reply);
    struct fetch_request request = request_for(scratch_printf("https://127.0.0.1:%d/", port));
    request.tls.ca_certificate = site_certificate();
    ck_assert_int_eq(run(request)->error.fault, handshakes[_i].fault);
}

static const int tls_versions[] = {TLS1_2_VERSION, TLS1_3_VERSION};

TEST_ROWS(sessions_are_resumed_but_not_with_other_trust, COUNT_OF(tls_versions))
{
    const struct pki *leaf = pki_leaf(NULL, NULL);
    SSL_CTX *server = pki_server(leaf, NULL);
    SSL_CTX_set_max_proto_version(server, tls_versions[_i]);
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", .body = "", .headers = "Connection: close\r\n"}), .tls_context = server});
    struct fetch_request request = request_for(site_url(site, "/"));
    request.tls.ca_certificate = leaf->path;
    for (int i = 0; i < 3; i++) {
        ck_assert_int_eq(run(request)->status, 200);
        ck_assert_int_eq(site_visit(site, "/", i)->is_resumed, i > 0);
    }
    request.tls = (struct fetch_tls){.insecure = true, .ca_certificate = pki_leaf(NULL, NULL)->path};
    ck_assert_int_eq(run(request)->status, 200);
    request.tls.insecure = false;
    ck_assert_int_eq(run(request)->error.fault, FETCH_CERTIFICATE);
}

static struct str bundle_of(const struct pki *pki)
{
    PKCS7 *bundle = PKCS7_new();
    uint8_t *der = NULL;
    ck_assert(PKCS7_set_type(bundle, NID_pkcs7_signed) && PKCS7_content_new(bundle, NID_pkcs7_data) &&
              PKCS7_add_certificate(bundle, pki->certificate));
    int len = i2d_PKCS7(bundle, &der);
    struct str file = scratch_copy((struct str){(const char *)der, (size_t)len});
    OPENSSL_free(der);
    PKCS7_free(bundle);
    return file;
}

TEST_ROWS(a_missing_issuer_is_asked_for_and_never_trusted, 3)
{
    const struct pki *root = pki_authority(NULL, NULL), *middle = pki_authority(root, NULL);
    const struct str files[] = {middle->der, scratch_read(middle->path), bundle_of(middle)};
    struct str url = STR("http://127.0.0.1:1/middle.cer");
    struct site *site = site_start(
        (struct site_plan){.pages = 1, .tls_context = pki_server(pki_leaf(middle, url.ptr), NULL)});
    struct fetch_request request = request_for(site_url(site, "/"));
    request.tls.ca_certificate = root->path;
    ASSERT_STR(run(request)->issuer_url, url.ptr);

    fetch_add_issuer(fetch, url, STR("<html>not found"));
    fetch_add_issuer(fetch, STR("http://127.0.0.1:1/other.cer"), files[_i]);
    ck_assert_int_eq(run(request)->error.fault, FETCH_CERTIFICATE);

    fetch_add_issuer(fetch, url, files[_i]);
    request.tls.ca_certificate = pki_authority(NULL, NULL)->path;
    ck_assert_int_eq(run(request)->error.fault, FETCH_CERTIFICATE);
    request.tls.ca_certificate = root->path;
    ck_assert_int_eq(run(request)->status, 200);
}

TEST_ROWS(a_client_certificate_is_shown_only_when_given, COUNT_OF(tls_versions))
{
    const struct pki *root = pki_authority(NULL, NULL), *client = pki_leaf(root, NULL);
    SSL_CTX *server = pki_server(pki_leaf(root, NULL), root);
    SSL_CTX_set_max_proto_version(server, tls_versions[_i]);
    struct site *site = site_start((struct site_plan){.pages = 1, .tls_context = server});
    struct fetch_request request = request_for(site_url(site, "/"));
    request.tls = (struct fetch_tls){false, root->path, client->path, client->key_path};
    request.tls.private_key = root->key_path;
    ck_assert_int_eq(run(request)->error.fault, FETCH_CLIENT_CERTIFICATE);
    request.tls.private_key = client->key_path;
    ck_assert_int_eq(run(request)->status, 200);
    request.tls.certificate = request.tls.private_key = NULL;
    ck_assert_int_eq(run(request)->status, 0);
    ck_assert_int_eq(site_hits(site, "/"), 1);
}

TEST(a_certificate_is_decoded_once_and_only_for_the_same_bytes)
{
    struct str ders[] = {pki_leaf(NULL, NULL)->der, pki_leaf(NULL, NULL)->der};
    X509 *decoded[3];
    for (size_t i = 0; i < COUNT_OF(decoded); i++) {
        struct str der = ders[i / 2];
        const uint8_t *bytes = (const uint8_t *)der.ptr;
        decoded[i] = X509_new();
        ck_assert(d2i_X509(&decoded[i], &bytes, (long)der.len) && (const char *)bytes == der.ptr + der.len);
    }
    ck_assert(decoded[0] == decoded[1] && X509_cmp(decoded[1], decoded[2]) != 0);
    for (size_t i = 0; i < COUNT_OF(decoded); i++)
        X509_free(decoded[i]);
}
