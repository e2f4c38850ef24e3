/* content - the model gives each leaf a chance, the likely ones are kept, and verdict.c amends that. */
#include "web/content/content.h"

#include <math.h>

#include "web/content/model.h"
#include "web/content/verdict.h"
#include "web/text/measure.h"

enum { THRESHOLD_STEPS = 4 };

/* The model has seen few pages with less text than this, and they have little to trim. So their leaves get
 * the benefit of the doubt: log odds that grow from none at this size to the most on an empty page. */
static const float short_page = 1500, most_benefit = 6;

static const float *ask_model(struct arena *arena, const struct boxes *boxes)
{
    float *chances = arena_alloc(arena, boxes->count * sizeof *chances);
    struct graph graph = {0};
    graph_build(&graph, boxes);
    model_judge(&graph, chances);
    graph_free(&graph);
    float benefit = most_benefit * MAX(0, 1 - (float)boxes->all->counts[BOXES_TEXT] / short_page);
    for (uint32_t i = 0; i < boxes->count; i++)
        chances[i] = boxes->all[i].children ? 0 : 1 / (1 + expf(-chances[i] - benefit));
    return chances;
}

/* A leaf improves the expected F1 of the text if its chance is more than half of that F1. So the bar is near
 * one half where the model is sure of a page, and lower where it is not. */
static void keep_likely(struct verdict *verdict, const float *chances)
{
    float threshold = 0;
    for (int step = 0; step < THRESHOLD_STEPS; step++) {
        float right = 0, given = 0, wanted = 0;
        for (uint32_t i = 0; i < verdict->count; i++) {
            float text = (float)verdict->all[i].counts[BOXES_TEXT], chance = chances[i];
            wanted += chance * text;
            right += chance > threshold ? chance * text : 0;
            given += chance > threshold ? text : 0;
        }
        threshold = right / (given + wanted + 1);
    }
    for (uint32_t i = 0; i < verdict->count; i++)
        if (!verdict->all[i].children)
            verdict_set(verdict, i, chances[i] >= threshold);
}

static bool is_kept_near(const struct verdict *verdict, uint32_t from, int direction)
{
    while (from < verdict->count && verdict->all[from].children)
        from += (uint32_t)direction;
    return from < verdict->count && verdict->kept[from];
}

/* A picture amid the content stays even if its caption goes. */
static bool is_illustration(const struct verdict *verdict, uint32_t index)
{
    const struct box *box = &verdict->all[index];
    return box->node->holds & HOLDS_IMAGE &&
           (boxes_has_tag(box, HTML_FIGURE) || box->names & CUE_BIT(CAPTION)) &&
           !box->counts[BOXES_HEADINGS] &&
           (is_kept_near(verdict, index - 1, -1) || is_kept_near(verdict, box->end, 1));
}

static void drop_text(struct tree_node *root)
{
    for (struct tree_node *node = root; node; node = tree_following(node, root))
        node->is_dropped = node->is_text;
}

/* Elements with no text, such as pictures and rules, stay only beside text that stays. */
static void mark_textless(const struct verdict *verdict, uint32_t index)
{
    const struct box *box = &verdict->all[index];
    for (int after = 0; after <= 1; after++) {
        uint32_t other = after ? box->next : box->previous;
        if (verdict->kept[other] && other)
            continue;
        for (struct tree_node *node = box->node; (node = after ? node->next : node->previous) && !node->text;)
            node->is_dropped = !node->is_text;
    }
}

static void mark_dropped(const struct verdict *verdict)
{
    for (uint32_t i = 1; i < verdict->count; i = verdict->kept[i] ? i + 1 : verdict->all[i].end) {
        if (verdict->kept[i])
            continue;
        if (is_illustration(verdict, i)) {
            drop_text(verdict->all[i].node);
        } else {
            verdict->all[i].node->is_dropped = true;
            mark_textless(verdict, i);
        }
    }
}

bool content_trim(struct arena *arena, struct tree_node *root, struct str title)
{
    struct boxes boxes = {0};
    if (boxes_read(&boxes, arena, root, title) && boxes.count > 1) {
        struct verdict verdict = {boxes.all, boxes.count,
                                  arena_zalloc(arena, boxes.count * sizeof(uint32_t))};
        keep_likely(&verdict, ask_model(arena, &boxes));
        verdict_amend(&verdict);
        if (boxes.title)
            verdict_set(&verdict, boxes.title, true);
        mark_dropped(&verdict);
        measure_remove_dropped(root);
        measure_tree(root);
    }
    bool has_headline = boxes.title || root->holds & HOLDS_TITLE;
    boxes_free(&boxes);
    return has_headline;
}
