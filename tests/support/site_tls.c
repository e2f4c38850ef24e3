/* site_tls - a key and a self-signed certificate, made when a test first needs them. */
#include <openssl/x509v3.h>

#include "tests/support/site_private.h"

static SSL_CTX *context;
static const char *certificate_path;

static void add_names(X509 *certificate)
{
    struct buf names = {0};
    buf_add(&names, STR("DNS:localhost,IP:::1"));
    for (int host = 1; host <= SITE_MOST_HOSTS; host++)
        buf_printf(&names, ",IP:127.0.0.%d", host);
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, buf_cstr(&names));
    ck_assert(extension && X509_add_ext(certificate, extension, -1));
    X509_EXTENSION_free(extension);
    buf_free(&names);
}

static X509 *make_certificate(EVP_PKEY *key)
{
    X509 *certificate = mem_check(X509_new());
    X509_NAME *name = X509_get_subject_name(certificate);
    X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, (const unsigned char *)"ringcrawl tests", -1, -1, 0);
    X509_set_issuer_name(certificate, name);
    X509_set_version(certificate, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1);
    X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY / SECOND);
    X509_gmtime_adj(X509_getm_notAfter(certificate), DAY / SECOND);
    X509_set_pubkey(certificate, key);
    add_names(certificate);
    ck_assert(X509_sign(certificate, key, EVP_sha256()));
    return certificate;
}

SSL_CTX *site_tls_context(void)
{
    if (context)
        return context;
    /* Connections' threads are still at work when the test exits. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);
    EVP_PKEY *key = mem_check(EVP_EC_gen("P-256"));
    X509 *certificate = make_certificate(key);
    context = mem_check(SSL_CTX_new(TLS_server_method()));
    ck_assert(SSL_CTX_use_certificate(context, certificate) && SSL_CTX_use_PrivateKey(context, key));

    certificate_path = scratch_path("certificate.pem");
    BIO *file = BIO_new_file(certificate_path, "w");
    ck_assert(file && PEM_write_bio_X509(file, certificate));
    BIO_free(file);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return context;
}

const char *site_certificate(void)
{
    site_tls_context();
    return certificate_path;
}
