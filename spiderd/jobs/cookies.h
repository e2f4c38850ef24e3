/* cookies - the cookie jars in memory, one for each registered domain that has an origin there. */
#pragma once

#include "proc/record.h"
#include "spiderd/spider.h"
#include "web/http/cookie.h"

struct cookies {
    struct cookie_jar jar;
    bool is_unsaved; /* it has changed since a record last carried it to the store */
    uint32_t holders;
    char domain[];
};

/* The jar for this hostname, from the store if it is not in memory. It lasts until each holder releases it.
 */
struct cookies *cookies_hold(struct spider *spider, struct str hostname);
void cookies_release(struct spider *spider, struct cookies *cookies);

/* Takes in the Set-Cookie fields of a response from `url`. */
void cookies_take(struct cookies *cookies, struct str url, struct str head);

/* Has the record carry the jar to the store, if it is unsaved. The record then points into `text`. */
void cookies_save(struct cookies *cookies, struct record *record, struct buf *text);
