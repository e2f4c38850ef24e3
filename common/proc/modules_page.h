/* modules_page - show a page to the modules' `parsed` and `stored` hooks. */
#pragma once

#include "proc/modules.h"
#include "web/links/document.h"

/* Follows document_links(), and gives `found` the links that they add. Returns their fields as a JSON object
 * for free(), or NULL if they set none. */
char *modules_page_parsed(struct document *document, reference_callback *found, void *context);

/* The body is without its content coding. */
void modules_page_stored(struct str url, struct str head, struct str body);
