/* prose_options - the user's say in what counts as a page's text, and in what else to take from it.
 * All zeros asks for the main content. Reading pages does not change it, so threads may share it. */
#pragma once

#include "web/html/selector.h"

struct prose_field {
    char *name;
    struct selector *selector;
    char *attribute; /* NULL for the element's text */
};

struct prose_options {
    struct selector *select; /* the text is all that is visible in these elements, and nothing else */
    struct selector *drop;   /* these are left out, even within the selected ones */
    bool whole;              /* all the visible text, with its menus and footers */
    struct prose_field *fields;
    size_t field_count;
};

/* Adds a field such as "price=.offer > b" or "cover=img.cover@src". */
bool prose_options_add_field(struct prose_options *options, struct str text, struct error *error);

/* Leaves all zeros. */
void prose_options_free(struct prose_options *options);
