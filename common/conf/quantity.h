/* quantity - numbers with units, as people type them. A number that is too large becomes INT64_MAX. The
 * functions return false for a negative number, or for anything that is no number. */
#pragma once

#include "base/str.h"

/* Whether it begins like 2.500, which in much of the world is 2500. The readers take it for 2.5. */
bool quantity_is_ambiguous(struct str text);

/* 10000, 10,000 or 10_000. */
bool quantity_count(struct str text, int64_t *count);

/* 512, 128k, 1.5 GiB or 10MB, where k is 1024. */
bool quantity_size(struct str text, int64_t *bytes);

/* Seconds, or 250ms, 1.5 h and the like. */
bool quantity_time(struct str text, int64_t *micros);

/* 2, 0.5 or .5, to six places. */
bool quantity_real(struct str text, double *real);
