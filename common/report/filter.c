#include "report/filter.h"

#include "archive/versions.h"
#include "base/log.h"
#include "web/http/headers.h"
#include "web/http/media_list.h"

static bool read_status(struct str text, uint64_t *status)
{
    return text.len == 3 && str_to_u64(text, status) && *status >= 100;
}

/* 404, 4xx or 400-404. */
static bool read_statuses(struct str item, uint64_t *low, uint64_t *high)
{
    if (str_equal_nocase(str_skip(item, 1), STR("xx")) && str_to_u64(str_head(item, 1), low)) {
        *low *= 100;
        *high = *low + 99;
        return *low > 0;
    }
    size_t dash = str_find_char(item, '-');
    return read_status(str_head(item, dash), low) &&
           read_status(dash == STR_NONE ? item : str_skip(item, dash + 1), high) && *low <= *high;
}

static bool take_statuses(struct filter *filter, struct str list, struct error *error)
{
    filter->by_status = true;
    do {
        struct str item = str_trim(str_cut(&list, ','));
        uint64_t low, high;
        if (!read_statuses(item, &low, &high))
            return error_set(error, "--status: \"%.*s\" is not like 200, 4xx or 500-504", STR_ARG(item));
        while (low <= high)
            filter->statuses[low++] = true;
    } while (list.len);
    return true;
}

static bool take_types(struct filter *filter, struct str list, struct error *error)
{
    struct str bad;
    filter->types = list;
    return media_list_check(list, &bad) ||
           error_set(error, "--type: \"%.*s\" is not like text/html or image/*", STR_ARG(bad));
}

bool filter_init(struct filter *filter, const char *match, const char *statuses, const char *types,
                 struct error *error)
{
    *filter = (struct filter){0};
    struct error cause;
    if (match && !patterns_add(&filter->patterns, str_of(match), &cause))
        return error_set(error, "--match: %s", cause.text);
    return (!statuses || take_statuses(filter, str_of(statuses), error)) &&
           (!types || take_types(filter, str_of(types), error));
}

void filter_from_args(struct filter *filter, const struct args *args)
{
    struct error error;
    if (!filter_init(filter, args_value(args, "match"), args_value(args, "status"), args_value(args, "type"),
                     &error))
        log_usage("%s", error.text);
}

bool filter_passes(const struct filter *filter, struct str url, int status, struct str media)
{
    if (filter->by_status && (status < 0 || status >= FILTER_STATUS_COUNT || !filter->statuses[status]))
        return false;
    if (filter->types.len && !media_list_has(filter->types, media))
        return false;
    return !filter->patterns.count || patterns_match(&filter->patterns, url);
}

bool filter_passes_entry(const struct filter *filter, struct txn *txn, const struct url_entry *entry)
{
    struct str media = {0};
    struct page page;
    if (filter->types.len && entry->row.page && versions_get(txn, entry->url.text, entry->row.page, &page))
        media = headers_content_type(page.head).media;
    return filter_passes(filter, entry->url.text, entry->row.status, media);
}

void filter_free(struct filter *filter)
{
    patterns_free(&filter->patterns);
}
