#include "spiderd/fetch/trust.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/map.h"

enum {
    MOST_ISSUERS = 256, /* URLs kept; the oldest makes way */
    MOST_IN_A_FILE = 8, /* certificates */
    LONGEST_CHAIN = 12, /* that is extended, so that issuers which name each other come to an end */
    LONGEST_URL = 1024,
};

struct issuer {
    size_t number; /* how many were added before it */
    char *url;
    STACK_OF(X509) * certificates;
};

struct trust {
    pthread_mutex_t lock;
    X509_STORE *roots;
    char *roots_path; /* "" for the system's */
    struct map by_url;
    struct issuer issuers[MOST_ISSUERS];
    size_t added;
};

struct trust *trust_new(void)
{
    struct trust *trust = mem_zalloc(sizeof *trust);
    pthread_mutex_init(&trust->lock, NULL);
    return trust;
}

static void forget(struct trust *trust, struct issuer *issuer)
{
    if (issuer->url)
        map_remove(&trust->by_url, str_of(issuer->url));
    sk_X509_pop_free(issuer->certificates, X509_free);
    free(issuer->url);
}

void trust_free(struct trust *trust)
{
    for (size_t i = 0; i < MOST_ISSUERS; i++)
        forget(trust, &trust->issuers[i]);
    map_free(&trust->by_url);
    X509_STORE_free(trust->roots);
    free(trust->roots_path);
    free(trust);
}

static X509_STORE *load_roots(const char *path)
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

X509_STORE *trust_roots(struct trust *trust, const char *path)
{
    path = path ? path : "";
    pthread_mutex_lock(&trust->lock);
    if (!trust->roots || strcmp(path, trust->roots_path) != 0) {
        X509_STORE_free(trust->roots);
        free(trust->roots_path);
        trust->roots = load_roots(path);
        trust->roots_path = str_dup(str_of(path));
    }
    X509_STORE *roots = trust->roots;
    X509_STORE_up_ref(roots);
    pthread_mutex_unlock(&trust->lock);
    return roots;
}

/* A PEM header can ask for a password, which OpenSSL would then read from the terminal. */
static int no_password(char *password, int size, int is_for_writing, void *context)
{
    (void)password, (void)size, (void)is_for_writing, (void)context;
    return -1;
}

static STACK_OF(X509) * decode(struct str file)
{
    STACK_OF(X509) *certificates = mem_check(sk_X509_new_null());
    const uint8_t *bytes = (const uint8_t *)(file.len ? file.ptr : "");
    BIO *text = mem_check(BIO_new_mem_buf(bytes, (int)file.len));
    X509 *one = d2i_X509(NULL, &(const uint8_t *){bytes}, (long)file.len);
    one = one ? one : PEM_read_bio_X509(text, NULL, no_password, NULL);
    if (one)
        X509_add_cert(certificates, one, X509_ADD_FLAG_UP_REF);
    PKCS7 *bundle = d2i_PKCS7(NULL, &bytes, (long)file.len);
    if (bundle && PKCS7_type_is_signed(bundle) && bundle->d.sign &&
        sk_X509_num(bundle->d.sign->cert) <= MOST_IN_A_FILE)
        X509_add_certs(certificates, bundle->d.sign->cert, X509_ADD_FLAG_UP_REF);
    PKCS7_free(bundle);
    X509_free(one);
    BIO_free(text);
    ERR_clear_error();
    return certificates;
}

void trust_add_issuer(struct trust *trust, struct str url, struct str file)
{
    STACK_OF(X509) *certificates = decode(file);
    pthread_mutex_lock(&trust->lock);
    struct issuer *issuer = map_get(&trust->by_url, url);
    issuer = issuer ? issuer : &trust->issuers[trust->added % MOST_ISSUERS];
    forget(trust, issuer);
    *issuer = (struct issuer){trust->added++, str_dup(url), certificates};
    map_put(&trust->by_url, str_of(issuer->url), issuer);
    pthread_mutex_unlock(&trust->lock);
}

bool trust_has_issuer(struct trust *trust, struct str url)
{
    pthread_mutex_lock(&trust->lock);
    bool has = map_get(&trust->by_url, url);
    pthread_mutex_unlock(&trust->lock);
    return has;
}

/* Replaces `url` by the certificate's first http URL of "CA Issuers" (RFC 5280, 4.2.2.1), or by nothing. */
static void find_issuer_url(const X509 *certificate, struct buf *url)
{
    AUTHORITY_INFO_ACCESS *all = X509_get_ext_d2i(certificate, NID_info_access, NULL, NULL);
    url->len = 0;
    for (int i = 0; i < sk_ACCESS_DESCRIPTION_num(all) && !url->len; i++) {
        const ACCESS_DESCRIPTION *access = sk_ACCESS_DESCRIPTION_value(all, i);
        if (OBJ_obj2nid(access->method) != NID_ad_ca_issuers || access->location->type != GEN_URI)
            continue;
        const ASN1_IA5STRING *uri = access->location->d.uniformResourceIdentifier;
        struct str text = {(const char *)ASN1_STRING_get0_data(uri), (size_t)ASN1_STRING_length(uri)};
        if (str_starts_nocase(text, STR("http://")) && text.len <= LONGEST_URL &&
            str_find_char(text, '\0') == STR_NONE)
            buf_add(url, text);
    }
    AUTHORITY_INFO_ACCESS_free(all);
}

/* Adds the fetched issuers of these certificates, and theirs. A chain gets only those whose URL it names, so
 * that one site cannot slip a false issuer into the chain of another. Returns `added` as it was. */
static size_t extend(struct trust *trust, STACK_OF(X509) * chain)
{
    struct buf url = {0};
    pthread_mutex_lock(&trust->lock);
    size_t added = trust->added;
    for (int i = 0; added && i < sk_X509_num(chain) && sk_X509_num(chain) < LONGEST_CHAIN; i++) {
        find_issuer_url(sk_X509_value(chain, i), &url);
        const struct issuer *issuer = url.len ? map_get(&trust->by_url, buf_str(&url)) : NULL;
        if (issuer)
            X509_add_certs(chain, issuer->certificates, X509_ADD_FLAG_UP_REF | X509_ADD_FLAG_NO_DUP);
    }
    pthread_mutex_unlock(&trust->lock);
    buf_free(&url);
    return added;
}

/* Whether the URL was among the first so many. One that another thread has added since has not been tried. */
static bool was_tried(struct trust *trust, struct str url, size_t added)
{
    pthread_mutex_lock(&trust->lock);
    const struct issuer *issuer = map_get(&trust->by_url, url);
    bool was = issuer && issuer->number < added;
    pthread_mutex_unlock(&trust->lock);
    return was;
}

static bool lacks_issuer(const X509_STORE_CTX *verification)
{
    int error = X509_STORE_CTX_get_error(verification);
    return error == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY ||
           error == X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE;
}

int trust_verify(struct trust *trust, X509_STORE_CTX *verification, struct buf *wanted)
{
    STACK_OF(X509) *sent = X509_STORE_CTX_get0_untrusted(verification);
    STACK_OF(X509) *offered = mem_check(X509_chain_up_ref(sent));
    size_t added = extend(trust, offered);
    X509_STORE_CTX_set0_untrusted(verification, offered);
    int result = X509_verify_cert(verification);
    X509_STORE_CTX_set0_untrusted(verification, sent);
    if (result <= 0 && wanted && lacks_issuer(verification)) {
        STACK_OF(X509) *built = X509_STORE_CTX_get0_chain(verification);
        find_issuer_url(sk_X509_value(built, sk_X509_num(built) - 1), wanted);
        if (wanted->len && was_tried(trust, buf_str(wanted), added))
            wanted->len = 0;
    }
    sk_X509_pop_free(offered, X509_free);
    return result;
}
