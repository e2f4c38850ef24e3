/* secrets - the encoded options, such as a password, that only one seed's origin may be sent. */
#pragma once

#include "store/store.h"

/* A view, which is empty if the origin has none. */
struct str secrets_get(struct txn *txn, struct str origin);
void secrets_put(struct txn *txn, struct str origin, struct str encoded);

/* Whether any origin has some. */
bool secrets_any(struct txn *txn);
