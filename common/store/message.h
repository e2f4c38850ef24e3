/* message - one thing that a node tells another, and the outbox where it waits until JetStream has it. */
#pragma once

#include "store/urls.h"

enum message_kind {
    MESSAGE_LINK,  /* a URL that the receiver owns */
    MESSAGE_SEED,  /* a seed that the sender owns */
    MESSAGE_SCOPE, /* where a seed's redirect has led */
    MESSAGE_KINDS
};

enum { MESSAGE_TO_ALL = 0 };

struct message {
    enum message_kind kind;
    struct str url;
    struct route route; /* without `via`, since ids differ from node to node */
    struct {
        struct str url; /* or empty */
        uint32_t depth;
        uint8_t embeds, follow;
    } referrer;
};

/* Takes one off the front of `*rest`, as a view. False if that is not a message. Its URLs are not checked. */
bool message_decode(struct str *rest, struct message *message);

/* Adds it to the outbox. Its texts may be views of this transaction. */
void message_post(struct txn *txn, uint32_t node, const struct message *message);

/* Moves `*id` to the next one in the outbox, the oldest first, and gives it encoded. Start at 0. */
bool message_next(struct txn *txn, uint64_t *id, uint32_t *node, struct str *encoded);

void message_remove_through(struct txn *txn, uint64_t last);
uint64_t message_count(struct txn *txn);
