#include "spiderd/sched/quota.h"

#include <stdlib.h>

#include "base/hash.h"

void quota_begin_run(struct quota *quota, int64_t pages, int64_t bytes, int64_t elapsed, int64_t now)
{
    quota->pages = pages;
    quota->bytes = bytes;
    quota->elapsed = elapsed;
    quota->has_begun = true;
    quota_count_time(quota, true, now);
}

void quota_free(struct quota *quota)
{
    free(quota->sections);
}

enum quota_limit quota_reached(const struct quota *quota, const struct options *global, int64_t now)
{
    if (quota->bytes >= global->max_bytes)
        return QUOTA_BYTES;
    if (quota_elapsed(quota, now) >= global->max_duration)
        return QUOTA_DURATION;
    return quota->pages >= global->max_pages ? QUOTA_PAGES : QUOTA_LEFT;
}

bool quota_follow_settings(struct quota *quota, const struct conf *conf)
{
    uint64_t layout = 0;
    for (size_t i = 1; i < conf->section_count; i++)
        if (options_source(&conf->sections[i], OPTION_max_pages) == &conf->sections[i])
            layout = hash_64(str_of(conf->sections[i].host), layout + i);
    if (layout == quota->layout)
        return false;
    for (size_t i = 0; i < quota->section_count; i++)
        origin_wake_all(&quota->sections[i].waiters);
    quota->layout = layout;
    quota->section_count = conf->section_count;
    quota->sections = mem_resize(quota->sections, quota->section_count, sizeof *quota->sections);
    for (size_t i = 0; i < quota->section_count; i++) {
        quota->sections[i].used = (struct page_count){0};
        list_init(&quota->sections[i].waiters);
    }
    return true;
}

struct section_quota *quota_of_section(struct quota *quota, const struct options *options)
{
    const struct options *source = options->index ? options_source(options, OPTION_max_pages) : NULL;
    return source && source->index && source->index < quota->section_count ? &quota->sections[source->index]
                                                                           : NULL;
}

static void count(struct quota *quota, struct section_quota *section, struct page_count *own,
                  struct page_count change)
{
    quota->pages += change.pages;
    own->pages += change.pages;
    own->in_flight += change.in_flight;
    if (section) {
        section->used.pages += change.pages;
        section->used.in_flight += change.in_flight;
    }
}

void quota_take_page(struct quota *quota, const struct options *options, struct page_count *own)
{
    count(quota, quota_of_section(quota, options), own, (struct page_count){1, 1});
}

void quota_end_page(struct quota *quota, const struct options *options, struct page_count *own, bool fetched)
{
    struct section_quota *section = quota_of_section(quota, options);
    count(quota, section, own, (struct page_count){fetched ? 0 : -1, -1});
    if (section)
        origin_wake_all(&section->waiters);
}

void quota_count_time(struct quota *quota, bool running, int64_t now)
{
    if (!quota->has_begun)
        return;
    quota->elapsed = quota_elapsed(quota, now);
    quota->counting_since = running ? now : 0;
}

int64_t quota_elapsed(const struct quota *quota, int64_t now)
{
    return quota->elapsed + (quota->counting_since ? now - quota->counting_since : 0);
}

int64_t quota_deadline(const struct quota *quota, const struct options *global)
{
    if (global->max_duration == UNLIMITED || !quota->counting_since)
        return UNLIMITED;
    return quota->counting_since + global->max_duration - quota->elapsed;
}
