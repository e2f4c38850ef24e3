/* learn - keep the score of each shape from the samples of its pages, in the transaction that commits their
 * links. Learning from a page twice, as after a kill, does not charge it twice.
 *
 * A page that brings nothing is charged to its shape, and its row remembers that. If a page that it led to
 * pays later, the charge is taken back, so a list pays by what is on it. When a debt falls below JUNK_DEBT,
 * the URLs that were skipped are queued. */
#pragma once

#include "frontier/junk/sample.h"

void learn_from(struct txn *txn, const struct sampler *sampler, const struct sample *sample);

/* Takes back the charges of the URL `id` and of the few that led to it, since it has led to something new. */
void learn_credit(struct txn *txn, uint64_t id);
