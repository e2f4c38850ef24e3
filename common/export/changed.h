/* changed - the pages for `export --changed`: those that `changes --content` calls new or changed. */
#pragma once

#include "export/export.h"
#include "report/comparison.h"

/* Whether the entry's page is one, in the job's pass. If the version before it is damaged, it counts as one.
 * `comparison` begins as all zeros. No transaction may be open. */
bool changed_is(struct comparison *comparison, const struct export_job *job, struct store *store,
                const struct url_entry *entry);

/* Finds them all, on every core. From then on export_passes() lets only those pass. */
void changed_restrict(struct export_job *job);
