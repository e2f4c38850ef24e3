/* pki - certificates and keys made for one test, and TLS servers that use them. All lasts until it ends.
 *
 *     const struct pki *root = pki_authority(NULL, NULL), *middle = pki_authority(root, NULL);
 *     site_start((struct site_plan){.pages = 1, .tls_context = pki_server(pki_leaf(middle, NULL), NULL)});
 */
#pragma once

#include <openssl/ssl.h>

#include "tests/support/test.h"

struct pki {
    X509 *certificate;
    EVP_PKEY *key;
    const char *path, *key_path; /* in PEM */
    struct str der;
};

/* With no `issuer` it signs itself. `issuer_url` says where the issuer's certificate is, and may be NULL.
 * A leaf is good for localhost and for the addresses of every test site. */
const struct pki *pki_authority(const struct pki *issuer, const char *issuer_url);
const struct pki *pki_leaf(const struct pki *issuer, const char *issuer_url);

/* A leaf for other names, as in "DNS:a.test,IP:127.0.0.9". */
const struct pki *pki_leaf_for(const struct pki *issuer, const char *names);

/* It sends only `leaf`. With a `client_authority`, it demands a client certificate from that one. */
SSL_CTX *pki_server(const struct pki *leaf, const struct pki *client_authority);
