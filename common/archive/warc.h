/* warc - write stored responses as WARC 1.1 records. The caller chooses them, and where the records go. */
#pragma once

#include "archive/digest.h"
#include "archive/gzip.h"
#include "archive/reader.h"

/* What the user says about an archive. Any may be NULL. */
struct warc_about {
    const char *title, *description, *operator;
};

/* The response that a revisit record refers to. It must be in the same set of files. */
struct warc_original {
    struct str url;
    int64_t time;
};

struct warc {
    uint64_t position; /* in the file that is being written */
    struct gzip *gzip; /* NULL for plain records */

    /* Of the latest response or revisit record, for an index. */
    struct digest_text payload_digest;
    uint64_t offset, length;

    /* Private. */
    struct hash128 salt;
    uint64_t files;
    struct buf header, block;
};

void warc_begin(struct warc *warc, bool compressed);

/* The warcinfo record that opens a file. Offsets count from here. `name` may be NULL. */
void warc_write_info(struct warc *warc, const struct options *options, const struct warc_about *about,
                     const char *name, struct sink out);

/* A response record, or with `original` a revisit record, and then the request record. `reader` has the body.
 */
void warc_write_page(struct warc *warc, const struct reader *reader, const struct warc_original *original,
                     struct sink out);

void warc_end(struct warc *warc);
