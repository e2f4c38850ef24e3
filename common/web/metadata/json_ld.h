/* json_ld - the schema.org data in a page's <script type="application/ld+json"> blocks. No I/O, so a @context
 * is never fetched, and properties are known by their usual names. All zeros has no blocks. */
#pragma once

#include "base/buf.h"

enum { JSON_LD_MAX_SIZE = 4 * MIB }; /* of all the blocks of a page; one that would pass it is left out */

struct json_ld {
    struct json_t *things; /* an array of the objects at the top of each block, or in its @graph */
    size_t size;
    struct buf value;
};

/* Reads one block, and adds its objects to the JSON array in `array`, which starts empty. The common slips
 * are mended: a line break in a string, a comma before a bracket, CDATA marks around it all. A block that is
 * still not JSON is left out. */
void json_ld_add(struct json_ld *json_ld, struct str block, struct buf *array);

/* A property of what the page is about: an article or a post, or else the page itself. People are given by
 * name, joined by ", ". Empty if there is none; it lasts until the next call. */
struct str json_ld_get(struct json_ld *json_ld, const char *property);

void json_ld_free(struct json_ld *json_ld);
