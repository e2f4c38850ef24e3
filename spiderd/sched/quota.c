#include "spiderd/sched/quota.h"

#include "spiderd/sched/origin.h"
#include "store/origins.h"

struct quota {
    struct spider *spider;
    int64_t pages, bytes, elapsed;
    int64_t counting_since; /* or 0 while the clock stands still */
    bool has_begun;
    struct section_quota **shares; /* by the index of a section */
    size_t share_count;
};

struct quota *quota_new(struct spider *spider)
{
    struct quota *quota = mem_zalloc(sizeof *quota);
    quota->spider = spider;
    return quota;
}

void quota_follow_settings(struct quota *quota)
{
    size_t sections = quota->spider->crawl->conf->section_count;
    quota->shares = mem_resize(quota->shares, MAX(sections, quota->share_count), sizeof *quota->shares);
    while (quota->share_count < sections)
        quota->shares[quota->share_count++] = NULL;
}

struct section_quota *quota_of_section(struct quota *quota, const struct options *options)
{
    const struct options *source = options->index ? options_source(options, OPTION_max_pages) : NULL;
    if (!source || !source->index || source->index >= quota->share_count)
        return NULL;
    struct section_quota **section_quota = &quota->shares[source->index];
    if (!*section_quota) {
        *section_quota = mem_zalloc(sizeof **section_quota);
        list_init(&(*section_quota)->waiters);
    }
    return *section_quota;
}

void quota_begin_run(struct quota *quota)
{
    const struct conf *conf = quota->spider->crawl->conf;
    struct txn *txn = spider_txn(quota->spider);
    quota_follow_settings(quota);
    quota->pages = (int64_t)txn->totals.pages;
    quota->bytes = (int64_t)txn->totals.bytes;
    quota->elapsed = txn->totals.elapsed;
    quota->has_begun = true;
    quota_count_time(quota, true);

    bool any_share = false;
    for (size_t i = 1; i < conf->section_count; i++)
        any_share |= quota_of_section(quota, &conf->sections[i]) != NULL;
    for (struct origin_entry origin = {0}; any_share && origins_next(txn, &origin);) {
        struct section_quota *section_quota =
            quota_of_section(quota, conf_for_host(conf, origin_name_of(origin.name)));
        if (section_quota && origin.row.pass == txn->totals.pass)
            section_quota->pages += (int64_t)origin.row.pages;
    }
}

void quota_settle(struct quota *quota, const struct totals *totals)
{
    quota->spider->again |= quota->pages > (int64_t)totals->pages;
    quota->pages = (int64_t)totals->pages;
}

enum crawl_limit quota_limit_reached(const struct quota *quota)
{
    const struct options *options = spider_options(quota->spider);
    if (quota->bytes >= options->max_bytes)
        return LIMIT_BYTES;
    if (options->max_duration != UNLIMITED && quota_elapsed(quota) >= options->max_duration)
        return LIMIT_DURATION;
    return quota->pages >= options->max_pages ? LIMIT_PAGES : LIMIT_NONE;
}

void quota_take_page(struct quota *quota, struct section_quota *section_quota)
{
    quota->pages++;
    if (section_quota) {
        section_quota->pages++;
        section_quota->in_flight++;
    }
}

void quota_end_page(struct quota *quota, struct section_quota *section_quota, bool fetched)
{
    quota->pages -= !fetched;
    if (section_quota) {
        section_quota->pages -= !fetched;
        section_quota->in_flight--;
        origin_wake_all(&section_quota->waiters);
    }
}

void quota_add_bytes(struct quota *quota, uint64_t bytes)
{
    quota->bytes += (int64_t)bytes;
}

void quota_count_time(struct quota *quota, bool running)
{
    if (!quota->has_begun || running == (quota->counting_since != 0))
        return;
    quota->elapsed = quota_elapsed(quota);
    quota->counting_since = running ? clock_now() : 0;
}

int64_t quota_elapsed(const struct quota *quota)
{
    return quota->elapsed + (quota->counting_since ? clock_now() - quota->counting_since : 0);
}

int64_t quota_deadline(const struct quota *quota)
{
    int64_t most = spider_options(quota->spider)->max_duration;
    return most == UNLIMITED || !quota->counting_since ? UNLIMITED
                                                       : quota->counting_since + most - quota->elapsed;
}
