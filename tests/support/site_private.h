/* site_private - what the files of the test site share. */
#pragma once

#include <openssl/ssl.h>
#include <pthread.h>

#include "base/list.h"
#include "tests/support/site.h"

struct site_host {
    struct site *site;
    int number;
    int reservation, listener;
    pthread_t acceptor;
    int at_once, most_at_once;
};

struct site {
    struct site_plan plan;
    int port;
    SSL_CTX *tls;

    pthread_mutex_t mutex; /* guards all below, and the hosts' counts */
    pthread_cond_t changed;
    struct site_host hosts[1 + SITE_MOST_HOSTS]; /* the first only counts, for all of them */
    bool stopped;
    struct list exchanges;
    int connections;

    struct site_route *routes;
    int *uses; /* of each route */

    int hold_after, held;
    bool released;

    struct visit **log;
    size_t log_count, log_capacity;
};

/* One connection, and the request on it that is being answered. */
struct exchange {
    struct list node;
    struct site_host *host;
    int fd, number;
    SSL *tls;
    const struct visit *visit;
    void *context;
    bool unanswered, keep_alive;
};

/* Answers the requests on a connection until either side ends it. */
void exchange_serve(struct exchange *exchange);

/* `pattern` is a path, or the start of one and a star. */
bool site_path_matches(const char *pattern, const char *path);

/* The generated page that a request asks for, or -1. */
int site_page_of(const struct site *site, const struct visit *visit);
void site_page_write(const struct site *site, int page, struct buf *out);

SSL_CTX *site_tls_context(void);
