/* How a crawl holds up when one thing is large: the frontier, one host's queue, the transfers, a body, the
 * wait.
 *
 *     scale [frontier] [queue] [transfers] [body] [idle] [growth]
 */
#include <signal.h>
#include <stdio.h>

#include "base/human.h"
#include "proc/crawl.h"
#include "tests/bench/support/meter.h"
#include "tests/bench/support/web.h"

enum { URLS_IN_ONE_COMMIT = 50000 };

static double seconds(int64_t duration)
{
    return (double)duration / SECOND;
}

/* Queues pages as a parser would, in rounds over the hosts, and returns how long that took. */
static int64_t fill(const struct web *web, uint32_t first_host, uint32_t hosts, uint32_t pages)
{
    struct crawl crawl;
    struct txn txn;
    int64_t began = clock_now();
    crawl_open(&crawl, meter_directory(), STORE_WRITE);
    store_write(crawl.store, &txn);
    for (uint64_t i = 0; i < (uint64_t)hosts * pages; i++) {
        char path[32];
        struct url url;
        uint64_t run = MIN(pages, 25), round = i / run / hosts;
        snprintf(path, sizeof path, "/%ju", (uintmax_t)(round * run + i % run));
        url_split(str_of(web_url(web, first_host + (uint32_t)(i / run % hosts), path)), &url);
        frontier_add(&txn, &crawl.rules, &url, &(struct route){.via = 1, .depth = 1, .step = ROUTE_LINK});
        if (i % URLS_IN_ONE_COMMIT == 0)
            store_renew(&txn);
    }
    store_end(&txn);
    crawl_close(&crawl);
    return clock_now() - began;
}

static void frontier(void)
{
    struct web web = web_start((struct web_plan){1, 1, .page_bytes = 4000});
    meter_end(RINGCRAWL("init", "--scope=any", web_url(&web, 0, "/0")), 0);
    int64_t filling = fill(&web, 0, 100000, 100);
    struct meter status = meter_end(RINGCRAWL("status", "--json"), 0);
    struct meter crawl = RINGCRAWL("crawl", "--delay=5");
    meter_watch(&crawl, 45 * SECOND);
    struct meter live = meter_end(RINGCRAWL("status", "--json"), 0);
    crawl = meter_end(crawl, SIGTERM);
    web.score->first_page_at = 0;
    struct meter again = RINGCRAWL("crawl", "--delay=5");
    while (!web.score->first_page_at && meter_watch(&again, 10 * MILLISECOND))
        continue;
    meter_end(again, SIGTERM);
    printf("frontier   10 million URLs on 100,000 hosts: queued at %.1f us each; %.0f MB with %s hosts in "
           "memory; "
           "status in %s stopped, %s running; first fetch %.2f s after a restart\n",
           seconds(filling) / 10, crawl.megabytes, human_count(crawl.counters[COUNTER_hosts]).text,
           human_duration(status.wall).text, human_duration(live.wall).text,
           seconds(web.score->first_page_at - again.began));
    web_stop(&web);
}

/* The time that 100 small hosts take, beside one that has `queued` URLs. */
static int64_t time_beside(uint32_t queued)
{
    struct web small = web_start((struct web_plan){100, 100, 4000, .latency = 50 * MILLISECOND});
    struct web large = web_start((struct web_plan){1, 1, 4000, .latency = 50 * MILLISECOND});
    meter_empty_directory();
    meter_end(RINGCRAWL("init", "--scope=any", web_url(&small, 0, "/0")), 0);
    fill(&large, 100, 1, queued);
    struct meter crawl = RINGCRAWL("crawl", "--delay=0");
    while (small.score->pages < 100 * 100 && meter_watch(&crawl, 10 * MILLISECOND))
        continue;
    int64_t took = clock_now() - crawl.began;
    meter_end(crawl, SIGTERM);
    web_stop(&small);
    web_stop(&large);
    return took;
}

static void queue(void)
{
    int64_t alone = time_beside(0), beside = time_beside(1000000);
    printf("queue      10,000 pages on 100 hosts: %.2f s alone, %.2f s beside a host with a million URLs "
           "(x%.2f)\n",
           seconds(alone), seconds(beside), (double)beside / (double)alone);
}

static void transfers(void)
{
    struct web web = web_start((struct web_plan){6000, 5, 30000, .latency = 4 * SECOND});
    struct meter crawl =
        meter_end(RINGCRAWL("crawl", "--scope=any", "--connections=10000", web_url(&web, 0, "/0")), 0);
    printf("transfers  %s in flight at once; %s pages, %.0f us of CPU each; %.0f MB\n",
           human_count(web.score->most_waiting).text, human_count(web.score->pages).text,
           (double)crawl.cpu / (double)web.score->pages, crawl.megabytes);
    web_stop(&web);
}

static void body(void)
{
    struct web web = web_start((struct web_plan){4, 2000, 30000, 5 * MILLISECOND, .large_bytes = 1000000000});
    char large[128];
    str_copy_to(large, sizeof large, str_of(web_url(&web, 4, "/large")));
    struct meter without = meter_end(RINGCRAWL("crawl", "--scope=any", web_url(&web, 0, "/0")), 0);
    meter_empty_directory();
    web.score->pages = 0;
    struct meter with = RINGCRAWL("crawl", "--scope=any", web_url(&web, 0, "/0"), large);
    int64_t moved_at = clock_now(), longest_gap = 0;
    for (uint64_t before = 0; before < 4 * 2000 && meter_watch(&with, 10 * MILLISECOND);
         before = web.score->pages) {
        moved_at = web.score->pages > before ? clock_now() : moved_at;
        longest_gap = MAX(longest_gap, clock_now() - moved_at);
    }
    with = meter_end(with, 0);
    printf("body       1 GB beside 8,000 pages: %.0f MB against %.0f MB without; %s pages came during the "
           "download, and "
           "none for at most %s\n",
           with.megabytes, without.megabytes, human_count(web.score->pages_during_large).text,
           human_duration(longest_gap).text);
    web_stop(&web);
}

static double share_of_a_core(struct meter crawl)
{
    meter_watch(&crawl, 2 * SECOND);
    int64_t before = meter_cpu(&crawl);
    clock_sleep(5 * SECOND);
    int64_t used = meter_cpu(&crawl) - before;
    meter_end(crawl, SIGTERM);
    meter_empty_directory();
    return 100 * seconds(used) / 5;
}

static void idle(void)
{
    struct web web = web_start((struct web_plan){1, 10, .page_bytes = 4000});
    double done = share_of_a_core(RINGCRAWL("crawl", "--keep-running", web_url(&web, 0, "/0")));
    double resting = share_of_a_core(RINGCRAWL("crawl", "--delay=1h", web_url(&web, 0, "/0")));
    printf("idle       %.3f%% of a core waiting for `add`, %.3f%% waiting out a delay\n", done, resting);
    web_stop(&web);
}

static void growth(void)
{
    for (uint32_t hosts = 200; hosts <= 2000; hosts *= 10) {
        struct web web = web_start((struct web_plan){hosts, 500, .page_bytes = 4000});
        meter_empty_directory();
        struct meter crawl =
            meter_end(RINGCRAWL("crawl", "--scope=any", "--connections=2000", web_url(&web, 0, "/0")), 0);
        double pages = (double)web.score->pages;
        printf("growth     %9s pages of 4 kB: %.0f pages/s, %.0f us of CPU each, %.0f MB\n",
               human_count(web.score->pages).text, pages / seconds(crawl.wall), (double)crawl.cpu / pages,
               crawl.megabytes);
        web_stop(&web);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"frontier", frontier}, {"queue", queue}, {"transfers", transfers},
                 {"body", body},         {"idle", idle},   {"growth", growth}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        meter_empty_directory();
        if (meter_is_chosen(argc, argv, parts[i].name))
            parts[i].run();
    }
    return 0;
}
