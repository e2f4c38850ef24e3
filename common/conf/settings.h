/* settings - what the user said about options, as text and in order. All zeros is an empty list.
 *
 * Each value is checked as it is given, and a file's name is made absolute. A newer value replaces an older
 * one. Those of a repeatable option add up without duplicates (a header or a module-option replaces the one
 * of its name), and an empty one clears the list, here and in whatever these settings are merged into. No
 * error shows a secret. After a failure the settings are still valid, and may hold part of the input. */
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "conf/options.h"

struct setting {
    const char *host; /* of its [host] section, as a URL has it; "" for the whole crawl */
    const struct option_row *option;
    const char *value;
};

struct settings {
    struct setting *items;
    size_t count, capacity;

    /* Private. */
    struct map places; /* the index of each setting, by its key */
    struct map lists;  /* the repeatable options that each section has had */
    struct arena arena;
};

/* Gives an option a value for the whole crawl. The error begins with the option's name. */
bool settings_set(struct settings *settings, enum option_id id, const char *value, struct error *error);

/* The same in the section of `host`, with a file's name taken from `folder` unless that is NULL. */
bool settings_set_in(struct settings *settings, const char *host, const struct option_row *option,
                     struct str value, const char *folder, struct error *error);

/* One NAME=VALUE of the `set` command. Refuses an option that is not LIVE. */
bool settings_set_word(struct settings *settings, const char *word, struct error *error);

/* Adds copies of `newer`, as if they had been given afterwards. Sections keep their order, so a section's
 * index in a conf never changes. */
void settings_merge(struct settings *settings, const struct settings *newer);

/* Moves to `taken` the settings of the whole crawl (never a section's) whose option has one of `flags`.
 * Take OPTION_ONCE and OPTION_SECRET out before storing the rest. conf_new() makes options of the secrets. */
void settings_take(struct settings *settings, unsigned flags, struct settings *taken);

/* The values of an option for the whole crawl, then NULL; empty ones are left out. Start `*position` at 0. */
const char *settings_next(const struct settings *settings, enum option_id id, size_t *position);

/* Appends "name=value name=value" for a log, with each value that may hold a secret hidden. */
void settings_describe(const struct settings *settings, struct buf *out);

/* Appends the bytes for the store. No settings are no bytes. */
void settings_encode(const struct settings *settings, struct buf *out);

/* Merges in what settings_encode() wrote. Files that have gone since are no error here. */
bool settings_decode(struct settings *settings, struct str bytes, struct error *error);

/* Leaves an empty list. */
void settings_free(struct settings *settings);
