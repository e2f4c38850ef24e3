/* tls - the OpenSSL side of libcurl's connections: verification, client certificates, and session resumption.
 *
 * libcurl makes an SSL_CTX for each connection, and has no way to be given one. What can be shared is: the
 * roots, which it would otherwise read again each time, and the sessions. */
#pragma once

#include <curl/curl.h>

#include "spiderd/fetch/fetch_message.h"
#include "spiderd/fetch/trust.h"

/* One transfer's part. It stays unused if the transfer finds a connection that is open already. */
struct tls_handshake {
    /* TLS itself went wrong, as by an alert or by bytes that are not TLS. A handshake that fails without this
     * had its connection closed or reset under it. */
    bool was_refused;
    bool wants_certificate; /* the server has rejected our certificate, or the lack of one */
    struct buf issuer_url;  /* see trust_verify() */

    /* Private. */
    bool was_asked; /* for our certificate */
    struct trust *trust;
    const struct fetch_tls *options;
    SSL_CTX *context;
};

/* For the connections of one thread. Free it after their easy handles. */
struct tls *tls_new(struct trust *trust);
void tls_free(struct tls *tls);

/* `handshake` and `request` must last until tls_end(), which comes after `easy` has been cleaned up. */
void tls_set_up(struct tls *tls, struct tls_handshake *handshake, const struct fetch_request *request,
                CURL *easy);
void tls_end(struct tls_handshake *handshake);
