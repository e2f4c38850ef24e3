#include "spiderd/fetch/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>

static X509_STORE *trusted;
static char *trusted_path; /* "" for the system's */

static X509_STORE *load(const char *path)
{
    X509_STORE *store = mem_check(X509_STORE_new());
    if (*path ? !X509_STORE_load_file(store, path) : !X509_STORE_set_default_paths(store))
        log_fatal("cannot read certificates from %s; give --ca-certificate a file in PEM format",
                  *path ? path : "the system");
    ERR_clear_error();
    /* As curl does: a certificate that the user names is trusted, whether or not it is a root. */
    X509_STORE_set_flags(store, X509_V_FLAG_TRUSTED_FIRST | X509_V_FLAG_PARTIAL_CHAIN);
    return store;
}

static CURLcode on_context(CURL *easy, void *context, void *spider)
{
    const char *path = spider_options(spider)->ca_certificate;
    (void)easy;
    path = path ? path : "";
    if (!trusted || strcmp(path, trusted_path) != 0) {
        X509_STORE_free(trusted);
        free(trusted_path);
        trusted = load(path);
        trusted_path = str_dup(str_of(path));
    }
    SSL_CTX_set1_cert_store(context, trusted);
    /* Browsers take a plain close as the end of a body that has no length, and talk to servers from before
     * RFC 5746. */
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_LEGACY_SERVER_CONNECT);
    return CURLE_OK;
}

void tls_set_up(struct spider *spider, CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_context);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, spider);
}
