/* sitemap_mend - correct the slips that text in XML commonly has, before a strict parser sees them.
 * Private to sitemap.
 *
 * A stray & or < is escaped, and control characters go. So do comments, CDATA marks and processing
 * instructions, the XML declaration among them: after that, every < starts markup. */
#pragma once

#include "base/buf.h"

enum sitemap_mend_state {
    SITEMAP_MEND_TEXT,
    SITEMAP_MEND_CDATA,
    SITEMAP_MEND_COMMENT,
    SITEMAP_MEND_INSTRUCTION,
};

enum { SITEMAP_MEND_LOOKAHEAD = 64 };

/* Appends the first `len` bytes of `text`, mended, and returns how many it took, which may be a few more.
 * Unless the document ends there, `text` has SITEMAP_MEND_LOOKAHEAD bytes beyond them. */
size_t sitemap_mend(enum sitemap_mend_state *state, struct str text, size_t len, struct buf *out);
