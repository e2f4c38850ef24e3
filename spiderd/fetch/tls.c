#include "spiderd/fetch/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>

#include "base/log.h"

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

static X509_STORE *trusted(struct tls *tls, const char *path)
{
    path = path ? path : "";
    if (!tls->trusted || strcmp(path, tls->trusted_path) != 0) {
        tls_free(tls);
        tls->trusted = load(path);
        tls->trusted_path = str_dup(str_of(path));
    }
    return tls->trusted;
}

/* libcurl gives one code for every failed handshake, so OpenSSL's own verdict is noted here. The note is kept
 * in the context, which is this connection's alone, because a connection can outlive its transfer. */
static void on_progress(const SSL *ssl, int where, int result)
{
    unsigned long error = where == SSL_CB_CONNECT_EXIT && result <= 0 ? ERR_peek_error() : 0;
    SSL_CTX *context = SSL_get_SSL_CTX(ssl);
    if (ERR_GET_LIB(error) == ERR_LIB_SSL && ERR_GET_REASON(error) != SSL_R_UNEXPECTED_EOF_WHILE_READING)
        SSL_CTX_set_app_data(context, context);
}

bool tls_was_refused(const struct tls_handshake *handshake)
{
    return !handshake->context || SSL_CTX_get_app_data(handshake->context);
}

static CURLcode on_context(CURL *easy, void *context, void *argument)
{
    struct tls_handshake *handshake = argument;
    (void)easy;
    tls_end(handshake); /* an earlier one was for the proxy */
    SSL_CTX_up_ref(context);
    handshake->context = context;
    SSL_CTX_set1_cert_store(context, trusted(handshake->tls, handshake->options->ca_certificate));
    SSL_CTX_set_info_callback(context, on_progress);
    /* Browsers take a plain close as the end of a body that has no length, and talk to servers from before
     * RFC 5746. */
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_LEGACY_SERVER_CONNECT);
    return CURLE_OK;
}

void tls_set_up(struct tls_handshake *handshake, struct tls *tls, const struct fetch_tls *options, CURL *easy)
{
    *handshake = (struct tls_handshake){.tls = tls, .options = options};
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_context);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, handshake);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, options->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, options->insecure ? 0L : 2L);
}

void tls_end(struct tls_handshake *handshake)
{
    SSL_CTX_free(handshake->context);
    handshake->context = NULL;
}

void tls_free(struct tls *tls)
{
    X509_STORE_free(tls->trusted);
    free(tls->trusted_path);
}
