/* corpus - the rows of a crawl's documents, for the formats that are made of them: JSON Lines, Markdown and
 * SQLite. It applies the job's filter, and --changed, --unique and --follow. */
#pragma once

#include "export/export.h"

struct corpus_writer {
    /* Gets each row (row.h), in an order that does not depend on the number of cores. */
    void (*write)(void *context, struct str row);

    /* With --follow, called before each wait for more pages. */
    void (*flush)(void *context);
    void *context;
};

void corpus_run(struct export_job *job, struct corpus_writer writer);
