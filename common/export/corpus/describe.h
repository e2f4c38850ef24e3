/* describe - make the row (row.h) of one document. docs/exports.md lists its members.
 *
 *     describe_links(&describer, document);      then `document->noindex` is known
 *     describe_page(&describer, ...);
 */
#pragma once

#include <jansson.h>

#include "export/corpus/signals.h"
#include "web/text/prose.h"

/* The members that a row can have, but for the fields of the user and of modules. It ends in NULL. */
extern const char *const describe_members[];

/* Set the first fields, and leave the rest zero. It can be used for page after page. */
struct describer {
    const struct prose_options *options;
    uint32_t pass; /* for robots.txt; 0 for today */

    struct prose prose; /* of the latest page */

    /* Private. */
    struct signals signals;
    struct spill links; /* a JSON array */
    struct spill *row;
    json_t *fields;
    struct buf json;
};

/* Ends the process through log_usage() if a field would replace a member such as `url` or `text`. A field may
 * replace a member of the metadata, such as `author`. */
void describe_check_fields(const struct prose_options *options);

void describe_links(struct describer *describer, struct document *document);

/* Appends the row of `document`, which is the one that `reader` has open and is of a kind that has a text. No
 * transaction may be open. False if the text cannot be had. */
bool describe_page(struct describer *describer, struct store *store, const struct reader *reader,
                   struct document *document, struct spill *row, struct error *error);

void describe_free(struct describer *describer);
