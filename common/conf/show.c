#include "conf/show.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/utf8.h"
#include "conf/input/config_file.h"

#define MASK "(hidden)"

struct line {
    const struct setting *setting;
    const struct setting *first; /* of its section; NULL for the whole crawl */
};

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    if (a->first != b->first)
        return (uintptr_t)a->first < (uintptr_t)b->first ? -1 : 1;
    if (a->setting->option != b->setting->option)
        return a->setting->option < b->setting->option ? -1 : 1;
    return (a->setting > b->setting) - (a->setting < b->setting);
}

/* The list ends with a line of zeros. Release it with free(). */
static struct line *sort_lines(const struct settings *settings)
{
    struct line *lines = mem_zalloc((settings->count + 1) * sizeof *lines);
    struct map firsts = {0};
    size_t count = 0;
    for (size_t i = 0; i < settings->count; i++) {
        struct setting *setting = &settings->items[i];
        struct str host = str_of(setting->host);
        if (host.len && !map_get(&firsts, host))
            map_put(&firsts, host, setting);
        /* An empty value matters only where it undoes something: a section's inheritance, or a default list.
         */
        bool clears_default = (setting->option->flags & OPTION_REPEATABLE) && *setting->option->initial;
        if (host.len || *setting->value || clears_default)
            lines[count++] = (struct line){setting, map_get(&firsts, host)};
    }
    map_free(&firsts);
    qsort(lines, count, sizeof *lines, compare_lines);
    return lines;
}

/* Puts the value in `out`, and returns whether any of it is masked. The name of a header or a pair is shown,
 * and so is the server of "user:password@server". */
static bool mask(struct buf *out, const struct setting *setting)
{
    const struct option_row *option = setting->option;
    struct str value = str_of(setting->value), name = value_identity(option, value);
    size_t at = str_find_last_char(value, '@');
    bool is_server = option->type == VALUE_PROXY || option->type == VALUE_CLUSTER;
    out->len = 0;
    if (!value.len || !value_is_private(option) || (is_server && at == STR_NONE)) {
        buf_add(out, value);
        return false;
    }
    if (is_server)
        buf_printf(out, MASK "%s", value.ptr + at);
    else if (name.len < value.len)
        buf_printf(out, "%.*s%s" MASK, STR_ARG(name), option->type == VALUE_HEADERS ? ": " : "=");
    else
        buf_add(out, STR(MASK));
    return true;
}

void show_as_config(struct buf *out, const struct settings *settings)
{
    struct line *lines = sort_lines(settings);
    struct buf value = {0};
    const struct setting *section = NULL;
    for (const struct line *line = lines; line->setting; line++) {
        const char *name = line->setting->option->name;
        if (line->first != section)
            buf_printf(out, "%s[host %s]\n", line == lines ? "" : "\n", line->setting->host);
        section = line->first;
        if (mask(&value, line->setting) || !config_file_write(out, name, buf_str(&value))) {
            buf_printf(out, "# %s = ", name);
            utf8_add_printable(out, buf_str(&value));
            buf_add_char(out, '\n');
        }
    }
    buf_free(&value);
    free(lines);
}

/* Adds the members of the section that `line` begins, and returns the line after it. */
static const struct line *add_section(struct buf *out, const struct line *line, const struct setting *section)
{
    struct buf value = {0};
    while (line->setting && line->first == section) {
        const struct option_row *option = line->setting->option;
        bool is_list = option->flags & OPTION_REPEATABLE;
        if (is_list)
            json_open(out, option->name, '[');
        for (; line->setting && line->first == section && line->setting->option == option; line++) {
            mask(&value, line->setting);
            json_add_text(out, is_list ? NULL : option->name, buf_str(&value));
        }
        if (is_list)
            json_close(out, ']');
    }
    buf_free(&value);
    return line;
}

void show_as_json(struct buf *out, const struct settings *settings)
{
    struct line *lines = sort_lines(settings);
    const struct line *line = add_section(out, lines, NULL);
    if (line->setting) {
        json_open(out, "hosts", '{');
        while (line->setting) {
            json_open(out, line->setting->host, '{');
            line = add_section(out, line, line->first);
            json_close(out, '}');
        }
        json_close(out, '}');
    }
    free(lines);
}
