/* novelty - compare a page's main text with that of the page that links to it. No I/O.
 *
 * Texts are compared as sets of words, so the same words in another order are not new. What the referrer
 * lacks is reported line by line, as fingerprints, so that the caller can also discount the lines that it has
 * seen on other pages. */
#pragma once

#include "base/buf.h"

/* A page is judged by the first so many of the lines that its referrer lacks. */
enum { NOVELTY_MOST_LINES = 256 };

/* Enough to call a text new. A calendar's next month has a new name and a few new numbers. */
enum { NOVELTY_ENOUGH = 24, NOVELTY_WORD = NOVELTY_ENOUGH / 3, NOVELTY_NUMBER = NOVELTY_ENOUGH / 8 };

struct novelty_line {
    uint64_t print;
    uint64_t worth; /* NOVELTY_WORD for each word that the referrer lacks, or else NOVELTY_NUMBER for each
                       number */
};

struct novelty {
    uint64_t print;   /* of the whole text */
    size_t words;     /* distinct, with the numbers */
    bool is_same;     /* it has no word that the referrer lacks, and nearly all that the referrer has */
    bool has_no_news; /* it has no word that the referrer lacks */
    size_t line_count;
};

/* Appends `line_count` of struct novelty_line to `lines`. */
struct novelty novelty_compare(struct str text, struct str referrer, struct buf *lines);
