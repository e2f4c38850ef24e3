#include "tests/support/pki.h"

#include <openssl/x509v3.h>

#include "tests/support/site.h"

static void add_extension(X509 *certificate, int nid, const char *value)
{
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, nid, value);
    ck_assert(extension && X509_add_ext(certificate, extension, -1));
    X509_EXTENSION_free(extension);
}

static void save(struct pki *pki, const char *name)
{
    pki->path = scratch_path(scratch_printf("%s.pem", name));
    pki->key_path = scratch_path(scratch_printf("%s.key", name));
    BIO *file = BIO_new_file(pki->path, "w"), *key_file = BIO_new_file(pki->key_path, "w");
    ck_assert(PEM_write_bio_X509(file, pki->certificate) &&
              PEM_write_bio_PrivateKey(key_file, pki->key, NULL, NULL, 0, NULL, NULL));
    BIO_free(file);
    BIO_free(key_file);
    uint8_t *der = NULL;
    int len = i2d_X509(pki->certificate, &der);
    pki->der = scratch_copy((struct str){(const char *)der, (size_t)len});
    OPENSSL_free(der);
}

static const struct pki *issue(const struct pki *issuer, const char *issuer_url, int nid, const char *value)
{
    static int serial;
    /* Connections' threads are still at work when the test exits. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);
    struct pki *pki = scratch_alloc(sizeof *pki);
    const char *name = scratch_printf("certificate-%d", ++serial);
    X509 *certificate = pki->certificate = mem_check(X509_new());
    pki->key = mem_check(EVP_EC_gen("P-256"));
    issuer = issuer ? issuer : pki;
    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC, (const uint8_t *)name,
                               -1, -1, 0);
    X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate));
    X509_set_version(certificate, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(certificate), serial);
    X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY / SECOND);
    X509_gmtime_adj(X509_getm_notAfter(certificate), DAY / SECOND);
    X509_set_pubkey(certificate, pki->key);
    add_extension(certificate, nid, value);
    if (issuer_url)
        add_extension(certificate, NID_info_access, scratch_printf("caIssuers;URI:%s", issuer_url));
    ck_assert(X509_sign(certificate, issuer->key, EVP_sha256()));
    save(pki, name);
    return pki;
}

const struct pki *pki_authority(const struct pki *issuer, const char *issuer_url)
{
    return issue(issuer, issuer_url, NID_basic_constraints, "critical,CA:TRUE");
}

const struct pki *pki_leaf(const struct pki *issuer, const char *issuer_url)
{
    struct buf names = {0};
    buf_add(&names, STR("DNS:localhost,IP:::1"));
    for (int host = 1; host <= SITE_MOST_HOSTS; host++)
        buf_printf(&names, ",IP:127.0.0.%d", host);
    return issue(issuer, issuer_url, NID_subject_alt_name, scratch_take(&names).ptr);
}

const struct pki *pki_leaf_for(const struct pki *issuer, const char *names)
{
    return issue(issuer, NULL, NID_subject_alt_name, names);
}

SSL_CTX *pki_server(const struct pki *leaf, const struct pki *client_authority)
{
    SSL_CTX *context = mem_check(SSL_CTX_new(TLS_server_method()));
    ck_assert(SSL_CTX_use_certificate(context, leaf->certificate) &&
              SSL_CTX_use_PrivateKey(context, leaf->key));
    SSL_CTX_set_session_id_context(context, (const uint8_t *)"test", 4);
    if (client_authority) {
        X509_STORE_add_cert(SSL_CTX_get_cert_store(context), client_authority->certificate);
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    }
    return context;
}
