#include "conf/options.h"

#include "conf/nearest.h"

/* The flags, as the table spells them. */
enum {
    LIVE = OPTION_LIVE,
    BY_HOST = OPTION_BY_HOST,
    REPEATABLE = OPTION_REPEATABLE,
    SECRET = OPTION_SECRET,
    SHOWN = OPTION_SHOWN,
    ONCE = OPTION_ONCE,
    LIMIT = OPTION_LIMIT,
    AUTOMATIC = OPTION_AUTOMATIC,
    ZERO_IS_MOST = OPTION_ZERO_IS_MOST,
};

const struct option_row option_table[OPTION_COUNT] = {
#define OPTION(field, name, type, initial, flags, least, most, placeholder, group, help) \
    {name, VALUE_##type, flags,         initial, least,                                  \
     most, placeholder,  GROUP_##group, help,    offsetof(struct options, field)},
#include "conf/options.def"
#undef OPTION
};

const char *const option_group_titles[GROUP_COUNT] = {
    [GROUP_SCOPE] = "What to crawl", [GROUP_LIMITS] = "Limits",
    [GROUP_MANNERS] = "Politeness",  [GROUP_REQUESTS] = "Requests",
    [GROUP_NETWORK] = "Network",     [GROUP_RENDERING] = "Pages that scripts build",
    [GROUP_PROCESSES] = "Processes", [GROUP_CLUSTER] = "Cluster",
};

static bool spells(struct str typed, const char *name)
{
    if (typed.len != strlen(name))
        return false;
    for (size_t i = 0; i < typed.len; i++)
        if ((typed.ptr[i] == '_' || typed.ptr[i] == ' ' ? '-' : ascii_lower(typed.ptr[i])) != name[i])
            return false;
    return true;
}

const struct option_row *options_find(struct str name)
{
    for (size_t id = 0; id < OPTION_COUNT; id++)
        if (spells(name, option_table[id].name))
            return &option_table[id];
    return NULL;
}

const struct option_row *options_require(struct str name, struct error *error)
{
    const struct option_row *option = options_find(name);
    if (option)
        return option;
    struct nearest nearest = {.typed = name};
    for (size_t id = 0; id < OPTION_COUNT; id++)
        nearest_offer(&nearest, option_table[id].name);
    name = str_head(name, NEAREST_MAX_LENGTH);
    if (nearest.word)
        error_set(error, "unknown option \"%.*s\"; did you mean %s?", STR_ARG(name), nearest.word);
    else
        error_set(error, "unknown option \"%.*s\"; `ringcrawl crawl --help` lists them", STR_ARG(name));
    return NULL;
}

const struct options *options_source(const struct options *options, enum option_id id)
{
    bool secret = option_table[id].flags & OPTION_SECRET;
    while (options && !options->own[id]) {
        options = options->parent;
        if (secret && options && !options->parent)
            return NULL;
    }
    return options;
}

int64_t options_bound(const struct options *options, int64_t slots)
{
    int64_t bound = options->bound ? options->bound : slots * 3 / 4;
    return MAX(1, MIN(bound, slots - 1));
}
