/* The same bytes as a seed file, a cookie file, a config file, stored settings and a command line. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "conf/cmdline/args.h"
#include "conf/conf.h"
#include "conf/input/config_file.h"
#include "conf/input/cookie_file.h"
#include "conf/input/seeds.h"
#include "conf/show.h"
#include "report/filter.h"
#include "web/http/cookie.h"

#define UNUSED __attribute__((unused))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct error error;

static bool check_url(void *context UNUSED, const struct url *url, struct error *why UNUSED)
{
    struct url again;
    if (!url_split(url->text, &again))
        abort();
    return true;
}

static bool check_cookie(void *context UNUSED, struct str domain, struct str line, struct error *why UNUSED)
{
    struct cookie_fields fields;
    if (cookie_parse_line(line, &fields) != COOKIE_LINE_COOKIE || !str_equal(fields.domain, domain))
        abort();
    return true;
}

static void ignore_message(void *context UNUSED, const char *message UNUSED)
{
}

/* Whatever was accepted comes back from the store unchanged, and makes a conf. */
static void check_settings(const struct settings *settings)
{
    struct settings stored = {0};
    struct buf first = {0}, second = {0};
    settings_encode(settings, &first);
    if (!settings_decode(&stored, buf_str(&first), &error))
        abort();
    settings_encode(&stored, &second);
    if (!str_equal(buf_str(&first), buf_str(&second)))
        abort();
    conf_free(conf_new(&stored, &error));
    show_as_config(&second, &stored);
    show_as_json(&second, &stored);
    settings_free(&stored);
    buf_free(&first);
    buf_free(&second);
}

static void check_filter(const struct args *args)
{
    struct filter filter = {0};
    if (filter_init(&filter, args_value(args, "match"), args_value(args, "status"), args_value(args, "type"),
                    &error))
        filter_passes(&filter, STR("http://a.test/b"), 200, STR("text/html"));
    filter_free(&filter);
}

static void read_as_command_line(struct str bytes)
{
    /* --config would read whatever file the input names. */
    if (str_find(bytes, STR("--conf")) != STR_NONE)
        return;
    struct arena arena = {0};
    char *argv[32];
    int argc = 0;
    while (bytes.len && argc < (int)COUNT_OF(argv))
        argv[argc++] = (char *)arena_copy(&arena, str_cut(&bytes, '\n')).ptr;
    static const struct flag flags[] = {FILTER_FLAGS, {0}};
    struct args args;
    args_parse(&args, &(struct syntax){"fuzz", flags, true}, argc, argv, &error);
    check_filter(&args);
    for (size_t i = 0; i < args.operand_count; i++)
        settings_set_word(&args.settings, args.operands[i], &error);
    check_settings(&args.settings);
    args_free(&args);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str bytes = {(const char *)data, size};
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0 || !file_write_all(fd, bytes))
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    seeds_read(path, &(struct seeds_reader){.on_url = check_url, .on_bad_line = ignore_message}, &error);
    cookie_file_read(
        path, &(struct cookie_file_reader){.on_cookie = check_cookie, .on_bad_line = ignore_message}, &error);
    struct settings settings = {0};
    config_file_read(path, &settings, &error);
    settings_decode(&settings, bytes, &error);
    check_settings(&settings);
    settings_free(&settings);
    read_as_command_line(bytes);
    close(fd);
    return 0;
}
