/* sniff - decide a document's type from its media type and its first bytes. */
#pragma once

#include "web/links/document.h"

enum { SNIFF_SIZE = 16 * KIB }; /* as much as is looked at */

/* False if that media type settles that a body is DOCUMENT_OTHER, unless it was named as a sitemap. */
bool sniff_may_link(struct str media);

/* Whether it says nothing, so that the first bytes decide. */
bool sniff_is_untyped(struct str media);

/* Whether it is XML of no kind that we know by its type. */
bool sniff_is_xml(struct str media);

/* For a body that is nothing else. With no type, or in quirks mode, a browser goes by the tag that loaded it.
 */
bool sniff_is_style_sheet(struct str media, struct str path, struct str start);

/* `media` is empty if none was given. `start` has no byte order mark, and is not UTF-16. */
enum document_type sniff_type(struct str media, struct str start, bool named_as_sitemap);

/* For a gzip file, whose contents can only be a sitemap or a feed. */
enum document_type sniff_packed(struct str start, bool named_as_sitemap);
