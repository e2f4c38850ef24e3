/* sitemap_sniff - what the start of a document says about it. Private to sitemap. */
#pragma once

#include "web/charset/charset.h"
#include "web/sitemap/sitemap.h"

enum { SITEMAP_SNIFF_SIZE = 8 * KIB };

/* By byte order mark, then `given`, which may be NULL, then XML declaration, and otherwise UTF-8. Takes the
 * mark off. */
const struct charset *sitemap_sniff_charset(struct str *start, const struct charset *given);

/* Whether UTF-8 text is better read as XML than as lines. */
bool sitemap_sniff_is_xml(struct str start);

bool sitemap_sniff_is_url(struct str text);

/* An element's name without its namespace prefix: "loc" for "image:loc". */
struct str sitemap_sniff_local_name(struct str name);
