/* trust - the certificates that servers' chains are verified with: the trusted roots, and the intermediates
 * that have been fetched for servers that leave theirs out. Any thread may use it. */
#pragma once

#include <openssl/x509.h>

#include "base/buf.h"

struct trust *trust_new(void);
void trust_free(struct trust *trust);

/* The roots in a PEM file, or with NULL the system's, for the caller to X509_STORE_free(). They are read
 * again only when the path changes. A file that cannot be read is fatal. */
X509_STORE *trust_roots(struct trust *trust, const char *path);

/* Keeps what an issuer's URL gave: one certificate in DER or PEM, or several in PKCS #7. They are never
 * trusted, only tried as links to a root. Anything else is kept as "no certificate". */
void trust_add_issuer(struct trust *trust, struct str url, struct str file);
bool trust_has_issuer(struct trust *trust, struct str url);

/* X509_verify_cert(), with those intermediates. If it fails for lack of an issuer, and a certificate names an
 * http URL for that issuer which has not been tried, `wanted` becomes the URL. It may be NULL. */
int trust_verify(struct trust *trust, X509_STORE_CTX *verification, struct buf *wanted);
