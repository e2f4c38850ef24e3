#include "conf/settings.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Two settings have the same key if the later one replaces the earlier. */
static struct str make_key(struct arena *arena, const struct setting *setting)
{
    const struct option_row *option = setting->option;
    struct buf key = {0};
    buf_printf(&key, "%s %s ", setting->host, option->name);
    if (option->flags & OPTION_REPEATABLE)
        buf_add(&key, value_identity(option, str_of(setting->value)));
    for (size_t i = 0; option->type == VALUE_HEADERS && i < key.len; i++)
        key.ptr[i] = ascii_lower(key.ptr[i]);
    struct str kept = arena_copy(arena, buf_str(&key));
    buf_free(&key);
    return kept;
}

/* Appends the setting, or overwrites the one with its key. Its texts must already be in the arena. */
static void place(struct settings *settings, struct setting setting)
{
    struct str key = make_key(&settings->arena, &setting);
    size_t *position = map_get(&settings->places, key);
    if (!position) {
        position = arena_alloc(&settings->arena, sizeof *position);
        settings->items = mem_grow(settings->items, settings->count, &settings->capacity, sizeof setting);
        *position = settings->count++;
        map_put(&settings->places, key, position);
    }
    settings->items[*position] = setting;
}

/* Drops duplicates and the settings whose option has been set to NULL, and indexes the rest again. */
static void rebuild(struct settings *settings)
{
    size_t count = settings->count;
    settings->count = 0;
    map_free(&settings->places);
    settings->places = (struct map){0};
    for (size_t i = 0; i < count; i++)
        if (settings->items[i].option)
            place(settings, settings->items[i]);
}

static bool clears_list(const struct setting *setting)
{
    return setting->option->flags & OPTION_REPEATABLE && !*setting->value;
}

/* The key of a whole list: the option in one section. */
static struct str list_key(struct arena *arena, const struct setting *setting)
{
    return make_key(arena, &(struct setting){setting->host, setting->option, ""});
}

/* Empties the lists whose keys are in `cleared`. One empty value stays where each began, because it has yet
 * to clear what is stored or inherited. */
static void clear_lists(struct settings *settings, const struct map *cleared)
{
    struct arena keys = {0};
    for (size_t i = 0; i < settings->count; i++) {
        if (map_get(cleared, list_key(&keys, &settings->items[i])))
            settings->items[i].value = "";
        arena_reset(&keys);
    }
    arena_free(&keys);
    rebuild(settings);
}

/* Adds copies of settings in which no list has a value before its empty one. All the clearing is done in one
 * pass, so that a thousand sections which each clear a list cost no more than one. */
static void add_all(struct settings *settings, const struct setting *newer, size_t count)
{
    struct map cleared = {0};
    for (size_t i = 0; i < count; i++) {
        struct str key = clears_list(&newer[i]) ? list_key(&settings->arena, &newer[i]) : STR("");
        if (key.len && map_get(&settings->lists, key))
            map_put(&cleared, key, settings);
    }
    if (cleared.count)
        clear_lists(settings, &cleared);
    map_free(&cleared);
    for (size_t i = 0; i < count; i++) {
        struct setting copy = {arena_copy(&settings->arena, str_of(newer[i].host)).ptr, newer[i].option,
                               arena_copy(&settings->arena, str_of(newer[i].value)).ptr};
        if (copy.option->flags & OPTION_REPEATABLE)
            map_put(&settings->lists, list_key(&settings->arena, &copy), &settings->lists);
        place(settings, copy);
    }
}

static void put(struct settings *settings, struct str host, const struct option_row *option, struct str value)
{
    char *host_text = str_dup(host), *value_text = str_dup(value);
    add_all(settings, &(struct setting){host_text, option, value_text}, 1);
    free(host_text);
    free(value_text);
}

static bool check(struct str host, const struct option_row *option, struct str value, struct error *error)
{
    if (host.len && !(option->flags & OPTION_BY_HOST))
        return error_set(error, "%s is for the whole crawl; move it above the first [host] section",
                         option->name);
    return value_check(option, value, error);
}

static bool names_file(const struct option_row *option, struct str value)
{
    if (option->type == VALUE_INPUT)
        return value.len && !str_equal(value, STR("-"));
    return value.len && (option->type == VALUE_PATH || option->type == VALUE_PATHS);
}

/* Makes the path absolute. Symbolic links are kept, since one to a certificate is often re-pointed when that
 * is renewed. Failure leaves errno set. */
static bool find_file(struct str name, const char *folder, struct buf *path)
{
    const char *home = getenv("HOME");
    if (home && str_starts(name, STR("~/"))) {
        folder = home;
        name = str_skip(name, 2);
    }
    if (!str_starts(name, STR("/"))) {
        if (!folder || *folder != '/') {
            char here[PATH_MAX];
            if (!getcwd(here, sizeof here))
                return false;
            buf_printf(path, "%s/", here);
        }
        if (folder)
            buf_printf(path, "%s/", folder);
    }
    buf_add(path, str_starts(name, STR("./")) ? str_skip(name, 2) : name);

    struct stat status;
    if (stat(buf_cstr(path), &status) != 0 || access(buf_cstr(path), R_OK) != 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(status.st_mode);
}

bool settings_set_in(struct settings *settings, const char *host, const struct option_row *option,
                     struct str value, const char *folder, struct error *error)
{
    if (!check(str_of(host), option, value, error))
        return false;

    if (names_file(option, value)) {
        struct buf path = {0};
        bool found = find_file(value, folder, &path);
        if (found)
            put(settings, str_of(host), option, buf_str(&path));
        else
            error_set(error, "%s: cannot read %.*s: %m", option->name,
                      STR_ARG(path.len ? buf_str(&path) : value));
        buf_free(&path);
        return found;
    }

    /* "--user NAME:PASSWORD", as in curl. Basic authentication cannot send a name with a colon anyway. */
    if (options_id(option) == OPTION_user && str_find_char(value, ':') != STR_NONE) {
        put(settings, str_of(host), option, str_cut(&value, ':'));
        option = &option_table[OPTION_password];
    }
    put(settings, str_of(host), option, value);
    return true;
}

bool settings_set(struct settings *settings, enum option_id id, const char *value, struct error *error)
{
    return settings_set_in(settings, "", &option_table[id], str_of(value), NULL, error);
}

bool settings_set_word(struct settings *settings, const char *word, struct error *error)
{
    struct str value = str_of(word + strspn(word, "-"));
    const struct option_row *option = options_require(str_trim(str_cut(&value, '=')), error);
    if (!option)
        return false;
    if (!(option->flags & OPTION_LIVE))
        return error_set(error, "%s cannot be changed by `set`; give --%s to `ringcrawl crawl`", option->name,
                         option->name);
    if (!strchr(word, '='))
        return error_set(error, "%s needs a value; write %s=%s", option->name, option->name,
                         option->type == VALUE_SWITCH ? "on|off" : option->placeholder);
    return settings_set_in(settings, "", option, value, NULL, error);
}

void settings_merge(struct settings *settings, const struct settings *newer)
{
    add_all(settings, newer->items, newer->count);
}

void settings_take(struct settings *settings, unsigned flags, struct settings *taken)
{
    for (size_t i = 0; i < settings->count; i++) {
        struct setting *setting = &settings->items[i];
        if (!*setting->host && setting->option->flags & flags) {
            put(taken, STR(""), setting->option, str_of(setting->value));
            setting->option = NULL;
        }
    }
    rebuild(settings);
}

const char *settings_next(const struct settings *settings, enum option_id id, size_t *position)
{
    while (*position < settings->count) {
        const struct setting *setting = &settings->items[(*position)++];
        if (options_id(setting->option) == id && !*setting->host && *setting->value)
            return setting->value;
    }
    return NULL;
}

void settings_describe(const struct settings *settings, struct buf *out)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct setting *setting = &settings->items[i];
        if (i)
            buf_add_char(out, ' ');
        if (*setting->host)
            buf_printf(out, "[%s]", setting->host);
        bool hidden = *setting->value && value_is_private(setting->option);
        buf_printf(out, "%s=%s", setting->option->name, hidden ? "(hidden)" : setting->value);
    }
}

/* Host, name and value each end in a NUL, which none of them can hold. */
void settings_encode(const struct settings *settings, struct buf *out)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct setting *setting = &settings->items[i];
        buf_printf(out, "%s%c%s%c%s%c", setting->host, 0, setting->option->name, 0, setting->value, 0);
    }
}

bool settings_decode(struct settings *settings, struct str bytes, struct error *error)
{
    while (bytes.len) {
        struct str host = str_cut(&bytes, '\0'), name = str_cut(&bytes, '\0');
        if (str_find_char(bytes, '\0') == STR_NONE)
            return error_set(error, "the crawl's stored options are damaged");
        struct str value = str_cut(&bytes, '\0');
        const struct option_row *option = options_find(name);
        if (!option)
            return error_set(error,
                             "the crawl has the option \"%.*s\", which this version lacks; use a newer one",
                             STR_ARG(str_head(name, 64)));
        if (!check(host, option, value, error))
            return false;
        put(settings, host, option, value);
    }
    return true;
}

void settings_free(struct settings *settings)
{
    free(settings->items);
    map_free(&settings->places);
    map_free(&settings->lists);
    arena_free(&settings->arena);
    *settings = (struct settings){0};
}
