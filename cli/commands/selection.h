/* selection - the URLs that `recrawl` is to fetch again, if it is given operands or filters. With both, a URL
 * must be among the operands and pass the filters. */
#pragma once

#include "base/set.h"
#include "proc/crawl.h"
#include "report/filter.h"

struct selection {
    bool is_under_way; /* the last pass was killed or stopped, so it goes on in place of a new one */
    bool is_partial;   /* or else the pass is over all URLs, and the rest is unused */
    struct filter filter;
    struct set named; /* hashes of the operands' ids */
};

/* A URL that the crawl does not know or may not fetch is fatal, and so is a choice of nothing. */
void selection_read(struct selection *selection, struct crawl *crawl, const struct args *args);

/* Begins a pass, unless one is under way. It is a seeding_hook, whose context is the selection. */
void selection_begin_pass(struct txn *txn, void *context);

/* Queues the chosen URLs that this pass has not had yet, renewing the write transaction as it goes. */
void selection_queue(const struct selection *selection, struct txn *txn);

void selection_free(struct selection *selection);
