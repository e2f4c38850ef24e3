/* value - the types of options, and how each is read from text. No I/O. */
#pragma once

#include "base/arena.h"
#include "conf/pattern.h"
#include "web/url/address.h"

enum value_type {
    VALUE_COUNT,
    VALUE_SIZE,
    VALUE_TIME,
    VALUE_REAL,
    VALUE_SWITCH,
    VALUE_CHOICE,
    VALUE_TEXT,
    VALUE_URL, /* serialized, without userinfo */
    VALUE_PATH,
    VALUE_PATHS,
    VALUE_INPUT,   /* files that are read once; "-" is standard input */
    VALUE_HEADERS, /* "Name: value", or "Name:" for no value */
    VALUE_PAIRS,   /* "name=value" */
    VALUE_TYPES,   /* each a list of media types */
    VALUE_NAMES,   /* each a list of names, with commas */
    VALUE_PATTERNS,
    VALUE_NETS,
    VALUE_PROXY, /* a URL with its scheme; "" for none; NULL to go by the environment */
    VALUE_CLUSTER,
    VALUE_NODE,
};

struct texts {
    const char **items;
    size_t count;
};

struct nets {
    struct cidr *items;
    size_t count;
};

/* All zeros for a crawl on one machine. */
struct cluster_address {
    struct texts servers; /* each "nats://[user:password@]host[:port]" or "tls://...", so not to be shown */
    const char *name;     /* letters, digits, - and _ */
};

/* All zeros for a crawl on one machine. */
struct node_place {
    int64_t number; /* from 1 */
    int64_t count;
};

/* The field in struct options for each type. */
#define VALUE_TYPE_COUNT int64_t
#define VALUE_TYPE_SIZE int64_t
#define VALUE_TYPE_TIME int64_t
#define VALUE_TYPE_REAL double
#define VALUE_TYPE_SWITCH bool
#define VALUE_TYPE_CHOICE int
#define VALUE_TYPE_TEXT const char *
#define VALUE_TYPE_URL const char *
#define VALUE_TYPE_PATH const char *
#define VALUE_TYPE_PATHS struct texts
#define VALUE_TYPE_INPUT struct texts
#define VALUE_TYPE_HEADERS struct texts
#define VALUE_TYPE_PAIRS struct texts
#define VALUE_TYPE_TYPES struct texts
#define VALUE_TYPE_NAMES struct texts
#define VALUE_TYPE_PATTERNS struct patterns
#define VALUE_TYPE_NETS struct nets
#define VALUE_TYPE_PROXY const char *
#define VALUE_TYPE_CLUSTER struct cluster_address
#define VALUE_TYPE_NODE struct node_place

struct option_row;

/* Sets `field`, which has the option's type, or appends to it if that is a list. An empty text empties a
 * list, and gives any other option that is not a number or a word its default. Everything but compiled
 * patterns is allocated in `arena`. The error begins with the option's name, and shows no secret. */
bool value_parse(const struct option_row *option, struct str text, struct arena *arena, void *field,
                 struct error *error);

/* Whether value_parse() would succeed. */
bool value_check(const struct option_row *option, struct str text, struct error *error);

/* `field` holds a list that a section has inherited. Prepares it so that value_parse() can add to it, or
 * clear it, without changing the parent's. */
void value_unshare(const struct option_row *option, struct arena *arena, void *field);

/* Two values of a list replace each other if this part is equal: a header's or a pair's name, or the whole.
 */
struct str value_identity(const struct option_row *option, struct str text);

/* Whether the value may be a secret or hold one. */
bool value_is_private(const struct option_row *option);

/* The index of `word`, ignoring case, among "a|b|c", or -1. `found` becomes the word as it is spelled there.
 */
int value_choose(const char *choices, struct str word, struct str *found);
