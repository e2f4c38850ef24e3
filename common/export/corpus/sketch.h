/* sketch - tell nearly equal texts from a few hundred bytes of each, by MinHash (Broder, 1997). No I/O.
 *
 * A text is taken as its shingles: every run of five words, in lower case and without punctuation. Texts are
 * alike if about four fifths of all their shingles are in both. In scripts that have no spaces, such as
 * Chinese and Thai, each character counts as a word. */
#pragma once

#include "base/str.h"

enum { SKETCH_SIZE = 128, SKETCH_BANDS = 16 };

struct sketch {
    uint16_t minima[SKETCH_SIZE];
};

struct sketch sketch_of(struct str text);

bool sketch_is_alike(const struct sketch *a, const struct sketch *b);

/* A key for finding candidates without comparing all pairs. Texts that are alike almost surely have the same
 * key for at least one of the bands, and unrelated texts for none. */
uint64_t sketch_band(const struct sketch *sketch, unsigned band);
