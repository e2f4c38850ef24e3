#include "spiderd/sched/quota.h"

#include "spiderd/sched/origin.h"
#include "store/origins.h"

struct budget {
    struct spider *spider;
    int64_t pages, bytes, elapsed;
    int64_t counting_since; /* or 0 while the clock stands still */
    bool has_begun;
    struct share **shares; /* by the index of a section */
    size_t share_count;
};

struct budget *budget_new(struct spider *spider)
{
    struct budget *budget = mem_zalloc(sizeof *budget);
    budget->spider = spider;
    return budget;
}

void budget_follow_settings(struct budget *budget)
{
    size_t sections = budget->spider->crawl->conf->section_count;
    budget->shares = mem_resize(budget->shares, MAX(sections, budget->share_count), sizeof *budget->shares);
    while (budget->share_count < sections)
        budget->shares[budget->share_count++] = NULL;
}

struct share *budget_share(struct budget *budget, const struct options *options)
{
    const struct options *source = options->index ? options_source(options, OPTION_max_pages) : NULL;
    if (!source || !source->index || source->index >= budget->share_count)
        return NULL;
    struct share **share = &budget->shares[source->index];
    if (!*share) {
        *share = mem_zalloc(sizeof **share);
        list_init(&(*share)->waiters);
    }
    return *share;
}

void budget_begin_run(struct budget *budget)
{
    const struct conf *conf = budget->spider->crawl->conf;
    struct txn *txn = spider_txn(budget->spider);
    budget_follow_settings(budget);
    budget->pages = (int64_t)txn->tally.pages;
    budget->bytes = (int64_t)txn->tally.bytes;
    budget->elapsed = txn->tally.elapsed;
    budget->has_begun = true;
    budget_count_time(budget, true);

    bool any_share = false;
    for (size_t i = 1; i < conf->section_count; i++)
        any_share |= budget_share(budget, &conf->sections[i]) != NULL;
    for (struct host_entry host = {0}; any_share && hosts_next(txn, &host);) {
        struct share *share = budget_share(budget, conf_for_host(conf, host_name_of(host.origin)));
        if (share && host.row.pass == txn->tally.pass)
            share->pages += (int64_t)host.row.pages;
    }
}

void budget_settle(struct budget *budget, const struct tally *tally)
{
    budget->spider->again |= budget->pages > (int64_t)tally->pages;
    budget->pages = (int64_t)tally->pages;
}

enum crawl_limit budget_limit_reached(const struct budget *budget)
{
    const struct options *options = spider_options(budget->spider);
    if (budget->bytes >= options->max_bytes)
        return LIMIT_BYTES;
    if (options->max_duration != UNLIMITED && budget_elapsed(budget) >= options->max_duration)
        return LIMIT_DURATION;
    return budget->pages >= options->max_pages ? LIMIT_PAGES : LIMIT_NONE;
}

void budget_take_page(struct budget *budget, struct share *share)
{
    budget->pages++;
    if (share) {
        share->pages++;
        share->in_flight++;
    }
}

void budget_end_page(struct budget *budget, struct share *share, bool fetched)
{
    budget->pages -= !fetched;
    if (share) {
        share->pages -= !fetched;
        share->in_flight--;
        host_wake_all(&share->waiters);
    }
}

void budget_add_bytes(struct budget *budget, uint64_t bytes)
{
    budget->bytes += (int64_t)bytes;
}

void budget_count_time(struct budget *budget, bool running)
{
    if (!budget->has_begun || running == (budget->counting_since != 0))
        return;
    budget->elapsed = budget_elapsed(budget);
    budget->counting_since = running ? clock_now() : 0;
}

int64_t budget_elapsed(const struct budget *budget)
{
    return budget->elapsed + (budget->counting_since ? clock_now() - budget->counting_since : 0);
}

int64_t budget_deadline(const struct budget *budget)
{
    int64_t most = spider_options(budget->spider)->max_duration;
    return most == UNLIMITED || !budget->counting_since ? UNLIMITED
                                                        : budget->counting_since + most - budget->elapsed;
}
