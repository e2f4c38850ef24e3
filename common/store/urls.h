/* urls - one row for each URL that the crawl has met. Ids rise from 1, in the order of discovery. */
#pragma once

#include "store/queue.h"
#include "store/route.h"
#include "store/store.h"
#include "web/url/url.h"

/* What a URL's queue entry asks for. To reparse is to parse the stored page again. */
enum url_due { DUE_NOTHING, DUE_FETCH, DUE_REPARSE };

enum url_flag {
    URL_OUT_OF_RULES = 1 << 0, /* skipped by the scope's rules, which a better route may satisfy */
    URL_HAS_LINKS = 1 << 1,    /* so a better route to it is worth a reparse */
    URL_NOFOLLOW = 1 << 2,     /* its links were left alone, as it asked */
    URL_NOINDEX = 1 << 3,
    URL_TRUNCATED = 1 << 4,       /* as it came, or when decoded */
    URL_TOO_MANY_LINKS = 1 << 5,  /* the parser stopped at one of its limits */
    URL_COME_BACK = 1 << 6,       /* to be fetched again if it redirects: see cookie_wall.h */
    URL_TRANSIENT = 1 << 7,       /* it failed for a passing cause */
    URL_SEED = 1 << 8,            /* the user gave it */
    URL_FOUND_BARE = 1 << 9,      /* without its session id, while a fetch with the id was due */
    URL_BODY_DAMAGED = 1 << 10,   /* so the fetch that is due must not be conditional */
    URL_HELD_BACK = 1 << 11,      /* its nofollow has kept a new link from the crawl */
    URL_LOOKS_SCRIPTED = 1 << 15, /* it has a script and hardly any text */
};

struct url_row {
    struct route route; /* the best one known */
    uint64_t seq;       /* of its queue entry */
    uint64_t page;      /* the fetch whose head and body are the page today, or 0 */
    uint64_t latest;    /* the latest response, which differs after a 304; page_row.previous leads on */
    uint64_t settled;   /* the latest fetch that is done with */
    uint64_t bytes;     /* of the page, with its content coding removed */
    int64_t retry_at;   /* wall time */
    uint32_t origin;    /* 0 until it is first queued */
    uint32_t pass;      /* in which it was last queued */
    uint16_t status;    /* of `page` */
    uint16_t flags;     /* enum url_flag */
    uint16_t route_version, parsed_version; /* they differ if its links went in under an older route */
    uint8_t state;                          /* enum url_state */
    uint8_t reason;                         /* enum reason */
    uint8_t due;                            /* enum url_due */
    uint8_t follow;                         /* enum follow_level */
    uint8_t attempts;                       /* that have failed since it was queued */
    uint8_t comebacks;                      /* in this pass */
    uint8_t cut_by;                         /* enum url_limit, if it is truncated */
    uint8_t failed_by;                      /* enum url_limit, if it has failed */
    uint8_t band;                           /* enum band. To move a queued URL, change it and save the row */
    uint8_t has_moved;                      /* to another band since it was queued: see queue_cursor.h */
    uint8_t rendering;                      /* enum url_rendering */
    uint8_t spare[5];

    /* See frontier/junk/junk.h. */
    uint64_t charged;  /* 0, or if its page has brought nothing new, 1 more than its shape's `charged` then */
    uint32_t shape;    /* its id within the origin, or 0 */
    uint8_t kin;       /* enum shape_kin */
    uint8_t is_spared; /* it is fetched even if its shape is junk */
    uint8_t unused[2];
};

struct url_entry {
    uint64_t id;
    struct url_row row;
    struct url url; /* a view: as it was first found, and as it is requested */
};

/* A damaged row counts as missing here and in urls_find() and urls_next(), and goes to damage_pass_over(). */
bool urls_get(struct txn *txn, uint64_t id, struct url_entry *entry);

/* For an id that another table gave: a missing row is damage. */
void urls_need(struct txn *txn, uint64_t id, struct url_entry *entry);

/* Finds any spelling that url_key() takes for the same URL, or else the URL that this is an alias of. */
bool urls_find(struct txn *txn, const struct url *url, struct url_entry *entry);

/* The same without aliases. */
bool urls_find_exact(struct txn *txn, const struct url *url, struct url_entry *entry);

/* Notes that a link to `url` was taken for one to the URL `id`, so that reports and exports can follow it. */
void urls_add_alias(struct txn *txn, const struct url *url, uint64_t id);

/* Moves to the entry after `entry->id`. Start at 0; the transaction may be renewed between calls. */
bool urls_next(struct txn *txn, struct url_entry *entry);

/* The same for the URLs that the user gave. */
bool urls_next_seed(struct txn *txn, struct url_entry *entry);

/* The same for those that are URL_TRANSIENT. */
bool urls_next_transient(struct txn *txn, struct url_entry *entry);

/* Calls `each` with the id of every URL on this hostname, or with `whole_domain` on any that ends in the same
 * two labels; and of a few others. `each` may change rows. Returns how many, and stops at `most`. */
uint64_t urls_each_near(struct txn *txn, struct str hostname, bool whole_domain, uint64_t most,
                        void (*each)(void *context, struct txn *txn, uint64_t id), void *context);

/* These two keep the queue, the origins and the totals in step with the row: set `due`, and the seq follows.
 * A new URL's text is the caller's own; after a save, `entry->url` is no longer valid. */
void urls_add(struct txn *txn, struct url_entry *entry);
void urls_save(struct txn *txn, struct url_entry *entry);

/* urls_save(), with another spelling of the same URL, which is the caller's own. */
void urls_respell(struct txn *txn, struct url_entry *entry, const struct url *url);

/* Whether only the head was fetched, to check a link, though the URL has since become wanted for itself. */
static inline bool urls_lacks_body(const struct url_row *row)
{
    return row->cut_by == URL_LIMIT_CHECKED && row->follow != FOLLOW_REDIRECTS;
}

/* Makes the row ask for a fetch, with all its retries. A page that it has stays readable. */
void urls_want_fetch(const struct txn *txn, struct url_row *row);

/* "queued", "fetched", "failed", "skipped" or "elsewhere". */
const char *urls_state_name(enum url_state state);

/* The rest is for the other files of the store. */
struct value;

/* Fills in all but the id. False if the value is not that of a URL, or has a number that is out of range. */
bool urls_decode(const struct value *value, struct url_entry *entry);

struct key urls_index_key(struct txn *txn, const struct url *url);

/* Where the queue entry of a row that is due is. */
struct queue_place urls_place(const struct url_row *row);

/* `sign` is 1 to count the row in the totals, and -1 to take it out again. */
void urls_count(struct totals *totals, const struct url_row *row, int sign);
