/* migrate - read a store of format 2 as it is, and rewrite it in place as format 3.
 *
 * A migration is a list of steps, each of which goes through one table in many transactions. The row
 * "migration" of the table meta says how far it has come, so anyone can finish it, and a reader knows which
 * values are old.
 *
 * The first transaction raises the row "format", so the earlier release refuses the store from then on. It
 * also moves the totals, without which a process of that release that is still alive cannot begin a
 * transaction. */
#pragma once

#include "store/table.h"

/* Whether this transaction sees a store that is not wholly of our format. The next three are for when it
 * does. */
bool migrate_is_owed(struct txn *txn);

/* Whether the migration has yet to reach this value. If so it has no trailer, and its row has `*row_len`
 * bytes. */
bool migrate_is_ahead(struct txn *txn, enum table table, const struct key *key, size_t *row_len);

/* The table that has the rows of `table` for now. */
enum table migrate_home_of(struct txn *txn, enum table table);

/* For a store with no row in the table totals. */
void migrate_read_old_totals(struct txn *txn);

/* Whether a supervisor or a spider is running in the store's directory. */
bool migrate_is_in_use(const struct store *store);

/* Does whatever is left of the migration, and shows its progress. */
void migrate_run(struct store *store);
