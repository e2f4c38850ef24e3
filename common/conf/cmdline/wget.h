/* wget - what wget's flags mean here, for the fingers that know them. */
#pragma once

#include "base/buf.h"

/* It has one of `ours` and `advice`, or neither if it asks for what a crawl does anyway. */
struct wget_flag {
    const char *letters; /* after one dash, or NULL */
    const char *name;    /* after two, or NULL */
    bool takes_value;
    const char *ours;  /* the name of our flag */
    const char *fixed; /* the value that ours gets, if wget's takes none */

    /* Appends our value for wget's. False if there is none; then `advice` applies after all. */
    bool (*convert)(struct str value, struct buf *out);
    const char *advice;
};

/* Ends with a row that has neither letters nor a name. */
extern const struct wget_flag wget_flags[];

const struct wget_flag *wget_find_name(struct str name);

/* The flag that `letters` begin with, as in the "rl2" of -rl2. */
const struct wget_flag *wget_find_letters(struct str letters);
