/* certificate_cache - decode each certificate once, however many servers send it.
 *
 * OpenSSL 3.0 takes about 0.3 ms to decode a certificate, which is a quarter of a whole connection's cost,
 * and most servers send the same few intermediates. libssl has no hook for this, but it calls d2i_X509(), and
 * a program's own definition of a function goes before a shared library's. So this is d2i_X509(), and it
 * hands out the same object for the same bytes. Only decoding is saved: every chain is still verified. */
#include <openssl/x509.h>
#include <pthread.h>

#include "base/buf.h"
#include "base/hash.h"

enum { SLOTS = 512, LARGEST = 8 * KIB };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A newcomer replaces whatever has the same slot. */
static struct slot {
    struct buf der;
    X509 *certificate;
} slots[SLOTS];

/* With a reference for the caller, or NULL. */
static X509 *find(const struct slot *slot, struct str der)
{
    pthread_mutex_lock(&lock);
    X509 *certificate = str_equal(buf_str(&slot->der), der) ? slot->certificate : NULL;
    if (certificate)
        X509_up_ref(certificate);
    pthread_mutex_unlock(&lock);
    return certificate;
}

static void keep(struct slot *slot, struct str der, X509 *certificate)
{
    pthread_mutex_lock(&lock);
    X509_free(slot->certificate);
    X509_up_ref(certificate);
    slot->certificate = certificate;
    slot->der.len = 0;
    buf_add(&slot->der, der);
    pthread_mutex_unlock(&lock);
}

/* It shares only in the kind of call that libssl makes: into an object that the caller has made, from bytes
 * that are one certificate exactly. A caller with more bytes goes on to change the object, as
 * d2i_X509_AUX() does. */
X509 *d2i_X509(X509 **a, const unsigned char **in, long len)
{
    struct str der = {(const char *)*in, (size_t)len};
    struct slot *slot = a && *a && len > 0 && len <= LARGEST ? &slots[hash_64(der, 0) % SLOTS] : NULL;
    X509 *certificate = slot ? find(slot, der) : NULL;
    if (certificate) {
        X509_free(*a);
        *in += len;
        return *a = certificate;
    }
    certificate = (X509 *)ASN1_item_d2i((ASN1_VALUE **)a, in, len, ASN1_ITEM_rptr(X509));
    if (slot && certificate && (const char *)*in == der.ptr + der.len)
        keep(slot, der, certificate);
    return certificate;
}
