/* hosts - one row for each origin (scheme, hostname and port) that has had a URL queued. Ids rise from 1. */
#pragma once

#include "store/urls.h"

enum host_flag {
    HOST_SEED = 1 << 0,   /* the user gave a URL on it */
    HOST_OPENED = 1 << 1, /* its first address is in tally.opened, and no later one will be */
};

struct host_row {
    uint64_t due; /* its queue's length */
    uint64_t fetched, failed;
    uint64_t pages;     /* as tally.pages, for the pass below */
    uint64_t robots;    /* the URL id of its robots.txt, or 0 */
    int64_t rest_until; /* wall time */
    int64_t rest;       /* the latest one */
    uint32_t pass;
    uint8_t flags;         /* enum host_flag */
    uint8_t last_failure;  /* enum reason */
    uint16_t robots_depth; /* as in its way, so that a link need not read that row; 0 if there is none */
};

struct host_entry {
    uint32_t id;
    struct host_row row;
    struct str origin; /* a view */
};

void hosts_need(struct txn *txn, uint32_t id, struct host_entry *host);
bool hosts_find(struct txn *txn, struct str origin, struct host_entry *host);

/* Moves to the entry after `host->id`. Start at 0; the transaction may be renewed between calls. */
bool hosts_next(struct txn *txn, struct host_entry *host);

/* The id of this origin, which is new if it had none. */
uint32_t hosts_add(struct txn *txn, struct str origin);
void hosts_save(struct txn *txn, const struct host_entry *host);

/* Notes that the user gave this URL. */
void hosts_add_seed(struct txn *txn, const struct url *seed);

/* Whether the user gave an https URL on this hostname, or on a subdomain of it. */
bool hosts_have_https_seed(struct txn *txn, struct str hostname);

/* For urls.c: follows a change of one of the host's URLs. */
void hosts_count(struct txn *txn, const struct url_row *old, const struct url_row *row);
