/* shelf - what the store keeps for others without looking inside: settings, secrets, cookies, fields.
 * A getter returns a view, which is empty if there is nothing. */
#pragma once

#include "store/store.h"

struct str shelf_settings(struct txn *txn);
void shelf_put_settings(struct txn *txn, struct str settings);

struct str shelf_secrets(struct txn *txn, struct str origin);
void shelf_put_secrets(struct txn *txn, struct str origin, struct str secrets);
bool shelf_has_secrets(struct txn *txn);

/* Writers commit in any order, so a jar is only replaced by one of the same or a later `version`. */
struct str shelf_cookies(struct txn *txn, struct str domain);
void shelf_put_cookies(struct txn *txn, struct str domain, uint64_t version, struct str jar);

/* The members that modules add to a page's JSON row, as one object. */
struct str shelf_fields(struct txn *txn, uint64_t page);
void shelf_put_fields(struct txn *txn, uint64_t page, struct str fields);
