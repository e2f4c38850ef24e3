/* boxes - a page as nested boxes of text, with the counts that tell content from what surrounds it.
 *
 * A leaf is what is kept or dropped as one: a paragraph, a heading, a simple list, a table of data, a
 * listing. Any other box holds two or more boxes. Elements that only wrap another are part of its box. */
#pragma once

#include "web/html/tree.h"

enum { BOXES_MAX = 20000 };

/* What a box has, in its leaves. Text is counted in bytes other than space. */
enum boxes_count {
    BOXES_TEXT,
    BOXES_LINK_TEXT,
    BOXES_PROSE,  /* text outside links, in leaves that are long enough to be paragraphs */
    BOXES_COPIED, /* text in leaves that repeat one in another box */
    BOXES_STRONG,
    BOXES_SLANTED, /* or small */
    BOXES_CODE,
    BOXES_DIGITS,
    BOXES_CAPITALS,
    BOXES_COMMAS,
    BOXES_STOPS,
    BOXES_SIGNS, /* such as "|", "©" and "»" */
    BOXES_LEAVES,
    BOXES_SENTENCES, /* leaves that end as a sentence does */
    BOXES_ELLIPSES,  /* leaves that break off, as teasers do */
    BOXES_HEADINGS,
    BOXES_LINKED_HEADINGS,
    BOXES_TITLES, /* leaves that repeat the page's title, or are an <h1> */
    BOXES_LINKS,
    BOXES_ANCHORS, /* links within the page */
    BOXES_LINES,   /* items, rows and line breaks */
    BOXES_IMAGES,
    BOXES_INPUTS,
    BOXES_TIMES,
    BOXES_COUNTS
};

struct box {
    struct tree_node *node;  /* the outermost element */
    uint32_t parent, end;    /* `end` follows its last descendant. The root is its own parent */
    uint32_t previous, next; /* siblings, or 0 */
    uint32_t children;
    uint32_t twins;     /* siblings with the same tag and first class, such as the other posts of a thread */
    uint32_t own_prose; /* in its children that are leaves, and half of that in its grandchildren */
    uint64_t tags[(HTML_TAG_COUNT + 63) / 64]; /* of its elements */
    uint64_t names;       /* the cues of its elements, and of those that make up most of a leaf */
    uint64_t inner_names; /* the cues of any element within a leaf */
    uint64_t words;       /* the cues in the text of a short leaf */
    uint64_t hash;        /* of a leaf's text */
    float title_share;    /* how much of a leaf's text is words of the title */
    uint32_t counts[BOXES_COUNTS];
};

/* The boxes in the order of the page, each before those that it holds. All zeros has none. */
struct boxes {
    struct box *all;
    uint32_t count;
    uint32_t title; /* the leaf that is likeliest to be the headline, or 0 */
    size_t capacity;
};

/* Fills `boxes` from a tree that has been measured. Text that stands among blocks is put into a <span> from
 * `arena`, so that each box has an element. False if there is no text, or more than BOXES_MAX boxes. */
bool boxes_read(struct boxes *boxes, struct arena *arena, struct tree_node *root, struct str title);

static inline bool boxes_has_tag(const struct box *box, enum html_tag tag)
{
    return box->tags[tag / 64] >> tag % 64 & 1;
}

static inline bool boxes_is_heading(const struct box *box)
{
    return !box->children && box->counts[BOXES_HEADINGS];
}

void boxes_free(struct boxes *boxes);
