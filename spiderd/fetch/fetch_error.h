/* fetch_error - what went wrong with a transfer, in our terms, from curl's. */
#pragma once

#include "spiderd/fetch/transfer.h"
#include "store/pages.h"

struct fetch_error {
    enum reason reason;              /* REASON_NONE if there was none */
    bool may_pass;                   /* so that a retry is worth it */
    bool is_malformed;               /* curl refused what a browser may accept */
    bool is_silence;                 /* the server said nothing at all */
    bool is_proxys;                  /* the response is not the server's */
    enum page_truncation truncation; /* of the body, if there is a head */
    enum url_limit limit;            /* for the summary */
    struct error detail;
};

void fetch_error_of(const struct transfer *transfer, struct fetch_error *fetch_error);
