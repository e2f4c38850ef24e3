#include "cli/supervisor/ticker.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/human.h"
#include "base/screen.h"
#include "shm/counters.h"
#include "shm/run_state.h"

#define PERIOD (250 * MILLISECOND)
#define SMOOTHING (3 * SECOND)

void ticker_start(struct ticker *ticker, struct crawl *crawl, struct ring *ring)
{
    bool is_wanted = screen_is_terminal(STDERR_FILENO);
    *ticker = (struct ticker){is_wanted ? crawl : NULL, ring, .shown_at = clock_now()};
}

static void smooth(double *rate, uint64_t *before, uint64_t total, int64_t interval)
{
    double latest = (double)(total - *before) * SECOND / (double)interval;
    *rate = *before ? *rate + (latest - *rate) * (double)interval / (double)(interval + SMOOTHING) : latest;
    *before = total;
}

int64_t ticker_show(struct ticker *ticker, int64_t now)
{
    if (!ticker->crawl || now < ticker->shown_at + PERIOD)
        return ticker->crawl ? ticker->shown_at + PERIOD : UNLIMITED;
    struct totals totals = store_totals(ticker->crawl->store);
    smooth(&ticker->page_rate, &ticker->responses, counters_get(ticker->ring, COUNTER_responses),
           now - ticker->shown_at);
    smooth(&ticker->byte_rate, &ticker->bytes, counters_get(ticker->ring, COUNTER_received_bytes),
           now - ticker->shown_at);
    ticker->shown_at = now;

    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    char line[200];
    snprintf(line, window.ws_col ? MIN(window.ws_col, sizeof line) : 80,
             "%s: %s fetched, %s queued, %s failed, %.*f pages/s, %s/s",
             run_state_phase_name(run_state_phase(ticker->ring)),
             human_count(totals.states[URL_FETCHED]).text, human_count(totals.due).text,
             human_count(totals.states[URL_FAILED]).text, ticker->page_rate < 10, ticker->page_rate,
             human_size((uint64_t)ticker->byte_rate).text);
    fprintf(stderr, "\r%s\033[K", line);
    return now + PERIOD;
}

void ticker_clear(const struct ticker *ticker)
{
    if (ticker->crawl)
        fputs("\r\033[K", stderr);
}
