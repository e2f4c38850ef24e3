/* follow - meet each page of a running crawl once, soon after it is stored. All zeros is at the beginning. */
#pragma once

#include "base/set.h"
#include "export/export.h"

struct follow {
    /* Private. */
    struct set met; /* fetch ids */
    uint64_t met_count, highest;
};

/* Calls `found` for each URL whose page has been stored since the last call. No transaction is open then, so
 * only the entry's id and row are valid. */
void follow_catch_up(struct follow *follow, struct export_job *job,
                     void (*found)(void *context, const struct url_entry *entry), void *context);

void follow_free(struct follow *follow);
