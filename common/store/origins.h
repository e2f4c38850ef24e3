/* origins - one row for each origin (scheme, hostname and port) that has had a URL queued. Ids rise from 1.
 */
#pragma once

#include "store/urls.h"

enum origin_flag {
    ORIGIN_SEED = 1 << 0,   /* the user gave a URL on it */
    ORIGIN_OPENED = 1 << 1, /* its first address is in totals.opened, and no later one will be */
};

struct origin_row {
    uint64_t due; /* its queue's length */
    uint64_t fetched, failed;
    uint64_t pages;     /* as totals.pages, for the pass below */
    uint64_t robots;    /* the URL id of its robots.txt, or 0 */
    int64_t rest_until; /* wall time */
    int64_t rest;       /* how long the latest rest was */
    uint32_t pass;
    uint8_t flags;        /* enum origin_flag */
    uint8_t last_failure; /* enum reason */
    uint16_t
        robots_depth;   /* the depth of that URL, to save reading its row for each link; 0 if there is none */
    int64_t rest_since; /* wall time, when the rest began; 0 if that is not known */
    uint64_t rest_fetch; /* the id of the fetch that the rest follows */
};

struct origin_entry {
    uint32_t id;
    struct origin_row row;
    struct str name; /* a view */
};

void origins_need(struct txn *txn, uint32_t id, struct origin_entry *origin);
bool origins_find(struct txn *txn, struct str name, struct origin_entry *origin);

/* Moves to the entry after `origin->id`. Start at 0; the transaction may be renewed between calls. */
bool origins_next(struct txn *txn, struct origin_entry *origin);

/* The id of this origin, which is new if it had none. */
uint32_t origins_add(struct txn *txn, struct str name);
void origins_save(struct txn *txn, const struct origin_entry *origin);

/* Notes that the user gave this URL. */
void origins_add_seed(struct txn *txn, const struct url *seed);

/* Whether the user gave an https URL on this hostname, or on a subdomain of it. */
bool origins_have_https_seed(struct txn *txn, struct str hostname);

/* For urls.c: updates the origin's counts when one of its URLs changes. */
void origins_count(struct txn *txn, const struct url_row *old, const struct url_row *row);
