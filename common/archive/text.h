/* text - the text of a document, whichever kind it is: HTML, PDF, Markdown or plain text. */
#pragma once

#include "web/links/document.h"
#include "web/text/prose.h"

enum text_kind { TEXT_NONE, TEXT_HTML, TEXT_PDF, TEXT_MARKDOWN, TEXT_PLAIN };

enum text_kind text_kind_of(const struct document *document);

/* False if no body with this head has a text, so that it need not be read. */
bool text_may_be_in(struct str head);

/* Replaces what `prose` holds, as prose_read() does. `options` may be NULL, and apply only to HTML. The
 * metadata is completed from the response's headers. False for a PDF file that cannot be read. */
bool text_read(struct prose *prose, struct document *document, const struct prose_options *options,
               bool wants_metadata, struct error *error);
