/* body - read a stored page back, whole, in flat memory, and hold no transaction while it is used. */
#pragma once

#include "base/arena.h"
#include "base/spill.h"
#include "store/pages.h"
#include "web/http/coding.h"

/* All zeros is ready for use, and it can be loaded again and again. */
struct body {
    struct page page;       /* the one asked for; its strs are copies */
    struct str coding_head; /* the head that came with these bytes, which is an earlier page's after a 304 */
    struct str raw;         /* as it came */

    struct arena arena;
    struct spill raw_spill, decoded_spill;
    struct packer *packer;
    struct coding *coding;
};

/* A missing or damaged page is fatal. */
void body_load(struct body *body, struct txn *txn, uint64_t page);

/* The loaded bytes without their content coding, up to `limit` of them. Valid until the next load. */
struct str body_decoded(struct body *body, uint64_t limit);

/* The same for bytes that are not from the store. `*partial` tells that there was more than `limit`, or that
 * the coding does not reach its proper end. */
struct str body_decode(struct body *body, struct str head, struct str raw, uint64_t limit, bool *partial);

void body_free(struct body *body);
