/* markup - compare our reading of a page with gumbo's, and the vector code with the portable. A difference
 * fails the test. */
#pragma once

#include "base/str.h"

struct markup_totals {
    size_t tags, links;
};

/* Every start tag must agree in its place, namespace and decoded attributes, and document_links() must find
 * every <a href> and no link that gumbo lacks. The page is valid UTF-8. */
void markup_compare_with_gumbo(struct str page, const char *name, struct markup_totals *totals);

/* html_next_notable() must give all that it promises, and html_may_hold(), the tokens and their kept
 * attributes agree, with vectors and without. */
void markup_compare_with_portable(struct str page, const char *name);
