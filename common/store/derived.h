/* derived - what has been made from a stored page, by kind. The store does not look inside. These rows go
 * when their page is forgotten or pruned. */
#pragma once

#include "store/store.h"

/* The numbers are stored. */
enum derived_kind {
    DERIVED_FIELDS,    /* the members that modules add to the page's JSON row, as one object */
    DERIVED_RENDERING, /* a rendering_row, then a text: see render/rendering.h */
    DERIVED_DOM,       /* packed */
};

/* A view, which is empty if there is nothing. `page` is a fetch id. A damaged row ends the process. */
struct str derived_get(struct txn *txn, uint64_t page, enum derived_kind kind);

/* The same, but returns false for a damaged row. */
bool derived_try_get(struct txn *txn, uint64_t page, enum derived_kind kind, struct str *bytes);

void derived_put(struct txn *txn, uint64_t page, enum derived_kind kind, struct str bytes);
void derived_remove(struct txn *txn, uint64_t page, enum derived_kind kind);
