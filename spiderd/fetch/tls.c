#include "spiderd/fetch/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>

/* libcurl keeps sessions in a share handle, but only 8 in each. So origins are spread over many. */
enum { SHARES = 256 };

/* A resumed session is not verified again, so it is good only with the roots that it was verified against. */
struct sessions {
    struct sessions *next;
    CURLSH *shares[SHARES]; /* each is made when it is first needed */
    char roots_path[];
};

struct tls {
    struct trust *trust;
    struct sessions *sessions;
};

struct tls *tls_new(struct trust *trust)
{
    struct tls *tls = mem_alloc(sizeof *tls);
    *tls = (struct tls){.trust = trust};
    return tls;
}

void tls_free(struct tls *tls)
{
    while (tls->sessions) {
        struct sessions *sessions = tls->sessions;
        tls->sessions = sessions->next;
        for (size_t i = 0; i < SHARES; i++)
            curl_share_cleanup(sessions->shares[i]);
        free(sessions);
    }
    free(tls);
}

static CURLSH *share_for(struct tls *tls, const struct fetch_request *request)
{
    struct str path = str_of(request->tls.ca_certificate);
    struct sessions *sessions = tls->sessions;
    while (sessions && !str_equal(str_of(sessions->roots_path), path))
        sessions = sessions->next;
    if (!sessions) {
        sessions = mem_zalloc(sizeof *sessions + path.len + 1);
        str_copy_to(sessions->roots_path, path.len + 1, path);
        sessions->next = tls->sessions;
        tls->sessions = sessions;
    }
    CURLSH **share = &sessions->shares[request->key % SHARES];
    if (!*share) {
        *share = mem_check(curl_share_init());
        curl_share_setopt(*share, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    }
    return *share;
}

/* NULL once the transfer that made the connection has ended. */
static struct tls_handshake *handshake_of(const SSL *ssl)
{
    return SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
}

static bool is_about_our_certificate(int alert)
{
    return alert == SSL_AD_CERTIFICATE_REQUIRED || alert == SSL_AD_HANDSHAKE_FAILURE ||
           alert == SSL_AD_UNKNOWN_CA ||
           (alert >= SSL_AD_BAD_CERTIFICATE && alert <= SSL_AD_CERTIFICATE_UNKNOWN);
}

/* libcurl gives one code for every failed handshake, so OpenSSL's own verdict is noted here. In TLS 1.3 an
 * alert about our certificate comes only after the handshake. */
static void on_progress(const SSL *ssl, int where, int value)
{
    struct tls_handshake *handshake = handshake_of(ssl);
    unsigned long error = where == SSL_CB_CONNECT_EXIT && value <= 0 ? ERR_peek_error() : 0;
    if (!handshake)
        return;
    if (ERR_GET_LIB(error) == ERR_LIB_SSL && ERR_GET_REASON(error) != SSL_R_UNEXPECTED_EOF_WHILE_READING)
        handshake->was_refused = true;
    handshake->was_asked |= SSL_get_state(ssl) == TLS_ST_CR_CERT_REQ;
    if (where == SSL_CB_READ_ALERT && handshake->was_asked && is_about_our_certificate(value & 0xff))
        handshake->wants_certificate = true;
}

static int verify(X509_STORE_CTX *verification, void *trust)
{
    const SSL *ssl = X509_STORE_CTX_get_ex_data(verification, SSL_get_ex_data_X509_STORE_CTX_idx());
    struct tls_handshake *handshake = handshake_of(ssl);
    return trust_verify(trust, verification, handshake ? &handshake->issuer_url : NULL);
}

static void leave_context(struct tls_handshake *handshake)
{
    if (handshake->context)
        SSL_CTX_set_app_data(handshake->context, NULL);
    SSL_CTX_free(handshake->context);
}

static CURLcode on_context(CURL *easy, void *context, void *argument)
{
    struct tls_handshake *handshake = argument;
    (void)easy;
    leave_context(handshake); /* an earlier one was for the proxy */
    SSL_CTX_up_ref(context);
    handshake->context = context;
    SSL_CTX_set_app_data(context, handshake);
    /* Not the usual store, which libcurl goes on to change, and to replace with one that it has cached. */
    SSL_CTX_set0_verify_cert_store(context,
                                   trust_roots(handshake->trust, handshake->options->ca_certificate));
    SSL_CTX_set_cert_verify_callback(context, verify, handshake->trust);
    SSL_CTX_set_info_callback(context, on_progress);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS); /* 34 KiB less for each idle connection */
    /* Browsers take a plain close as the end of a body that has no length, and talk to servers from before
     * RFC 5746. */
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_LEGACY_SERVER_CONNECT);
    return CURLE_OK;
}

void tls_set_up(struct tls *tls, struct tls_handshake *handshake, const struct fetch_request *request,
                CURL *easy)
{
    const struct fetch_tls *options = &request->tls;
    *handshake = (struct tls_handshake){.trust = tls->trust, .options = options};
    curl_easy_setopt(easy, CURLOPT_SHARE, share_for(tls, request));
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_context);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, handshake);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, options->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, options->insecure ? 0L : 2L);
    if (!options->certificate)
        return;
    curl_easy_setopt(easy, CURLOPT_SSLCERT, options->certificate);
    curl_easy_setopt(easy, CURLOPT_SSLKEY, options->private_key);
    curl_easy_setopt(easy, CURLOPT_KEYPASSWD, ""); /* or OpenSSL asks at the terminal for an encrypted key */
}

void tls_end(struct tls_handshake *handshake)
{
    leave_context(handshake);
    buf_free(&handshake->issuer_url);
}
