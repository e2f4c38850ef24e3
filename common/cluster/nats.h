/* jet - one connection to NATS, and the crawl's two streams. All libnats calls are here.
 *
 * The log keeps every batch of parcels, under the subject of the node that it is for. The board keeps the
 * latest message on each of its subjects. A jet never reconnects: when a call returns false, read `error`,
 * close the jet and open another. No error shows a password. */
#pragma once

#include <nats/nats.h>

#include "base/buf.h"
#include "base/error.h"
#include "conf/options.h"

enum jet_stream { JET_LOG, JET_BOARD, JET_STREAMS };

/* A subject: {JET_LOG, "to", 2}, {JET_BOARD, "charter", 0}. */
struct topic {
    enum jet_stream stream;
    const char *word;
    uint32_t node;
};

struct jet {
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
bool jet_open(struct jet *jet, const struct options *options);
void jet_close(struct jet *jet);

/* Ends libnats' threads, once the last jet is closed. */
void jet_end(void);

/* Makes the streams that are missing if `may_make`, and gives them this number of replicas. */
bool jet_find_streams(struct jet *jet, bool may_make, int64_t replicas);

/* Returns once JetStream has stored it. `*sequence` becomes its place in the stream. */
bool jet_publish(struct jet *jet, struct topic topic, struct str bytes, uint64_t *sequence);

/* The same, but it fails unless `*sequence` is still the topic's latest message, or 0 and there is none. */
bool jet_replace(struct jet *jet, struct topic topic, struct str bytes, uint64_t *sequence);

/* The topic's latest message; `*sequence` is 0 if there is none. `bytes` is overwritten, and may be NULL. */
bool jet_latest(struct jet *jet, struct topic topic, struct buf *bytes, uint64_t *sequence);

/* The sequence number of the log's latest message. */
bool jet_log_end(struct jet *jet, uint64_t *sequence);

/* Opens the inbox: the topic's messages after `sequence`, in order and with none left out. */
bool jet_listen(struct jet *jet, struct topic topic, uint64_t sequence);

/* `bytes` is a view until the next call. `*sequence` is 0 if nothing came in time. */
bool jet_receive(struct jet *jet, int64_t patience, struct str *bytes, uint64_t *sequence);

/* For all that has been received. */
bool jet_acknowledge(struct jet *jet);

/* Fails if the server has lost the inbox, which would otherwise only be quiet. */
bool jet_check_inbox(struct jet *jet);
