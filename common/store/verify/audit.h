/* audit - what the files of verify share. */
#pragma once

#include "store/origins.h"
#include "store/pages.h"
#include "store/table.h"
#include "store/verify/verify.h"

struct audit {
    struct verify *verify;
    struct txn txn;
    struct packer *packer;
    struct buf text;
};

/* Reports a fault as "subject: ...". */
void verify_fault(struct audit *audit, struct str subject, const char *format, ...) PRINTF_LIKE(3, 4);

/* For these a row that is damaged or makes no sense counts as missing, and does not end the process. */
bool verify_get(struct audit *audit, enum table table, struct key key, struct value *value);
bool verify_get_origin(struct audit *audit, uint32_t id, struct origin_entry *origin);
bool verify_get_url(struct audit *audit, uint64_t id, struct url_entry *entry);

/* Counts the rows again, and compares that with the totals and the origins. */
void verify_counts(struct audit *audit);
