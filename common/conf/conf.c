#include "conf/conf.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"

/* The largest pools that "auto" gives. One spider cannot keep more workers busy. */
enum { AUTOMATIC_WRITERS_MOST = 4, AUTOMATIC_PARSERS_MOST = 16, AUTOMATIC_FETCH_THREADS_MOST = 8 };

/* `make check-threads` raises this, so that every test has threads whatever the machine. */
#ifndef AUTOMATIC_FETCH_THREADS_LEAST
#define AUTOMATIC_FETCH_THREADS_LEAST 1
#endif

/* A browser takes about 250 MB. With this much memory for each, they leave most of it free. */
enum { AUTOMATIC_RENDERERS_MOST = 16, MIB_FOR_A_RENDERER = 1024 };

/* A setting with its section. */
struct step {
    struct options *section;
    const struct setting *setting;
};

static void *field_of(struct options *options, const struct option_row *option)
{
    return (char *)options + option->offset;
}

static void set_field(struct conf *conf, struct options *options, const struct option_row *option,
                      const char *text)
{
    struct error error;
    if (!value_parse(option, str_of(text), &conf->arena, field_of(options, option), &error))
        log_panic("a value that was checked is refused: %s", error.text);
}

static struct options *find_section(const struct conf *conf, struct str host)
{
    for (; host.len; str_cut(&host, '.')) {
        struct options *section = map_get(&conf->by_host, host);
        if (section)
            return section;
    }
    return conf->sections;
}

/* Numbers the sections in the order in which they first appear. */
static void make_sections(struct conf *conf, const struct settings *settings)
{
    struct map seen = {0};
    for (size_t i = 0; i < settings->count; i++)
        if (*settings->items[i].host)
            map_put(&seen, str_of(settings->items[i].host), conf);
    conf->sections = arena_zalloc(&conf->arena, (seen.count + 1) * sizeof *conf->sections);
    map_free(&seen);

    conf->sections[conf->section_count++].host = "";
    conf->global = conf->sections;
    for (size_t i = 0; i < settings->count; i++) {
        struct str host = str_of(settings->items[i].host);
        if (!host.len || map_get(&conf->by_host, host))
            continue;
        struct options *section = &conf->sections[conf->section_count];
        section->index = conf->section_count++;
        section->host = arena_copy(&conf->arena, host).ptr;
        map_put(&conf->by_host, str_of(section->host), section);
    }
}

/* Sorts by the length of the host, so that a section is complete before any that inherits from it. Within a
 * section the user's order is kept. */
static int compare_steps(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    size_t a_len = strlen(a->section->host), b_len = strlen(b->section->host);
    if (a_len != b_len)
        return a_len < b_len ? -1 : 1;
    return (a->setting > b->setting) - (a->setting < b->setting);
}

static void inherit(struct conf *conf, struct options *section)
{
    struct str domain = str_of(section->host);
    str_cut(&domain, '.');
    const struct options *parent = find_section(conf, domain);
    memcpy(section, parent, offsetof(struct options, index));
    section->parent = parent;
    for (size_t id = 0; id < OPTION_COUNT && parent == conf->global; id++)
        if (option_table[id].flags & OPTION_SECRET)
            set_field(conf, section, &option_table[id], "");
}

static void apply(struct conf *conf, struct options *section, const struct setting *setting)
{
    enum option_id id = options_id(setting->option);
    if (section != conf->global && !section->parent)
        inherit(conf, section);
    if (!section->own[id])
        value_unshare(setting->option, &conf->arena, field_of(section, setting->option));
    section->own[id] = true;
    set_field(conf, section, setting->option, setting->value);
}

static void apply_all(struct conf *conf, const struct settings *settings)
{
    struct step *steps = mem_resize(NULL, settings->count + 1, sizeof *steps);
    for (size_t i = 0; i < settings->count; i++)
        steps[i] = (struct step){find_section(conf, str_of(settings->items[i].host)), &settings->items[i]};
    qsort(steps, settings->count, sizeof *steps, compare_steps);
    for (size_t i = 0; i < settings->count; i++)
        apply(conf, steps[i].section, steps[i].setting);
    free(steps);
}

/* One more than the cores, since a renderer spends part of each page waiting. */
static int64_t count_renderers(int64_t cores)
{
    int64_t memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / MIB;
    return MAX(MIN(MIN(cores + 1, memory / MIB_FOR_A_RENDERER), AUTOMATIC_RENDERERS_MOST), 1);
}

/* Two writers at least: one compresses while the other waits for the disk, or stores a large body. */
static void size_pools(struct options *options, int64_t cores)
{
    if (!options->writers)
        options->writers = MIN(MAX(cores / 4, 2), AUTOMATIC_WRITERS_MOST);
    if (!options->renderers)
        options->renderers = count_renderers(cores);
    if (!options->parsers)
        options->parsers = MIN(MAX(cores / 2, 1), AUTOMATIC_PARSERS_MOST);
    if (!options->fetch_threads)
        options->fetch_threads =
            MIN(MAX(cores / 2, AUTOMATIC_FETCH_THREADS_LEAST), AUTOMATIC_FETCH_THREADS_MOST);
}

static int64_t count_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : sysconf(_SC_NPROCESSORS_ONLN);
}

static bool check_together(const struct options *options, struct error *error)
{
    if (options->cluster.name && !options->node.count)
        return error_set(error, "--cluster needs --node I/N, to say which node this directory is");
    if (options->node.count && !options->cluster.name)
        return error_set(error, "--node needs --cluster nats://HOST:PORT/NAME");
    if (!options->cluster_certificate != !options->cluster_key)
        return error_set(error, "--cluster-certificate and --cluster-key go together; give both");
    return true;
}

struct conf *conf_new(const struct settings *settings, struct error *error)
{
    struct conf *conf = mem_zalloc(sizeof *conf);
    make_sections(conf, settings);
    for (size_t id = 0; id < OPTION_COUNT; id++)
        set_field(conf, conf->sections, &option_table[id], option_table[id].initial);
    apply_all(conf, settings);
    int64_t cores = count_cores();
    for (size_t i = 0; i < conf->section_count; i++)
        size_pools(&conf->sections[i], cores);
    for (size_t i = 0; i < conf->section_count; i++)
        conf->renders |= conf->sections[i].render != RENDER_NEVER;
    if (check_together(conf->global, error))
        return conf;
    conf_free(conf);
    return NULL;
}

const struct options *conf_for_host(const struct conf *conf, struct str host)
{
    if (conf->section_count == 1)
        return conf->global;
    return find_section(conf, str_head(host, host.len - str_ends(host, STR("."))));
}

void conf_free(struct conf *conf)
{
    if (!conf)
        return;
    for (size_t i = 0; i < conf->section_count; i++)
        for (size_t id = 0; id < OPTION_COUNT; id++)
            if (option_table[id].type == VALUE_PATTERNS && conf->sections[i].own[id])
                patterns_free(field_of(&conf->sections[i], &option_table[id]));
    map_free(&conf->by_host);
    arena_free(&conf->arena);
    free(conf);
}
