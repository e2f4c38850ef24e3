/* parcel - one thing that a node tells another, and the outbox where it waits until JetStream has it. */
#pragma once

#include "store/urls.h"

enum parcel_kind {
    PARCEL_LINK,  /* a URL that the receiver owns */
    PARCEL_SEED,  /* a seed that the sender owns */
    PARCEL_SCOPE, /* where a seed's redirect has led */
    PARCEL_KINDS
};

enum { PARCEL_TO_ALL = 0 };

struct parcel {
    enum parcel_kind kind;
    struct str url;
    struct way way; /* without `via`, since ids differ from node to node */
    struct {
        struct str url; /* or empty */
        uint32_t depth;
        uint8_t embeds, reach;
    } referrer;
};

/* Takes one off the front of `*rest`, as a view. False if that is not a parcel. Its URLs are not checked. */
bool parcel_decode(struct str *rest, struct parcel *parcel);

/* Adds it to the outbox. Its texts may be views of this transaction. */
void parcel_post(struct txn *txn, uint32_t node, const struct parcel *parcel);

/* Moves `*id` to the next one in the outbox, the oldest first, and gives it encoded. Start at 0. */
bool parcel_next(struct txn *txn, uint64_t *id, uint32_t *node, struct str *encoded);

void parcel_remove_through(struct txn *txn, uint64_t last);
uint64_t parcel_count(struct txn *txn);
