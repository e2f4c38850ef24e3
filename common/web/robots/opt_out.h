/* opt_out - the signals by which a site objects to text mining, or to the use of its pages for AI. No I/O. */
#pragma once

#include "base/str.h"

/* Each is a bit, so that a set of them is an `unsigned`. */
enum opt_out {
    OPT_OUT_NOAI = 1 << 0, /* these two are directives for robots, like noindex */
    OPT_OUT_NOIMAGEAI = 1 << 1,
    OPT_OUT_TDM = 1 << 2,      /* the W3C's TDM Reservation Protocol */
    OPT_OUT_AI_TRAIN = 1 << 3, /* these two are Content-Signal's */
    OPT_OUT_AI_INPUT = 1 << 4,
    OPT_OUT_END = 1 << 5,
};

/* The signals in one field, which may be a header, a meta tag or a line of robots.txt. `agent` is our product
 * token, and may be empty. */
unsigned opt_out_of_field(struct str name, struct str value, struct str agent);

/* As exports give it, such as "noai" or "ai-train=no". */
const char *opt_out_name(enum opt_out signal);
