/* tls - the OpenSSL side of libcurl's connections. Left to itself, libcurl reads the trusted certificates
 * again for each connection; here they are read once. */
#pragma once

#include <curl/curl.h>
#include <openssl/types.h>

#include "spiderd/fetch/fetch_message.h"

/* What the connections of one thread share. All zeros is ready for use. */
struct tls {
    X509_STORE *trusted;
    char *trusted_path; /* "" for the system's */
};

/* One transfer's part. It stays unused if the transfer finds a connection that is open already. */
struct tls_handshake {
    struct tls *tls;
    const struct fetch_tls *options;
    SSL_CTX *context;
};

/* `handshake` and `options` must last as long as `easy`. A CA file that cannot be read is fatal. */
void tls_set_up(struct tls_handshake *handshake, struct tls *tls, const struct fetch_tls *options,
                CURL *easy);

/* After a handshake has failed: whether TLS itself went wrong, as by an alert or by bytes that are not TLS.
 * If not, the connection was closed or reset under it. */
bool tls_was_refused(const struct tls_handshake *handshake);

void tls_end(struct tls_handshake *handshake);
void tls_free(struct tls *tls);
