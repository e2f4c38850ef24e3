/* coding - remove the content codings of a body: gzip, deflate, brotli and zstd, alone or stacked. No I/O.
 *
 * Memory does not grow with the body, nor time beyond the limit. As in a browser, unknown codings and junk
 * after the end are ignored, and a body that plainly lacks the coding that it claims passes as it is. */
#pragma once

#include "base/sink.h"

enum { CODING_MAX_STACKED = 5 }; /* codings past these stay on, and the body counts as cut */

/* In every case the sink has had all that could be decoded. */
enum coding_result {
    CODING_WHOLE,
    CODING_CUT,        /* the stream ends early, or is corrupt */
    CODING_OVER_LIMIT, /* there is more than `limit` bytes */
    CODING_STOPPED,    /* the sink refused */
};

/* Decoders and their buffers, made when first needed and kept for the next body. For one thread, and one
 * body at a time: a sink must not decode with the same one. */
struct coding;

struct coding *coding_new(void);
void coding_free(struct coding *coding);

/* False if there is nothing to remove, so that the body can be used in place. Cheap. */
bool coding_is_coded(struct str head, struct str body);

/* Writes at most `limit` bytes of the body to `out`, without the codings that the response's `head` names. */
enum coding_result coding_decode(struct coding *coding, struct str head, struct str body, uint64_t limit,
                                 struct sink out);

/* The same for a file that is gzip by its first bytes, whatever the head says, such as sitemap.xml.gz. */
bool coding_is_gzip(struct str bytes);
enum coding_result coding_gunzip(struct coding *coding, struct str bytes, uint64_t limit, struct sink out);
