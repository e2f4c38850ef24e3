/* options - the table of crawl options (options.def), and their typed values for one section of a conf.
 * Times are microseconds and sizes are bytes. A text or a path that has no value is NULL. */
#pragma once

#include "base/clock.h"
#include "conf/value.h"

/* A limit of "none". Compare with it; adding to it overflows. */
#define UNLIMITED INT64_MAX

enum { OPTIONS_MAX_POOL = 64 };

/* The values of the CHOICE options. */
enum { SCOPE_FOLDER, SCOPE_HOST, SCOPE_DOMAIN, SCOPE_ANY };
enum { ROBOTS_OBEY, ROBOTS_IGNORE }; /* and those of nofollow */
enum { JUNK_SKIP, JUNK_FETCH };
enum { ACTIONS_SKIP, ACTIONS_FOLLOW };
enum { RENDER_NEVER, RENDER_AUTO, RENDER_ALWAYS };
enum { RENDER_POST_NONE, RENDER_POST_QUERIES, RENDER_POST_ALL };

enum option_flag {
    OPTION_LIVE = 1 << 0,         /* `set` may change it */
    OPTION_BY_HOST = 1 << 1,      /* a [host] section may override it */
    OPTION_REPEATABLE = 1 << 2,   /* values add up, and an empty one clears the list */
    OPTION_SECRET = 1 << 3,       /* never shown, and no section inherits it from the whole crawl */
    OPTION_ONCE = 1 << 4,         /* acts on the command that gives it, and is not stored */
    OPTION_LIMIT = 1 << 5,        /* takes "none" */
    OPTION_AUTOMATIC = 1 << 6,    /* takes "auto", which conf_new() turns into a number */
    OPTION_SHOWN = 1 << 7,        /* with OPTION_SECRET: it goes only where secrets do, but may be shown */
    OPTION_ZERO_IS_MOST = 1 << 8, /* 0 stands for the largest value, as it means "no limit" in wget */
};

enum option_group {
    GROUP_SCOPE,
    GROUP_LIMITS,
    GROUP_MANNERS,
    GROUP_REQUESTS,
    GROUP_NETWORK,
    GROUP_RENDERING,
    GROUP_PROCESSES,
    GROUP_CLUSTER,
    GROUP_COUNT
};

/* OPTION_delay, OPTION_max_pages and so on. */
enum option_id {
#define OPTION(field, ...) OPTION_##field,
#include "conf/options.def"
#undef OPTION
    OPTION_COUNT
};

struct option_row {
    const char *name;
    enum value_type type;
    unsigned flags;
    const char *initial; /* the default, as a user would write it */
    int64_t least, most;
    const char *placeholder;
    enum option_group group;
    const char *help;
    size_t offset; /* of its field in struct options */
};

extern const struct option_row option_table[OPTION_COUNT];
extern const char *const option_group_titles[GROUP_COUNT];

/* All that it points to belongs to its conf. */
struct options { /* NOLINT(*.Padding): the fields are in the order of the table */
#define OPTION(field, name, type, ...) VALUE_TYPE_##type field;
#include "conf/options.def"
#undef OPTION

    size_t index;                 /* in conf->sections; 0 for the whole crawl */
    const char *host;             /* of the section, as a URL has it; "" for the whole crawl */
    const struct options *parent; /* what it inherits from; NULL for the whole crawl */
    bool own[OPTION_COUNT];       /* by option_id: set in this section itself, not inherited */
};

/* The option of this name, in any case and with _ for -, or NULL. */
const struct option_row *options_find(struct str name);

/* The same, or NULL and an error that names the nearest option. */
const struct option_row *options_require(struct str name, struct error *error);

static inline enum option_id options_id(const struct option_row *option)
{
    return (enum option_id)(option - option_table);
}

/* The section that set the value which `options` has: itself or one that it inherits from. NULL for a
 * default. So options_source(options, OPTION_max_pages)->index tells whose pages to count. */
const struct options *options_source(const struct options *options, enum option_id id);

/* Whether the user chose the value, here or in what this section inherits from. */
static inline bool options_given(const struct options *options, enum option_id id)
{
    return options_source(options, id) != NULL;
}

/* The most slots that may be half done in a ring of `slots`: at least 1, and below `slots`. */
int64_t options_bound(const struct options *options, int64_t slots);
