/* nats - one connection to NATS, and the crawl's two streams. All libnats calls are here.
 *
 * The log keeps every batch of messages, under the subject of the node that it is for. The board keeps the
 * latest message on each of its subjects. A connection never reconnects: when a call returns false, read
 * `error`, close the connection and open another. No error shows a password. */
#pragma once

#include <nats/nats.h>

#include "base/buf.h"
#include "base/error.h"
#include "conf/options.h"

enum nats_stream { NATS_LOG, NATS_BOARD, NATS_STREAMS };

/* A subject: {NATS_LOG, "to", 2}, {NATS_BOARD, "charter", 0}. */
struct topic {
    enum nats_stream stream;
    const char *word;
    uint32_t node;
};

struct nats {
    struct error error;
    bool is_hopeless; /* the trouble is in the options, so waiting will not mend it */

    /* Private. */
    char name[80];
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *inbox;
    natsMsg *message; /* the latest from the inbox */
    uint64_t delivered;
};

/* Close it even if this fails. */
bool nats_open(struct nats *nats, const struct options *options);
void nats_close(struct nats *nats);

/* Ends libnats' threads, once the last connection is closed. */
void nats_end(void);

/* Makes the streams that are missing if `may_make`, and gives them this number of replicas. */
bool nats_find_streams(struct nats *nats, bool may_make, int64_t replicas);

/* Returns once JetStream has stored it. `*sequence` becomes its place in the stream. */
bool nats_publish(struct nats *nats, struct topic topic, struct str bytes, uint64_t *sequence);

/* The same, but it fails unless `*sequence` is still the topic's latest message, or 0 and there is none. */
bool nats_replace(struct nats *nats, struct topic topic, struct str bytes, uint64_t *sequence);

/* The topic's latest message; `*sequence` is 0 if there is none. `bytes` is overwritten, and may be NULL. */
bool nats_latest(struct nats *nats, struct topic topic, struct buf *bytes, uint64_t *sequence);

/* Appends the bytes of the log's message with this sequence number, if it has one. */
bool nats_log_message(struct nats *nats, uint64_t sequence, struct buf *bytes);

/* The server's max_payload: the most bytes that it takes in one message. */
size_t nats_largest_message(const struct nats *nats);

/* The sequence number of the log's latest message. */
bool nats_log_end(struct nats *nats, uint64_t *sequence);

/* Opens the inbox: the topic's messages after `sequence`, in order and with none left out. */
bool nats_listen(struct nats *nats, struct topic topic, uint64_t sequence);

/* `bytes` is a view until the next call. `*sequence` is 0 if nothing came in time. */
bool nats_receive(struct nats *nats, int64_t patience, struct str *bytes, uint64_t *sequence);

/* For all that has been received. */
bool nats_acknowledge(struct nats *nats);

/* Fails if the server has lost the inbox, which would otherwise only be quiet. */
bool nats_check_inbox(struct nats *nats);
