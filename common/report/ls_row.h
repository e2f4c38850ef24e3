/* ls_row - a URL as `ls` shows it. The table `urls` of an SQLite export has the members of the JSON form. */
#pragma once

#include "frontier/scope.h"
#include "store/urls.h"

/* Its status, size and type, or else its state and reason, and then the URL. */
void ls_row_add_long(struct buf *out, struct txn *txn, const struct url_entry *entry);

/* One object. `scope` tells which rule has skipped a URL. */
void ls_row_add_json(struct buf *out, struct txn *txn, struct scope *scope, const struct url_entry *entry);
