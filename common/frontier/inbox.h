/* inbox - take in the links, seeds and growth of the scope that other nodes of a cluster have posted. */
#pragma once

#include "frontier/rules.h"
#include "store/message.h"

/* Taking in a message twice changes nothing. It may ask for a rescan.
 * False, with nothing changed, if its URLs are not valid. */
bool inbox_receive(struct txn *txn, const struct frontier_rules *rules, const struct message *message);
