/* scope_names - the set of folders, hosts and domains that frontier/scope.h makes from the seeds. */
#pragma once

#include "store/store.h"

bool scope_names_has(struct txn *txn, struct str name);
void scope_names_add(struct txn *txn, struct str name);

/* It rises with each new name, and never falls. */
uint64_t scope_names_count(struct txn *txn);

/* How many of a hostname's rows have been judged again because its scope grew: see rescan_near(). */
uint64_t scope_names_swept(struct txn *txn, struct str hostname);
void scope_names_put_swept(struct txn *txn, struct str hostname, uint64_t swept);
