/* selector_private - a parsed selector, as selector_parse.c makes it and selector.c runs it.
 *
 * A compound is the tests of one element, such as "li.new:first-child". All the compounds of a selector are
 * numbered so that those inside a :not() come before the one that it belongs to. */
#pragma once

#include "web/html/selector.h"

/* A set of compounds, by number. */
struct selector_set {
    uint64_t words[SELECTOR_MAX_COMPOUNDS / 64];
};

static inline void selector_set_add(struct selector_set *set, size_t compound)
{
    set->words[compound / 64] |= UINT64_C(1) << compound % 64;
}

/* Where the compound to the left must have matched. */
enum selector_combinator {
    SELECTOR_DESCENDANT,
    SELECTOR_CHILD,
    SELECTOR_NEXT_SIBLING,
    SELECTOR_LATER_SIBLING,
    SELECTOR_LEFTMOST, /* there is none */
};

enum selector_kind {
    SELECTOR_TYPE,
    SELECTOR_ATTRIBUTE, /* classes and ids too */
    SELECTOR_POSITION,
    SELECTOR_EMPTY,
    SELECTOR_IS,
    SELECTOR_NOT,
};

struct selector_test {
    const struct selector_test *next;
    enum selector_kind kind;
    struct str name, value;
    char comparison; /* of an attribute: '=', or what comes before that as in "^=", or 0 for "is present" */
    bool ignores_case;
    int64_t step, offset; /* the A and B of a position's An+B */
    bool from_end, of_type;
    struct selector_set list; /* the rightmost compounds of the list in :is() or :not() */
};

struct selector {
    struct arena arena;
    struct selector_set list; /* the rightmost compounds of the whole list */
    bool counts_types;        /* some test needs positions among siblings of one type */
    size_t count;
    struct selector_compound {
        const struct selector_test *tests;
        enum selector_combinator combinator;
        size_t left;
    } compounds[SELECTOR_MAX_COMPOUNDS];
};
