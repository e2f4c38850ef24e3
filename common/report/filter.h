/* filter - choose URLs by pattern, status and media type. All zeros lets everything pass. */
#pragma once

#include "conf/cmdline/args.h"
#include "conf/pattern.h"
#include "store/urls.h"

/* Rows for a command's table of flags. */
#define FILTER_FLAGS                                                              \
    {"match", "REGEX", "only URLs that this PCRE2 pattern matches", NULL},        \
        {"status", "LIST", "only these statuses, such as 200,3xx,500-504", NULL}, \
    {                                                                             \
        "type", "LIST", "only these media types, such as text/html,image/*", NULL \
    }

enum { FILTER_STATUS_COUNT = 1000 };

struct filter {
    struct patterns patterns;
    bool by_status;
    bool statuses[FILTER_STATUS_COUNT];
    struct str types; /* the list as it was given */
};

/* Any of the three may be NULL, and `types` must last. Whether it fails or not, call filter_free(). */
bool filter_init(struct filter *filter, const char *match, const char *statuses, const char *types,
                 struct error *error);

/* The same from FILTER_FLAGS. A bad value ends the process through log_usage(). */
void filter_from_args(struct filter *filter, const struct args *args);

/* `media` is as in "text/html". What has no response has status 0 and no type, which no list names. */
bool filter_passes(const struct filter *filter, struct str url, int status, struct str media);

/* The same for a URL and the page that it has today, whose head is read only if the type matters. */
bool filter_passes_entry(const struct filter *filter, struct txn *txn, const struct url_entry *entry);

void filter_free(struct filter *filter);
