/* Chains that lack a certificate, client certificates, and resumed sessions. */
#include "tests/support/crawl.h"
#include "tests/support/pki.h"

static struct site *start_site(const struct pki *leaf, const struct pki *client_authority, int hosts)
{
    return site_start((struct site_plan){
        ROUTES({"/", .body = "<a href=next></a><img src={2}/a.png>"}, {"/next", .body = ""}), .hosts = hosts,
        .tls_context = pki_server(leaf, client_authority)});
}

TEST(missing_intermediates_are_fetched_once_for_all_hosts)
{
    struct site *authority = SITE({"/", .status = 404});
    const struct pki *root = pki_authority(NULL, NULL), *upper = pki_authority(root, NULL);
    const struct pki *lower = pki_authority(upper, site_url(authority, "/upper.cer"));
    site_set_routes(authority, ROUTES({"/upper.cer", .bytes = upper->der}, {"/old", .location = "/lower.cer"},
                                      {"/lower.cer", .bytes = lower->der}));
    struct site *site = start_site(pki_leaf(lower, site_url(authority, "/old")), NULL, 2);
    struct test_crawl *crawl =
        CRAWL("--ca-certificate", root->path, "--retries=0", "--user=me:secret", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /next {2}/a.png");
    ASSERT_STR(site_paths(authority), "/lower.cer /old /upper.cer");
    ASSERT_STR(visit_header(site_visit(authority, "/old", 0), "Authorization"), "");
    ASSERT_STR(crawl_outcome(crawl, site_url(authority, "/old")), "unknown");
}

TEST(no_secret_goes_to_a_url_that_a_certificate_names)
{
    const struct pki *root = pki_authority(NULL, NULL), *middle = pki_authority(root, NULL);
    struct site *authority =
        site_start((struct site_plan){ROUTES({"/middle.cer", .bytes = middle->der}), .hosts = 2});
    struct site *site = start_site(pki_leaf(middle, site_url(authority, "{2}/middle.cer")), NULL, 2);
    CRAWL("--ca-certificate", root->path, "--config",
          scratch_write("conf", STR("[host 127.0.0.2]\nuser = me:s3cret\nheader = User-Agent: s3cret\n")),
          "--cookies", scratch_write("jar", STR("127.0.0.2\tFALSE\t/\tFALSE\t0\ta\ts3cret\n")),
          site_url(site, "/"));
    const struct visit *visit = site_visit(authority, "/middle.cer", 0);
    ASSERT_LACKS(visit->head, "s3cret");
    ASSERT_STR(visit_header(visit, "Authorization"), "");
    ASSERT_CONTAINS(visit_header(visit, "User-Agent"), "ringcrawl");
}

TEST_ROWS(an_issuer_that_is_absent_denied_or_untrusted_fails_the_host, 3)
{
    const struct pki *root = pki_authority(NULL, NULL), *middle = pki_authority(_i == 2 ? NULL : root, NULL);
    struct site *authority = site_start((struct site_plan){
        ROUTES({"/middle.cer", .status = _i == 0 ? 404 : 200, .bytes = middle->der}), .hosts = 2});
    struct site *site = start_site(pki_leaf(middle, site_url(authority, "{2}/middle.cer")), NULL, 2);
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--ca-certificate", root->path,
                     _i == 1 ? "--deny-net=127.0.0.2" : "--deny-net=", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "failed tls");
    ck_assert_int_eq(site_hits(authority, "*"), _i != 1);
    ck_assert_int_eq(site_hits(site, "*"), 0);
}

TEST(a_client_certificate_goes_only_to_the_hosts_of_its_seeds)
{
    const struct pki *root = pki_authority(NULL, NULL), *client = pki_leaf(root, NULL);
    SSL_CTX *server = pki_server(pki_leaf(root, NULL), root);
    SSL_CTX_set_max_proto_version(server, TLS1_2_VERSION); /* which refuses within the handshake */
    struct site *site = site_start(
        (struct site_plan){ROUTES({"/", .body = "<img src={2}/a.png>"}), .hosts = 2, .tls_context = server});
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--ca-certificate", root->path, site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "failed tls");
    ASSERT_CONTAINS(crawl->run->err, "the server wants a client certificate; see --certificate");

    CRAWL_TO_END(crawl, EXIT_DONE, "--certificate", client->path, "--private-key", client->key_path,
                 site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "{2}/a.png")), "failed tls");
}

TEST(a_client_certificate_and_its_key_may_share_a_file)
{
    const struct pki *root = pki_authority(NULL, NULL), *client = pki_leaf(root, NULL);
    struct site *site = start_site(pki_leaf(root, NULL), root, 2);
    scratch_write("both.pem", str_of(scratch_printf("%s%s", scratch_read(client->path).ptr,
                                                    scratch_read(client->key_path).ptr)));
    CRAWL("--ca-certificate", root->path, "--certificate=both.pem", "--retries=0", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /next");
}

TEST(a_client_certificate_without_its_key_is_named_as_the_cause)
{
    const struct pki *root = pki_authority(NULL, NULL);
    struct site *site = start_site(pki_leaf(root, NULL), root, 2);
    struct test_crawl *crawl = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--ca-certificate", root->path,
                                            "--certificate", pki_leaf(root, NULL)->path, site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "--private-key");
    ASSERT_LACKS(crawl->run->err, "--insecure");
}

TEST(a_server_that_closes_each_connection_gets_one_full_handshake)
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"*", .body = "<a href=a></a><a href=b></a>", .headers = "Connection: close\r\n"}),
        .tls = true});
    CRAWL("--ca-certificate", site_certificate(), "--per-host=1", "--no-sitemaps", site_url(site, "/"));
    ck_assert_int_eq(site_connections(site), 4);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(site_visit(site, "*", i)->is_resumed, i > 0);
}
