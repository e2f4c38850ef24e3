/* Digest authentication (RFC 7616), against a server that checks the sums. */
#include <openssl/evp.h>

#include "tests/support/crawl.h"

static const struct algorithm {
    const char *name, *openssl_name;
} algorithms[] = {{"MD5", "MD5"}, {"SHA-256", "SHA256"}};

static const char *hex_digest(const struct algorithm *algorithm, const char *text)
{
    uint8_t digest[EVP_MAX_MD_SIZE];
    size_t len = 0;
    struct buf hex = {0};
    EVP_Q_digest(NULL, algorithm->openssl_name, NULL, text, strlen(text), digest, &len);
    for (size_t i = 0; i < len; i++)
        buf_printf(&hex, "%02x", digest[i]);
    return scratch_take(&hex).ptr;
}

static const char *parameter(struct str header, const char *name)
{
    for (struct str rest = str_skip(header, sizeof "Digest"); rest.len;) {
        struct str value = str_trim(str_cut(&rest, ','));
        if (!str_equal(str_cut(&value, '='), str_of(name)))
            continue;
        value = str_skip(value, str_starts(value, STR("\"")));
        return scratch_copy(str_cut(&value, '"')).ptr;
    }
    return "";
}

static void guard(struct exchange *exchange, const struct visit *visit)
{
    const struct algorithm *algorithm = exchange_context(exchange);
    struct str given = visit_header(visit, "Authorization");
    const char *expected = hex_digest(
        algorithm, scratch_printf("%s:n0nce:%s:%s:auth:%s", hex_digest(algorithm, "me:wiki:secret"),
                                  parameter(given, "nc"), parameter(given, "cnonce"),
                                  hex_digest(algorithm, scratch_printf("GET:%s", visit->path))));
    const char *challenge = scratch_printf(
        "WWW-Authenticate: Digest realm=\"wiki\", qop=\"auth\", nonce=\"n0nce\", algorithm=%s\r\n",
        algorithm->name);
    if (strcmp(parameter(given, "response"), expected) == 0)
        exchange_reply(exchange, (struct site_route){.body = "<a href='/a?b=%d0%b0'>in</a>"});
    else
        exchange_reply(exchange, (struct site_route){.status = 401, .headers = challenge, .body = "out"});
}

static struct site *start_site(const struct algorithm *algorithm)
{
    struct algorithm *copy = scratch_alloc(sizeof *copy);
    *copy = *algorithm;
    return SITE({"*", .answer = guard, .context = copy});
}

TEST_ROWS(a_challenge_is_answered_and_basic_is_not_sent_again, COUNT_OF(algorithms))
{
    struct site *site = start_site(&algorithms[_i]);
    struct test_crawl *crawl = CRAWL("--user=me:secret", "--retries=0", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/a?b=%d0%b0")), "fetched 200");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/")), "<a href='/a?b=%d0%b0'>in</a>");
    for (int i = 1; i < site_hits(site, "*"); i++)
        ASSERT_LACKS(site_visit(site, "*", i)->head, "Basic");
}

TEST(a_wrong_password_is_tried_once)
{
    struct site *site = start_site(&algorithms[0]);
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--user=me:wrong", "--robots=ignore", site_url(site, "/"));
    run_wait(crawl->run);
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "fetched 401");
    ck_assert_int_eq(site_hits(site, "/"), 3); /* with Basic, for a challenge, and with Digest */
}
