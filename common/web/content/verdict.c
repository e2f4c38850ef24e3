#include "web/content/verdict.h"

#include "web/text/cue.h"
#include "web/text/measure.h"

/* In bytes other than space. */
enum {
    LONGEST_CONTENTS_TITLE = 18,
    LONGEST_LABEL = 32,
    LONGEST_BYLINE = 100,
    LONGEST_INTRUDER = 600,
    SHORT_TEXT = 600,
};

enum { SECTION_REACH = 4 }; /* the siblings after a heading that are taken for its section */

/* What may interrupt an article without being part of it. */
static const uint64_t intruders = CUE_BIT(BIOGRAPHY) | CUE_BIT(TAGS) | CUE_BIT(CAPTION) | CUE_BIT(RELATED) |
                                  CUE_BIT(SHARE) | CUE_BIT(SUBSCRIBE) | CUE_BIT(ADVERT) | CUE_BIT(TEASER) |
                                  CUE_BIT(MORE) | CUE_BIT(CALL) | CUE_BIT(MENU) | CUE_BIT(COMMENTS);

static uint32_t text_of(const struct verdict *verdict, uint32_t box)
{
    return verdict->all[box].counts[BOXES_TEXT];
}

void verdict_set(struct verdict *verdict, uint32_t leaf, bool is_kept)
{
    uint32_t change = (is_kept ? text_of(verdict, leaf) : 0) - verdict->kept[leaf];
    for (uint32_t box = leaf; box && change; box = verdict->all[box].parent)
        verdict->kept[box] += change;
    verdict->kept[0] += change;
}

static void set_box(struct verdict *verdict, uint32_t box, bool is_kept)
{
    for (uint32_t i = box; i < verdict->all[box].end; i++)
        if (!verdict->all[i].children)
            verdict_set(verdict, i, is_kept);
}

static bool is_technical(const struct verdict *verdict)
{
    return verdict->all->node->holds & HOLDS_LISTING ||
           verdict->all->counts[BOXES_CODE] > text_of(verdict, 0) / 100;
}

static bool is_mostly_kept(const struct verdict *verdict, uint32_t box)
{
    return box && verdict->kept[box] > text_of(verdict, box) / 2;
}

static bool is_mostly_links(const struct box *box)
{
    return box->counts[BOXES_LINK_TEXT] > box->counts[BOXES_TEXT] / 2;
}

/* An ordinary paragraph, list or table amid the content is content, whatever it says, and so is any code. */
static void fill_holes(struct verdict *verdict)
{
    for (uint32_t i = 1; i < verdict->count; i++) {
        const struct box *box = &verdict->all[i];
        if (box->children || verdict->kept[i])
            continue;
        uint32_t next = box->next;
        if (next && !verdict->kept[next] && !verdict->all[next].children)
            next = verdict->all[next].next;
        bool is_code = boxes_has_tag(box, HTML_PRE);
        bool is_plain =
            !((box->names | box->words) & intruders) && !is_mostly_links(box) &&
            (box->node->tag != HTML_DIV || boxes_has_tag(box, HTML_P) || boxes_has_tag(box, HTML_TABLE));
        if (is_code ? verdict->kept[box->parent] || verdict->kept[verdict->all[box->parent].parent]
                    : is_plain && is_mostly_kept(verdict, box->previous) && is_mostly_kept(verdict, next))
            verdict_set(verdict, i, true);
    }
}

/* A term and its definition stay together. In technical writing, so do a heading and the list below it,
 * though that may be all links: "See also", "Functions", "Footnotes". */
static void keep_pairs(struct verdict *verdict)
{
    for (uint32_t i = 1; i < verdict->count; i++) {
        const struct box *box = &verdict->all[i], *next = &verdict->all[box->next];
        if (box->children || !box->next)
            continue;
        if (box->node->tag == HTML_DT && next->node->tag == HTML_DD && verdict->kept[box->next])
            verdict_set(verdict, i, true);
        bool is_list = boxes_has_tag(next, HTML_UL) || boxes_has_tag(next, HTML_OL) ||
                       boxes_has_tag(next, HTML_DL) || boxes_has_tag(next, HTML_TABLE) ||
                       next->names & CUE_BIT(NOTE);
        bool is_pair =
            box->node->tag == HTML_DT ? next->node->tag == HTML_DD : is_list && is_technical(verdict);
        if (!is_pair || !verdict->kept[i] || verdict->kept[box->next] ||
            (box->words | next->names) & intruders)
            continue;
        set_box(verdict, box->next, true);
    }
}

/* In a manual, a section named "filters" or "search" is about those things. So a part of a technical text
 * stays whole if it has code or is a <section>, and what holds it is mostly kept. */
static void keep_sections(struct verdict *verdict)
{
    for (uint32_t i = 1; i < verdict->count && is_technical(verdict); i++) {
        const struct box *box = &verdict->all[i], *first = box->children ? box + 1 : box;
        bool is_part = box->counts[BOXES_CODE] || (box->node->tag == HTML_SECTION && !is_mostly_links(box));
        bool is_amid = verdict->kept[box->parent] > text_of(verdict, box->parent) / 2;
        if (is_part && is_amid && !is_mostly_kept(verdict, i) && !((box->names | first->words) & intruders))
            set_box(verdict, i, true);
    }
}

/* Such as "Advertisement", "Tags: ..." or "Read also: ...", or a box whose class and words both say
 * "newsletter". */
static bool is_intruder(const struct box *box)
{
    const uint64_t boxed =
        CUE_BIT(SUBSCRIBE) | CUE_BIT(SHARE) | CUE_BIT(RELATED) | CUE_BIT(ADVERT) | CUE_BIT(TAGS);
    uint32_t text = box->counts[BOXES_TEXT];
    if (box->children)
        return box->names & CUE_BIT(SUBSCRIBE) && box->counts[BOXES_INPUTS] && text < LONGEST_INTRUDER;
    if (boxes_is_heading(box))
        return false;
    return box->names & box->words & boxed || (box->words & CUE_BIT(ADVERT) && text < LONGEST_LABEL) ||
           (box->words & (CUE_BIT(RELATED) | CUE_BIT(TAGS) | CUE_BIT(MORE)) &&
            box->counts[BOXES_LINK_TEXT] > text / 3);
}

/* Only from a page that is mostly prose, since on a page of teasers they may be the content. */
static void drop_intruders(struct verdict *verdict)
{
    uint32_t prose = 0;
    for (uint32_t i = 1; i < verdict->count; i++)
        prose += !verdict->all[i].children && verdict->kept[i] ? verdict->all[i].counts[BOXES_PROSE] : 0;
    for (uint32_t i = 1; prose > verdict->kept[0] / 2 && !is_technical(verdict) && i < verdict->count; i++) {
        const struct box *box = &verdict->all[i];
        bool heads_links = !box->children && box->words & CUE_BIT(RELATED) && box->next &&
                           box->counts[BOXES_TEXT] < 2 * LONGEST_LABEL &&
                           is_mostly_links(&verdict->all[box->next]);
        if (heads_links)
            set_box(verdict, box->next, false);
        if (heads_links || is_intruder(box))
            set_box(verdict, i, false);
    }
}

/* A line that repeats the one before it is that line's copy for small screens, if both are headings or it is
 * from another box. */
static void drop_echoes(struct verdict *verdict)
{
    for (uint32_t i = 1, last = 0; i < verdict->count; i++) {
        const struct box *box = &verdict->all[i], *before = &verdict->all[last];
        if (box->children || !verdict->kept[i])
            continue;
        bool may_be_copy =
            box->parent == before->parent
                ? boxes_is_heading(box) && boxes_is_heading(before)
                : boxes_is_heading(box) || box->counts[BOXES_COPIED] || box->counts[BOXES_TIMES];
        if (last && box->hash == before->hash && !box->counts[BOXES_CODE] && may_be_copy)
            verdict_set(verdict, i, false);
        last = i;
    }
}

static bool is_byline(const struct box *leaf)
{
    uint64_t cues = leaf->names | leaf->inner_names;
    return leaf->counts[BOXES_TEXT] <= LONGEST_BYLINE &&
           (leaf->counts[BOXES_TIMES] || cues & (CUE_BIT(AUTHOR) | CUE_BIT(DATE)));
}

/* Within a post, the first line that names an author and the first that gives a date. */
static void keep_byline(struct verdict *verdict, uint32_t post)
{
    uint64_t wanted = CUE_BIT(AUTHOR) | CUE_BIT(DATE);
    for (uint32_t i = post; wanted && i < verdict->all[post].end; i++) {
        const struct box *box = &verdict->all[i];
        uint64_t cues = box->names | box->inner_names | (box->counts[BOXES_TIMES] ? CUE_BIT(DATE) : 0);
        if (!box->children && cues & wanted && is_byline(box)) {
            verdict_set(verdict, i, true);
            wanted &= ~cues;
        }
    }
}

/* The leaf of a post that has the most text outside links, if the post has a byline; or else 0. */
static uint32_t find_message(const struct verdict *verdict, uint32_t post)
{
    uint32_t message = 0, longest = 0;
    bool has_byline = false;
    for (uint32_t i = post; i < verdict->all[post].end; i++) {
        const struct box *box = &verdict->all[i];
        uint32_t text = box->counts[BOXES_TEXT] - box->counts[BOXES_LINK_TEXT];
        if (box->children)
            continue;
        has_byline |= is_byline(box);
        if (text > longest && !is_byline(box) && !(box->names & intruders & ~CUE_BIT(COMMENTS))) {
            message = i;
            longest = text;
        }
    }
    return has_byline ? message : 0;
}

/* Where the content is a row of like boxes, such as the posts of a thread, even the shortest stays, and each
 * keeps its author and date. */
static void keep_posts(struct verdict *verdict)
{
    for (uint32_t i = 1; i < verdict->count; i++) {
        const struct box *box = &verdict->all[i];
        if (!box->children || box->counts[BOXES_TITLES])
            continue;
        bool is_thread =
            box->twins > 1 && verdict->kept[box->parent] > text_of(verdict, box->parent) / 3 &&
            verdict->kept[box->parent] > verdict->kept[0] / 2 &&
            ((box->previous && verdict->kept[box->previous]) || (box->next && verdict->kept[box->next]));
        uint32_t message = is_thread && !verdict->kept[i] ? find_message(verdict, i) : 0;
        if (message)
            verdict_set(verdict, message, true);
        if (verdict->kept[i] && (box->twins || box->names & (CUE_BIT(THREAD) | CUE_BIT(COMMENTS))))
            keep_byline(verdict, i);
    }
}

static bool is_caption(const struct verdict *verdict, uint32_t index)
{
    const struct box *box = &verdict->all[index], *parent = &verdict->all[box->parent];
    bool is_named = box->names & CUE_BIT(CAPTION) && !boxes_is_heading(box) && !box->counts[BOXES_CODE];
    return !box->children &&
           (is_named || boxes_has_tag(box, HTML_FIGCAPTION) || boxes_has_tag(parent, HTML_FIGCAPTION));
}

/* Captions go, except in technical writing, which refers to its figures, and in a gallery, which has little
 * else. */
static void drop_captions(struct verdict *verdict)
{
    uint32_t captions = 0;
    for (uint32_t i = 1; i < verdict->count; i++)
        captions += is_caption(verdict, i) ? verdict->kept[i] : 0;
    if (is_technical(verdict) || captions > verdict->kept[0] / 3)
        return;
    for (uint32_t i = 1; i < verdict->count; i++)
        if (is_caption(verdict, i))
            verdict_set(verdict, i, false);
}

/* A heading shares the fate of what it heads. One that is a link may be all there is of a teaser. */
static void settle_headings(struct verdict *verdict)
{
    for (uint32_t i = verdict->count - 1, next = 0; i > 0; i--) {
        const struct box *box = &verdict->all[i], *parent = &verdict->all[box->parent];
        if (boxes_is_heading(box) && next && next < parent->end) {
            bool heads_any = false;
            for (uint32_t other = box->next, n = 0; other && n < SECTION_REACH;
                 other = verdict->all[other].next, n++)
                heads_any |= verdict->kept[other] > 0;
            if (verdict->kept[next] && !((box->words | box->names) & intruders))
                verdict_set(verdict, i, true);
            else if (!heads_any && !box->counts[BOXES_LINK_TEXT] && !parent->twins &&
                     !box->counts[BOXES_TITLES])
                verdict_set(verdict, i, false);
        }
        next = box->children ? next : i;
    }
}

/* Whether an empty block, which is what removed furniture leaves, follows a leaf within or after its
 * wrappers. */
static bool is_before_gap(const struct tree_node *leaf)
{
    for (const struct tree_node *node = leaf; node && !node->is_text;) {
        for (const struct tree_node *next = node->next; next && !next->text; next = next->next)
            if (next->tag == HTML_DIV)
                return true;
        node = node->last;
        while (node && !node->text)
            node = node->previous;
    }
    return false;
}

/* The title of a table of contents goes when the table has gone. "Contents: 250 ml" is no such title. */
static void drop_contents_titles(struct verdict *verdict)
{
    for (uint32_t i = 1; i < verdict->count; i++) {
        const struct box *box = &verdict->all[i];
        if (box->children || !(box->words & CUE_BIT(CONTENTS)) || box->counts[BOXES_DIGITS] ||
            text_of(verdict, i) > LONGEST_CONTENTS_TITLE)
            continue;
        const struct box *next = &verdict->all[box->next];
        bool has_table = box->next && verdict->kept[box->next] && !boxes_is_heading(next) &&
                         (next->counts[BOXES_LINES] || !is_before_gap(box->node));
        if (!has_table)
            verdict_set(verdict, i, false);
    }
}

static uint32_t kept_leaf_before(const struct verdict *verdict, uint32_t from)
{
    while (from && (verdict->all[--from].children || !verdict->kept[from]))
        continue;
    return from;
}

/* A heading such as "Related posts" at the very end has lost what it headed. In a card, one may be a name. */
static void drop_last_heading(struct verdict *verdict)
{
    uint32_t last = kept_leaf_before(verdict, verdict->count), before = kept_leaf_before(verdict, last);
    const struct box *box = &verdict->all[last];
    bool is_in_card = verdict->all[box->parent].twins && !boxes_has_tag(box, HTML_H2);
    if (verdict->kept[0] > SHORT_TEXT && before && boxes_is_heading(box) &&
        !boxes_is_heading(&verdict->all[before]) && !box->counts[BOXES_LINK_TEXT] &&
        !box->counts[BOXES_SENTENCES] && !is_in_card)
        verdict_set(verdict, last, false);
}

void verdict_amend(struct verdict *verdict)
{
    fill_holes(verdict);
    keep_sections(verdict);
    keep_pairs(verdict);
    drop_captions(verdict);
    drop_intruders(verdict);
    keep_posts(verdict);
    settle_headings(verdict);
    drop_echoes(verdict);
    drop_contents_titles(verdict);
    drop_last_heading(verdict);
}
