/* sample - gather the evidence on whether a page has brought anything new. A parser does this before it takes
 * the write lock, and learn.h then weighs it.
 *
 * What a page says of itself (noindex, a canonical URL) costs nothing to read. Its main text does, so that is
 * only read while its shape is on trial, and for a few pages of other shapes that look generated. */
#pragma once

#include "archive/reader.h"
#include "frontier/junk/novelty.h"
#include "store/shapes.h"
#include "web/text/prose.h"

/* All zeros is ready for use. */
struct sampler {
    struct buf lines; /* of the samples since the last reset */

    /* Private. */
    struct prose prose;
    struct reader referrer;
    struct buf text, url;
};

enum sample_type {
    SAMPLE_NOTHING, /* there is nothing to learn, as from a page that was fetched before and paid then */
    SAMPLE_EMPTY,   /* an error or a redirect */
    SAMPLE_HTML,
    SAMPLE_DATA,  /* other text, such as a feed or JSON */
    SAMPLE_MEDIA, /* an image, a PDF and the like */
};

struct sample {
    uint64_t url; /* its id */
    enum sample_type type;
    enum shape_sign disowned; /* SIGN_NOINDEX, SIGN_CANONICAL or SIGN_NONE */
    uint64_t canonical;       /* the id of that URL */
    uint64_t viewed;          /* the id of the page that a noindex one seems to be a view of */
    bool is_read;             /* so that `novelty` is known. Of a tiny embed, only its `print` */
    bool is_thin;             /* its text is too short to tell it from another page's */
    bool is_leaf;             /* a page in a folder that links to nothing below itself */
    struct novelty novelty;
    size_t first_line; /* in the sampler's */
};

struct sample_input {
    const struct url_entry *entry; /* its `url` is no view of the store */
    const struct shape_row *shape; /* as it was when the entry was read */
    unsigned status;
    struct document *document;   /* whose links have been taken; NULL for an error */
    const struct url *canonical; /* or NULL */
};

/* Reads the store in a transaction of its own, if it needs to. */
struct sample sample_take(struct sampler *sampler, struct store *store, const struct sample_input *input);

/* Once the samples have been committed. */
void sample_reset(struct sampler *sampler);
void sample_free(struct sampler *sampler);
