/* fetch_message - what goes into the fetch layer, and what comes out. fetch.h has the calls. */
#pragma once

#include "base/error.h"
#include "spiderd/fetch/download.h"
#include "web/reason.h"
#include "web/url/address.h"
#include "web/url/url.h"

/* Where to connect. The fetch layer looks up no server's name: the caller has done so, for its guard. */
struct fetch_endpoint {
    const char *proxy; /* or NULL */
    bool has_address;  /* false only if the proxy resolves the name */
    struct address address;
    uint8_t choice; /* for the caller: which of the hostname's addresses this is */
};

struct fetch_tls {
    bool insecure;              /* accept any certificate */
    const char *ca_certificate; /* a PEM file to trust in place of the system's roots, or NULL */
    const char *certificate;    /* a PEM file to show a server that asks for one, or NULL */
    const char *private_key;    /* NULL if it is in that file */
};

enum fetch_client {
    FETCH_ANY_HTTP, /* libcurl, with HTTP/2 if the server offers it */
    FETCH_HTTP1,    /* libcurl, with HTTP/1.1 */
    FETCH_LENIENT,  /* our own HTTP/1.1 client, for a server whose responses were `is_malformed` */
};

struct fetch_request {
    const char *method; /* NULL for GET */
    struct url url;
    struct str headers; /* "Name: value\r\n" lines. An empty value suppresses a header that we would add */
    struct str body;
    const char *user, *password; /* for HTTP authentication, or NULL */
    bool uses_digest; /* wait for a challenge, and prefer Digest. Otherwise Basic is sent unasked */

    struct fetch_endpoint endpoint;
    struct fetch_tls tls;
    enum fetch_client client;
    uint32_t key; /* only requests with the same key share connections; use one for each origin */

    int64_t timeout;  /* the longest silence */
    int64_t max_time; /* for the whole exchange */
    int64_t max_size; /* of the response's body, as it comes */
    bool in_memory;   /* never move that body to a spool file, since the caller will read it */
    bool needs_whole; /* a part of that body is useless, so a doubtful end counts as `is_malformed` */

    /* If set, this is asked once the head has come, and false ends the transfer with FETCH_UNWANTED. It may
     * run in another thread, so it must look at nothing but its arguments. */
    bool (*wants_body)(struct str head, struct str argument);
    struct str wants_body_argument;
};

/* Whether it is sent with a Content-Length, as even an empty POST is. */
static inline bool fetch_request_has_body(const struct fetch_request *request)
{
    struct str method = str_of(request->method);
    return request->body.len || str_equal(method, STR("POST")) || str_equal(method, STR("PUT"));
}

/* Whether it may be sent a second time. A POST may not. */
static inline bool fetch_request_is_safe(const struct fetch_request *request)
{
    struct str method = str_of(request->method);
    return !method.len || str_equal(method, STR("GET")) || str_equal(method, STR("HEAD"));
}

enum fetch_fault {
    FETCH_OK,
    FETCH_CANCELLED, /* by the caller */
    FETCH_UNWANTED,  /* by `wants_body` */
    FETCH_BODY_SIZE, /* over `max_size` */
    FETCH_HEAD_SIZE,
    FETCH_MAX_TIME,
    FETCH_TIMEOUT,
    FETCH_DNS,         /* the proxy's name did not resolve */
    FETCH_UNREACHABLE, /* connect() failed; `os_error` says why */
    FETCH_PROXY_LOGIN, /* the head is the proxy's 407, not the server's */
    FETCH_DISCONNECT,
    FETCH_HEAD_CUT, /* an orderly close within the head */
    FETCH_TLS,
    FETCH_CERTIFICATE,        /* the server's */
    FETCH_CLIENT_CERTIFICATE, /* ours cannot be read, or the server wants another */
    FETCH_HTTP2,
    FETCH_PROTOCOL,
};

struct fetch_error {
    enum fetch_fault fault;
    enum reason reason; /* the user's word for it; REASON_NONE for the first three faults */
    bool may_pass;      /* a retry is worth it */
    bool is_silence;    /* it may pass, and the server said nothing at all */
    bool is_malformed;  /* libcurl refused what a browser may accept: ask again with FETCH_LENIENT */
    bool needs_http1;   /* HTTP/2 failed, and it is safe to ask again with FETCH_HTTP1 */
    bool connected;     /* the request was sent */
    int os_error;       /* errno, or 0 */
    struct error detail;
    struct buf issuer_url; /* with FETCH_CERTIFICATE: where a missing issuer is; see fetch_add_issuer() */
};

/* A response may have a head, part of a body and an error, all at once. */
struct fetch_response {
    struct buf head;      /* the final one, without any 1xx before it */
    bool has_head;        /* all of it has come */
    struct download body; /* still in its content coding */
    int64_t began_wall;
    int64_t duration;
    struct fetch_error error;
};
