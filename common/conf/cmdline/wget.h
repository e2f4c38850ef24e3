/* wget - wget's flags, and the option of ours that each stands for. wget_notes.h has the differences. */
#pragma once

#include "base/buf.h"

/* A flag with `ours` is translated, and one with only `advice` is refused with that. One with neither is
 * accepted and does nothing, because a crawl behaves that way anyway. */
struct wget_flag {
    const char *letters; /* after one dash, or NULL */
    const char *name;    /* after two, or NULL */
    bool takes_value;
    const char *ours;  /* the name of our flag */
    const char *fixed; /* the value that ours gets, if wget's takes none */

    /* Appends our value for wget's. False if there is none; the flag is then refused with `advice`. */
    bool (*convert)(struct str value, struct buf *out);
    const char *advice;
};

/* Ends with a row that has neither letters nor a name. */
extern const struct wget_flag wget_flags[];

const struct wget_flag *wget_find_name(struct str name);

/* The flag that `letters` begin with, as in the "rl2" of -rl2. */
const struct wget_flag *wget_find_letters(struct str letters);
