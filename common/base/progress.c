#include "base/progress.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hook.h"
#include "base/human.h"
#include "base/screen.h"

#define FIRST_DRAWING (500 * MILLISECOND)
#define BETWEEN_DRAWINGS (200 * MILLISECOND)
#define WIPE "\r\033[K"

static struct {
    const char *doing, *things;
    uint64_t total;
    int64_t began, next_drawing;
    bool wanted;
    volatile sig_atomic_t shown;
} line;

void progress_begin(const char *doing, const char *things, uint64_t total)
{
    progress_clear();
    line.doing = doing;
    line.things = things;
    line.total = total;
    line.began = clock_now();
    line.next_drawing = line.began + HOOK_DELAY("progress", FIRST_DRAWING);
    line.wanted = screen_is_terminal(STDERR_FILENO);
}

void progress_update(uint64_t done)
{
    if (!line.wanted || !done)
        return;
    int64_t now = clock_now();
    if (now < line.next_drawing)
        return;
    line.next_drawing = now + BETWEEN_DRAWINGS;
    uint64_t total = MAX(line.total, done);
    double seconds_left = (double)(now - line.began) / SECOND * (double)(total - done) / (double)done;
    line.shown = true;
    dprintf(STDERR_FILENO, WIPE "%s: %s of %s %s (%d%%), %s left", line.doing, human_count(done).text,
            human_count(total).text, line.things, (int)(done * 100 / total),
            human_duration(((int64_t)seconds_left + 1) * SECOND).text);
}

void progress_clear(void)
{
    if (line.shown)
        file_write_all(STDERR_FILENO, STR(WIPE));
    line.shown = false;
}
