#include "report/broken_targets.h"

#include <stdlib.h>

#include "base/json.h"

static struct broken_target *new_target(struct broken_targets *targets, const struct broken_link *link)
{
    struct broken_target *target = arena_zalloc(&targets->arena, sizeof *target);
    struct broken_link *first = &target->first;
    *first = *link;
    struct str *texts[] = {&first->from, &first->url, &first->problem, &first->end, &first->text};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_copy(&targets->arena, *texts[i]);
    map_put(&targets->by_url, first->url, target);
    targets->list = mem_grow(targets->list, targets->count, &targets->capacity, sizeof *targets->list);
    return targets->list[targets->count++] = target;
}

void broken_targets_add(struct broken_targets *targets, const struct broken_link *link)
{
    struct broken_target *target = map_get(&targets->by_url, link->url);
    if (!target)
        target = new_target(targets, link);
    if (target->count < BROKEN_TARGETS_PAGES_KEPT)
        target->pages[target->count] = arena_copy(&targets->arena, link->from);
    target->count++;
}

static int compare(const void *left, const void *right)
{
    const struct broken_target *a = *(struct broken_target *const *)left,
                               *b = *(struct broken_target *const *)right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : str_compare(a->first.url, b->first.url);
}

void broken_targets_sort(struct broken_targets *targets)
{
    if (targets->count)
        qsort(targets->list, targets->count, sizeof *targets->list, compare);
}

void broken_targets_add_json(struct buf *out, const struct broken_target *target)
{
    json_open(out, NULL, '{');
    broken_add_members(out, &target->first);
    json_add_int(out, "count", (int64_t)target->count);
    json_open(out, "pages", '[');
    for (size_t i = 0; i < MIN(target->count, BROKEN_TARGETS_PAGES_KEPT); i++)
        json_add_text(out, NULL, target->pages[i]);
    json_close(out, ']');
    json_close(out, '}');
}

void broken_targets_free(struct broken_targets *targets)
{
    free(targets->list);
    map_free(&targets->by_url);
    arena_free(&targets->arena);
    *targets = (struct broken_targets){0};
}
