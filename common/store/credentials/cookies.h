/* cookies - the saved cookie jar of each registered domain. */
#pragma once

#include "store/store.h"

/* A view, which is empty if the domain has none. */
struct str cookies_get(struct txn *txn, struct str domain);

/* Workers commit in any order, so a jar is only replaced by one of the same or a later `version`. */
void cookies_put(struct txn *txn, struct str domain, uint64_t version, struct str jar);

/* Notes that the user has given cookies for the domain, which may therefore hold a session. */
void cookies_note_users(struct txn *txn, struct str domain);
bool cookies_are_users(struct txn *txn, struct str domain);
