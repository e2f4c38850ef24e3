/* pages - every stored response, by fetch id. Ids rise with time, across restarts and passes.
 *
 * A body is kept as it came, less any chunked framing, in pieces that are compressed one by one. A row is
 * written before its URL is settled, so a scan can meet one that no URL leads to yet. */
#pragma once

#include "base/hash.h"
#include "base/sink.h"
#include "store/packer.h"
#include "store/store.h"
#include "web/url/address.h"

enum { PAGES_PIECE = 1 * MIB };

enum page_truncation {
    PAGE_WHOLE,
    PAGE_CUT_LENGTH,
    PAGE_CUT_TIME,
    PAGE_CUT_DISCONNECT,
    PAGE_ONLY_HEAD, /* of a large file that check-links only checks */
};

enum page_packing { PAGE_PLAIN, PAGE_DEFLATE };

struct page_row {
    uint64_t url;      /* its URL's id */
    uint64_t previous; /* that URL's response before this one, or 0 */
    uint64_t body_of;  /* the fetch that holds the body: this one, or an earlier one if it is the same */
    int64_t time;      /* wall, when the request began */
    int64_t duration;
    uint64_t size;          /* of the body that came with this response */
    struct hash128 digest;  /* of that */
    struct address address; /* all zeros behind a proxy */
    uint32_t pass;
    uint32_t url_len, request_len;
    uint16_t status;
    uint8_t truncation;      /* enum page_truncation */
    uint8_t packing;         /* enum page_packing */
    uint8_t attempts;        /* that failed before it */
    uint8_t hop;             /* a redirect on the way to a robots.txt: it settles nothing */
    uint8_t confirms_damage; /* a 304 for a body that is damaged, so the URL has to be fetched again */
    uint8_t spare[5];
};

struct page {
    uint64_t id;
    struct page_row row;
    struct str url;     /* as requested. It differs from its URL's only after a redirect of robots.txt */
    struct str request; /* the request's head, without the user's headers, credentials and cookies */
    struct str head;    /* the response's, as it came, to its empty line */
    bool is_damaged;    /* the row does not match its checksum, so only `id` can be trusted */
};

/* False if the row is missing or damaged. */
bool pages_get(struct txn *txn, uint64_t id, struct page *page);

/* For an id that another row gave: a missing or damaged row ends the process. */
void pages_need(struct txn *txn, uint64_t id, struct page *page);

/* Moves to the page after `page->id`, which may be a damaged one. Start at 0; the transaction may be renewed
 * between calls. */
bool pages_next(struct txn *txn, struct page *page);

/* Of all passes, with the redirects of robots.txt. */
uint64_t pages_count(struct txn *txn);

/* `page->row.url_len` and `request_len` are filled in. */
void pages_put(struct txn *txn, struct page *page);

/* A piece is PAGES_PIECE bytes of the body or its end, packed as the row says. */
void pages_put_piece(struct txn *txn, uint64_t id, uint32_t piece, struct str packed);
void pages_remove_pieces(struct txn *txn, uint64_t id);

/* The owner of a body is the page whose `body_of` is its own id. An altered body does not match its digest.
 */
enum page_health { PAGE_SOUND, PAGE_UNREADABLE, PAGE_ALTERED };
enum page_health pages_check_body(struct txn *txn, struct packer *packer, const struct page *owner);

/* Writes the body as it came. False, with nothing written, if it is damaged. A sink that refuses only ends it
 * early. */
bool pages_read_body(struct txn *txn, struct packer *packer, const struct page *owner, struct sink out);
