#include "base/diff.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/map.h"

enum side { OLD, NEW, SIDES };

struct line {
    struct str text;
    bool is_common;
};

struct diff {
    struct arena arena;
    struct line *lines[SIDES];
    size_t counts[SIDES];
};

/* A position in both texts. */
struct point {
    size_t at[SIDES];
};

/* A distinct line: where it last is, and how often it occurs. */
struct occurrence {
    struct point point;
    size_t counts[SIDES];
    struct occurrence *before, *after; /* its neighbours in the chain of anchors */
};

static void split(struct diff *diff, enum side side, struct str text)
{
    for (size_t capacity = 0; text.len; diff->counts[side]++) {
        diff->lines[side] = mem_grow(diff->lines[side], diff->counts[side], &capacity, sizeof(struct line));
        diff->lines[side][diff->counts[side]] = (struct line){.text = str_cut(&text, '\n')};
    }
}

static void count_lines(struct diff *diff, enum side side, struct map *occurrences)
{
    for (size_t i = 0; i < diff->counts[side]; i++) {
        struct str text = diff->lines[side][i].text;
        struct occurrence *occurrence = map_get(occurrences, text);
        if (!occurrence)
            map_put(occurrences, text, occurrence = arena_zalloc(&diff->arena, sizeof *occurrence));
        occurrence->point.at[side] = i;
        occurrence->counts[side]++;
    }
}

/* The anchors are the longest chain of unique lines that are in the same order in both texts. Returns the
 * first. `tails[k]` is the chain of k + 1 lines that ends soonest in the new text. */
static const struct occurrence *find_anchors(struct diff *diff)
{
    struct map occurrences = {0};
    count_lines(diff, OLD, &occurrences);
    count_lines(diff, NEW, &occurrences);
    struct occurrence **tails = arena_alloc(&diff->arena, diff->counts[OLD] * sizeof(struct occurrence *));
    size_t longest = 0;
    for (size_t i = 0; i < diff->counts[OLD]; i++) {
        struct occurrence *line = map_get(&occurrences, diff->lines[OLD][i].text);
        if (line->counts[OLD] != 1 || line->counts[NEW] != 1)
            continue;
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (tails[middle]->point.at[NEW] < line->point.at[NEW])
                low = middle + 1;
            else
                high = middle;
        }
        line->before = low ? tails[low - 1] : NULL;
        tails[low] = line;
        longest = MAX(longest, low + 1);
    }
    map_free(&occurrences);

    struct occurrence *first = longest ? tails[longest - 1] : NULL;
    for (; first && first->before; first = first->before)
        first->before->after = first;
    return first;
}

static bool mark_if_equal(struct diff *diff, size_t old, size_t new)
{
    bool is_equal = str_equal(diff->lines[OLD][old].text, diff->lines[NEW][new].text);
    return diff->lines[OLD][old].is_common = diff->lines[NEW][new].is_common = is_equal;
}

/* Marks the equal lines at each end of the stretch between two points. */
static void mark_ends(struct diff *diff, struct point from, struct point to)
{
    while (from.at[OLD] < to.at[OLD] && from.at[NEW] < to.at[NEW] &&
           mark_if_equal(diff, from.at[OLD], from.at[NEW]))
        from = (struct point){{from.at[OLD] + 1, from.at[NEW] + 1}};
    while (from.at[OLD] < to.at[OLD] && from.at[NEW] < to.at[NEW] &&
           mark_if_equal(diff, to.at[OLD] - 1, to.at[NEW] - 1))
        to = (struct point){{to.at[OLD] - 1, to.at[NEW] - 1}};
}

static bool is_changed(const struct diff *diff, struct point point, enum side side)
{
    return point.at[side] < diff->counts[side] && !diff->lines[side][point.at[side]].is_common;
}

/* Moves past one line of the diff, and returns its sign: '-', '+' or ' ', or 0 at the end. */
static char step(const struct diff *diff, struct point *point)
{
    if (is_changed(diff, *point, OLD)) {
        point->at[OLD]++;
        return '-';
    }
    if (point->at[NEW] == diff->counts[NEW])
        return 0;
    bool is_added = is_changed(diff, *point, NEW);
    point->at[OLD] += !is_added;
    point->at[NEW]++;
    return is_added ? '+' : ' ';
}

static void write_hunk(struct buf *out, const struct diff *diff, struct point from, struct point to)
{
    size_t old = to.at[OLD] - from.at[OLD], new = to.at[NEW] - from.at[NEW];
    buf_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", from.at[OLD] + (old > 0), old, from.at[NEW] + (new > 0),
               new);
    while (from.at[OLD] < to.at[OLD] || from.at[NEW] < to.at[NEW]) {
        char sign = step(diff, &from);
        enum side side = sign == '-' ? OLD : NEW;
        buf_add_char(out, sign);
        buf_add(out, diff->lines[side][from.at[side] - 1].text);
        buf_add_char(out, '\n');
    }
}

/* A hunk goes on until more lines are unchanged than the contexts of two hunks would show. */
static void write_hunks(struct buf *out, const struct diff *diff)
{
    struct point point = {0}, from = {0}, to = {0};
    size_t unchanged = 0;
    bool is_open = false;
    for (struct point before = point;; before = point) {
        char sign = step(diff, &point);
        if (is_open && (!sign || (sign == ' ' && unchanged == 2 * (size_t)DIFF_CONTEXT))) {
            write_hunk(out, diff, from, to);
            is_open = false;
        }
        if (!sign)
            return;
        if (sign != ' ' && !is_open) {
            size_t context = MIN(unchanged, DIFF_CONTEXT);
            from = (struct point){{before.at[OLD] - context, before.at[NEW] - context}};
            is_open = true;
        }
        unchanged = sign == ' ' ? unchanged + 1 : 0;
        if (unchanged <= DIFF_CONTEXT)
            to = point;
    }
}

void diff_write(struct buf *out, struct str old, struct str new)
{
    struct diff diff = {0};
    split(&diff, OLD, old);
    split(&diff, NEW, new);
    struct point from = {0};
    for (const struct occurrence *anchor = find_anchors(&diff); anchor; anchor = anchor->after) {
        mark_ends(&diff, from, anchor->point);
        from = anchor->point;
    }
    mark_ends(&diff, from, (struct point){{diff.counts[OLD], diff.counts[NEW]}});
    write_hunks(out, &diff);
    free(diff.lines[OLD]);
    free(diff.lines[NEW]);
    arena_free(&diff.arena);
}
