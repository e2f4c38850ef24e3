/* script_requests - how a page's script last asked for a URL, so that the spider can ask in the same way.
 * The headers and the cookies may hold tokens, so they are secrets: nothing shows or exports them. */
#pragma once

#include "store/store.h"

struct script_request {
    bool is_post;
    bool is_third_party; /* the page is on another domain, so the user's credentials stay behind */
    struct str headers;  /* the script's own, as lines that end in CRLF */
    struct str cookies;  /* the browser's, as the value of a Cookie field */
    struct str body;
};

/* Gives views. If there is none, that is a plain GET. */
struct script_request script_requests_get(struct txn *txn, uint64_t url);
void script_requests_put(struct txn *txn, uint64_t url, const struct script_request *request);
