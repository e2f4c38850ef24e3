/* metadata - what a page says about itself: in JSON-LD, in meta tags, and in the headline and byline that a
 * reader sees. No I/O. */
#pragma once

#include "web/html/tree.h"
#include "web/text/target.h"

enum metadata_field {
    METADATA_HEADLINE,  /* without the site's name */
    METADATA_AUTHOR,    /* several are joined by ", " */
    METADATA_PUBLISHED, /* ISO 8601: "2024-03-09", with the time and its zone if the page gives them so */
    METADATA_LANGUAGE,  /* as declared, such as "de" or "en-GB" */
    METADATA_DESCRIPTION,
    METADATA_CANONICAL, /* an absolute URL */
    METADATA_FIELDS
};

enum { METADATA_MAX_TEXT = 4 * KIB }; /* a longer value is passed over */

/* All zeros is ready to read. */
struct metadata {
    struct buf fields[METADATA_FIELDS]; /* each is one line of valid UTF-8, or empty if it is not known */
    struct buf json_ld; /* a JSON array, on one line, of the page's well-formed blocks; or empty */
    unsigned opt_out;   /* the signals of robots/opt_out.h that its meta tags give */
};

/* Replaces what `metadata` holds. `agent` is our product token, for robots meta tags, and may be empty. */
void metadata_read(struct metadata *metadata, const struct tree *tree, struct target *target,
                   struct str agent);

/* As exports give it, such as "headline". */
const char *metadata_name(enum metadata_field field);

/* Leaves all zeros. */
void metadata_free(struct metadata *metadata);
