/* log_mark - notice that NATS has lost the end of the log, as it may in a power cut, and make up for it.
 *
 * A node's mark is the latest message of the log that it has sent or received: its sequence number and a hash
 * of its bytes. The number alone would not do, since the server gives the lost numbers to new messages. If
 * the log still has the mark, it has everything before it too. A function that returns false leaves the cause
 * in the connection's `error`. */
#pragma once

#include "cluster/nats.h"
#include "store/store.h"

/* Moves the mark to this message, if that is later. */
void log_mark_advance(struct log_mark *mark, uint64_t sequence, struct str bytes);

bool log_mark_is_lost(struct nats *nats, struct log_mark mark, bool *is_lost);

/* Call it on each new connection, before anything is sent or received. If this node's mark is lost, the node
 * puts all that it has ever sent into its outbox again, and will read the log from the start. */
bool log_mark_recover(struct nats *nats, struct store *store);
