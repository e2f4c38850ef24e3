#include "export/sorter.h"

#include <stdlib.h>

static struct str first_line(struct str lines)
{
    return str_head(lines, str_find_char(lines, '\n') + 1);
}

static void end_run(struct sorter *sorter)
{
    struct str *lines = NULL;
    size_t count = 0, capacity = 0;
    for (struct str rest = buf_str(&sorter->unsorted); rest.len; rest = str_skip(rest, lines[count++].len)) {
        lines = mem_grow(lines, count, &capacity, sizeof *lines);
        lines[count] = first_line(rest);
    }
    if (!count)
        return;
    qsort(lines, count, sizeof *lines, str_order);
    for (size_t i = 0; i < count; i++)
        spill_add(&sorter->sorted, lines[i]);
    free(lines);
    sorter->runs = mem_grow(sorter->runs, sorter->run_count, &sorter->run_capacity, sizeof *sorter->runs);
    sorter->runs[sorter->run_count++] = (struct str){.len = sorter->unsorted.len};
    sorter->unsorted.len = 0;
}

void sorter_add(struct sorter *sorter, struct str line)
{
    if (sorter->unsorted.len + line.len >= SORTER_RUN)
        end_run(sorter);
    buf_add(&sorter->unsorted, line);
}

static bool comes_before(struct str run, struct str other)
{
    return str_compare(first_line(run), first_line(other)) < 0;
}

static void sift_down(struct sorter *sorter, size_t at)
{
    struct str *runs = sorter->runs, run = runs[at];
    for (size_t child; (child = 2 * at + 1) < sorter->run_count; at = child) {
        child += child + 1 < sorter->run_count && comes_before(runs[child + 1], runs[child]);
        if (!comes_before(runs[child], run))
            break;
        runs[at] = runs[child];
    }
    runs[at] = run;
}

static void begin_merge(struct sorter *sorter)
{
    end_run(sorter);
    buf_free(&sorter->unsorted);
    const char *start = spill_view(&sorter->sorted).ptr;
    for (size_t i = 0; i < sorter->run_count; start += sorter->runs[i++].len)
        sorter->runs[i].ptr = start;
    for (size_t i = sorter->run_count / 2; i > 0; i--)
        sift_down(sorter, i - 1);
    sorter->merging = true;
}

bool sorter_next(struct sorter *sorter, struct str *line)
{
    if (!sorter->merging)
        begin_merge(sorter);
    if (!sorter->run_count)
        return false;
    *line = first_line(sorter->runs[0]);
    sorter->runs[0] = str_skip(sorter->runs[0], line->len);
    if (!sorter->runs[0].len)
        sorter->runs[0] = sorter->runs[--sorter->run_count];
    sift_down(sorter, 0);
    return true;
}

void sorter_free(struct sorter *sorter)
{
    buf_free(&sorter->unsorted);
    spill_free(&sorter->sorted);
    free(sorter->runs);
    *sorter = (struct sorter){0};
}
