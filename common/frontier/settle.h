/* settle - record what the spider reports, so that a kill at any moment loses nothing and counts nothing
 * twice.
 *
 * A fetched page is committed in two parts, by a writer and by a parser. They come in either order, and at
 * least once each. The first leaves an `unsettled` row under the fetch id. The second settles the URL: that
 * row and the queue entry go, and the counts rise. A part that is there already, or whose URL has settled
 * since, is ignored. tests/model checks this. */
#pragma once

#include "frontier/rules.h"
#include "store/notes.h"
#include "store/pages.h"
#include "store/unsettled.h"
#include "store/urls.h"

enum report_kind {
    REPORT_PAGE,          /* a response, for the writer and the parser */
    REPORT_HOP,           /* a redirect of robots.txt, for the writer */
    REPORT_RETRY,         /* a failed attempt, for the writer */
    REPORT_FINAL,         /* a failure or a skip, for the writer */
    REPORT_REPARSE,       /* a stored page, for the parser */
    REPORT_SEED_RESOLVED, /* another node's seed has opened its address range, for the writer */
};

enum report_flag {
    REPORT_TRANSIENT = 1 << 0,      /* the cause may pass, so the next run tries again */
    REPORT_OUT_OF_RULES = 1 << 1,   /* the rules have changed since the URL was queued */
    REPORT_OPENED = 1 << 2,         /* the host is a seed's, and `opened` has its first address's range */
    REPORT_IGNORES_ROBOTS = 1 << 6, /* the fetch was made with robots = ignore */
    REPORT_COOKIES = 1 << 7,        /* the site has cookies, so the same request may get another answer */
};

struct report {
    uint64_t id; /* the fetch id: totals.run in the high bits, so it rises across restarts */
    uint64_t url;
    uint64_t seq;
    uint64_t old_page;  /* url_row.page when the fetch began */
    uint64_t max_size;  /* max-page-size as the fetch had it; it limits decoding too */
    int64_t retry_at;   /* wall */
    int64_t rest_since; /* wall, when the transfer ended; 0 if there was none */
    int64_t rest_until; /* wall, if the server has asked for a rest */
    int64_t rest;
    int64_t elapsed;  /* for the totals */
    uint32_t opened;  /* for the totals */
    uint8_t kind;     /* enum report_kind */
    uint8_t flags;    /* enum report_flag */
    uint8_t reason;   /* enum reason */
    uint8_t attempts; /* that have failed */
    uint8_t limit;    /* the enum url_limit that ended the transfer */
};

enum { REPORT_RUN_SHIFT = 40 };

/* For a body that takes several commits: call it in each. False means that the page is stored already, and
 * that no piece may be put. */
bool settle_begin_body(struct txn *txn, const struct report *report);

/* Puts the row of a page or a hop. Its pieces go in this transaction or earlier ones. */
void settle_written(struct txn *txn, const struct report *report, struct page *page);

/* For a page or a reparse. Its links go in this transaction or earlier ones. */
void settle_parsed(struct txn *txn, const struct report *report, const struct reading *reading);

/* Takes the place of a part that will never come, because the page crashes the workers of that kind. */
void settle_crashed(struct txn *txn, const struct report *report, enum part part, const struct note *note);

/* For REPORT_SEED_RESOLVED. */
void settle_seed_resolved(struct txn *txn, const struct report *report);

/* For a retry, a failure or a skip. */
void settle_noted(struct txn *txn, const struct frontier_rules *rules, const struct report *report,
                  const struct note *note);

/* For a starting spider, once the ring is idle. A page that was written and not parsed is settled and queued
 * for a reparse. Anything less is dropped, and its URL is still queued. */
void settle_recover(struct txn *txn);

/* For a URL that has been blocked, and whose responses have all been removed. */
void settle_forgotten(struct txn *txn, struct url_entry *entry);
