/* sniff - decide a document's type from its media type and its first bytes. */
#pragma once

#include "web/links/document.h"

enum { SNIFF_SIZE = 16 * KIB }; /* as much as is looked at */

/* False if a body of this media type is always DOCUMENT_OTHER, unless it was named as a sitemap. */
bool sniff_may_link(struct str media);

/* Whether the media type is missing or meaningless, like "unknown/unknown", so that the first bytes
 * decide. */
bool sniff_is_untyped(struct str media);

/* Whether the media type is generic XML, such as "application/xml", so that the root element decides. */
bool sniff_is_xml(struct str media);

/* Whether a body of no other known type should be read as CSS. Browsers apply a style sheet that is served
 * with no type, or with a wrong one in quirks mode. */
bool sniff_is_style_sheet(struct str media, struct str path, struct str start);

/* `media` is empty if none was given. `start` has no byte order mark, and is not UTF-16. */
enum document_type sniff_type(struct str media, struct str start, bool named_as_sitemap);

/* For a gzip file, whose contents can only be a sitemap or a feed. */
enum document_type sniff_packed(struct str start, bool named_as_sitemap);
