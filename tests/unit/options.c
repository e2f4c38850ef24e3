#include "conf/conf.h"
#include "conf/input/config_file.h"

#include <unistd.h>

#include "tests/support/scratch.h"
#include "tests/support/test.h"

static struct error error;

static struct conf *conf_of_file(const char *text)
{
    struct settings settings = {0};
    ck_assert_msg(config_file_read(scratch_write("conf", str_of(text)), &settings, &error), "%s", error.text);
    struct conf *conf = conf_new(&settings, &error);
    settings_free(&settings);
    ck_assert_msg(conf, "%s", error.text);
    return conf;
}

static void set(struct settings *settings, enum option_id id, const char *value)
{
    ck_assert_msg(settings_set(settings, id, value, &error), "%s", error.text);
}

static struct str described(const struct settings *settings)
{
    struct buf text = {0};
    settings_describe(settings, &text);
    return scratch_take(&text);
}

TEST(has_the_documented_defaults)
{
    struct conf *conf = conf_of_file("");
    const struct options *options = conf_for_host(conf, STR("example.com"));
    ck_assert_ptr_eq(options, conf->global);
    ck_assert(options->scope == SCOPE_FOLDER && options->robots == ROBOTS_OBEY && !options->insecure);
    ck_assert(options->max_depth == UNLIMITED && options->max_page_size == 1 << 30);
    ck_assert(options->delay == SECOND / 4 && options->delay_factor == 2 && options->max_time == HOUR);
    ck_assert(options->writers >= 1 && options->parsers >= 1 && !options->proxy && !options->cluster.name);
    ck_assert_str_eq(options->user_agent, "ringcrawl/" RINGCRAWL_VERSION);
    ck_assert_int_eq(options_bound(options, options->slots), 768);
    ck_assert_int_eq(options_bound(options, 2), 1);
    ck_assert_int_eq(options_bound(&(struct options){.bound = 100}, 8), 7);
    ck_assert(!options_given(options, OPTION_delay));
    conf_free(conf);
}

static const struct {
    enum option_id id;
    const char *text;
    int64_t value;
} numbers[] = {
    {OPTION_max_pages, "10,000", 10000},
    {OPTION_max_pages, "None", UNLIMITED},
    {OPTION_max_pages, "9007199254740993", 9007199254740993},
    {OPTION_max_depth, "0", 0},
    {OPTION_max_bytes, "128k", 131072},
    {OPTION_max_bytes, "1.5 GiB", 1610612736},
    {OPTION_max_bytes, "10MB", 10485760},
    {OPTION_delay, "0.01", 10000},
    {OPTION_delay, ".3", 300000},
    {OPTION_delay, "250ms", 250000},
    {OPTION_delay, "2m", 2 * MINUTE},
    {OPTION_max_duration, "1.5 h", 90 * MINUTE},
    {OPTION_max_duration, "7d", 7 * DAY},
};

TEST_ROWS(reads_numbers, COUNT_OF(numbers))
{
    int64_t value;
    ck_assert(value_parse(&option_table[numbers[_i].id], str_of(numbers[_i].text), NULL, &value, &error));
    ck_assert_int_eq(value, numbers[_i].value);
}

static const struct {
    const char *line, *message;
} bad_lines[] = {
    {"delay = soon", "delay: \"soon\" is not a time"},
    {"delay = -1", "is not a time"},
    {"delay = 0,5", "as in 0.5"},
    {"delay =", "is not a time"},
    {"delay = 99999999999999999999d", "at most 30d"},
    {"delay-factor = nan", "is not a number"},
    {"max-pages = 1.000", "is not a count"},
    {"max-pages = 1,5", "is not a count"},
    {"connections = none", "is not a count"},
    {"slots = 1", "at least 2"},
    {"slot-size = 1k", "at least 4k"},
    {"writers = 65", "at most 64, or auto"},
    {"max-bytes = 0", "at least 1, or none"},
    {"scope = site", "folder|host|domain|any"},
    {"insecure = maybe", "neither on nor off"},
    {"exclude = a(b", "missing closing parenthesis at offset 3"},
    {"exclude = *.pdf", "write .* for any text"},
    {"deny-net = 10.0.0.0/33", "is not an address"},
    {"header = s3cret", "is not a header"},
    {"header = X Y: s3cret", "is not a header"},
    {"header = X: s3cret\x01", "control character"},
    {"module-option = s3cret", "NAME=VALUE"},
    {"proxy = ftp://ann:s3cret@proxy.test", "socks5h"},
    {"proxy = http://ann:s3cret@proxy.test:99999", "HOST:PORT"},
    {"cluster = nats://ann:s3cret@nats.test:4222", "HOST:PORT/NAME"},
    {"cluster = nats://nats.test", "HOST:PORT/NAME"},
    {"cluster = nats://nats.test/a.b", "letters, digits"},
    {"cluster = http://nats.test/a", "has a server that"},
    {"node = 0/3", "I from 1 to N"},
    {"node = 4/3", "I from 1 to N"},
    {"ca-certificate = gone.pem", "gone.pem: No such file"},
    {"ca-certificate = .", "Is a directory"},
    {"max-detph = 1", "did you mean max-depth?"},
    {"password s3cret", "expected password = VALUE"},
    {"pasword s3cret=", "expected NAME = VALUE"},
    {"s3cret", "expected NAME = VALUE"},
    {"password = s3cret #1", "put the value in quotes"},
    {"password = \"s3cret", "opens a quote"},
    {"[example.com]", "[host example.com]"},
    {"[host example.com", "ends with ]"},
    {"[host example.com:8080]", "no port or path"},
    {"[host a.test b.test]", "names one host"},
};

TEST_ROWS(names_a_bad_line_and_never_a_secret, COUNT_OF(bad_lines))
{
    struct settings settings = {0};
    const char *path =
        scratch_write("conf", str_of(scratch_printf("# fine\r\n\r\n%s\r\n", bad_lines[_i].line)));
    ck_assert(!config_file_read(path, &settings, &error));
    ck_assert_msg(strstr(error.text, "/conf:3: ") && strstr(error.text, bad_lines[_i].message), "%s",
                  error.text);
    ck_assert_ptr_null(strstr(error.text, "s3cret"));
    settings_free(&settings);
}

static const struct {
    const char *line, *value;
} good_lines[] = {
    {"Max_Pages=10", "10"},
    {"max pages : 10 ; ten", "10"},
    {"--delay = 2\t# slow", "2"},
    {"insecure", "on"},
    {"exclude = # nothing", ""},
    {"exclude = [^ #];x#y  # odd", "[^ #];x#y"},
    {"user-agent = Bot (X11 ; Linux) # us", "Bot (X11 ; Linux)"},
    {"password = a#b;c=d\"", "a#b;c=d\""},
    {"password = \" a #b \" # why", " a #b "},
    {"password = 'it's'", "it's"},
    {"user-agent\u00a0=\u00a0\u201cBot\u201d", "Bot"},
    {"header = Cookie: a=1; b=2", "Cookie: a=1; b=2"},
};

TEST_ROWS(reads_a_line_as_people_write_it, COUNT_OF(good_lines))
{
    struct settings settings = {0};
    const char *path = scratch_write("conf", str_of(good_lines[_i].line));
    ck_assert_msg(config_file_read(path, &settings, &error), "%s", error.text);
    ck_assert_uint_eq(settings.count, 1);
    ck_assert_str_eq(settings.items[0].value, good_lines[_i].value);
    settings_free(&settings);
}

TEST(reads_values_with_parts)
{
    struct conf *conf = conf_of_file("cluster = nats://a.test:1,b.test:2,TLS://u:p@[::1]/wide\nnode = 2/3\n"
                                     "proxy = proxy.test:80/\nuser = ann:a:b\ndeny-net = 10.0.0.0/8\n"
                                     "module-option = a=1\nmodule-option = b=\nmodule-option = a=2=3\n"
                                     "[host near.test]\nproxy = none\n");
    const struct options *options = conf->global;
    ck_assert_str_eq(options->cluster.name, "wide");
    ck_assert_uint_eq(options->cluster.servers.count, 3);
    ck_assert_str_eq(options->cluster.servers.items[1], "nats://b.test:2");
    ck_assert_str_eq(options->cluster.servers.items[2], "tls://u:p@[::1]");
    ck_assert(options->node.number == 2 && options->node.count == 3);
    ck_assert_str_eq(options->proxy, "http://proxy.test:80");
    ck_assert_str_eq(conf->sections[1].proxy, "");
    ck_assert_str_eq(options->user, "ann");
    ck_assert_str_eq(options->password, "a:b");
    ck_assert(options->deny_net.count == 1 && options->deny_net.items[0].bits == 96 + 8);
    ck_assert_uint_eq(options->module_option.count, 2);
    ck_assert_str_eq(options->module_option.items[0], "a=2=3");
    ck_assert_str_eq(options->module_option.items[1], "b=");
    conf_free(conf);
}

TEST(refuses_a_node_without_a_cluster)
{
    struct settings settings = {0};
    set(&settings, OPTION_node, "1/2");
    ck_assert_ptr_null(conf_new(&settings, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "--cluster"));
    settings_free(&settings);
}

TEST(makes_files_absolute_and_lets_them_go_later)
{
    const char *path = scratch_write("ca.pem", STR("x"));
    struct conf *conf = conf_of_file("ca-certificate = ca.pem");
    ck_assert_str_eq(conf->global->ca_certificate, path);
    conf_free(conf);

    struct settings given = {0}, stored = {0};
    struct buf bytes = {0};
    set(&given, OPTION_ca_certificate, path);
    settings_encode(&given, &bytes);
    ck_assert_int_eq(unlink(path), 0);
    ck_assert(settings_decode(&stored, scratch_take(&bytes), &error));
    settings_free(&given);
    settings_free(&stored);
}

TEST(sections_inherit_from_the_nearest_domain)
{
    struct conf *conf =
        conf_of_file("[HOST Wiki.Example.com.]\nretries = 9\nexclude = wiki\nheader = a: 3\n"
                     "[host *.example.com]\ndelay = 2\nmax-pages = 5\nexclude = site\n"
                     "header = A: 2\nuser = bob\n[host \"B\u00fccher.test\"]\nexclude =\n"
                     "[global]\nexclude = all\nretries = 1\nheader = B: 1\npassword = s3cret\n");
    const struct options *wiki = conf_for_host(conf, STR("a.b.wiki.example.com."));
    const struct options *site = conf_for_host(conf, STR("example.com"));
    const struct options *books = conf_for_host(conf, STR("xn--bcher-kva.test"));
    ck_assert(wiki->index == 1 && site->index == 2 && books->index == 3);
    ck_assert_str_eq(wiki->host, "wiki.example.com");
    ck_assert_ptr_eq(conf_for_host(conf, STR("notexample.com")), conf->global);

    ck_assert(wiki->retries == 9 && site->retries == 1 && wiki->delay == 2 * SECOND);
    ck_assert_ptr_eq(options_source(wiki, OPTION_max_pages), site);
    ck_assert(options_given(wiki, OPTION_delay) && !options_given(books, OPTION_delay));

    ck_assert(wiki->exclude.count == 3 && site->exclude.count == 2 && books->exclude.count == 0);
    ck_assert_str_eq(patterns_match(&wiki->exclude, STR("http://x/all")), "all");
    ck_assert_ptr_null(patterns_match(&conf->global->exclude, STR("http://x/wiki/site")));

    ck_assert(!site->password && !wiki->password && !books->header.count);
    ck_assert(!options_given(wiki, OPTION_password) && options_given(conf->global, OPTION_password));
    ck_assert_str_eq(wiki->user, "bob");
    ck_assert(wiki->header.count == 1 && site->header.count == 1);
    ck_assert_str_eq(wiki->header.items[0], "a: 3");
    ck_assert_str_eq(site->header.items[0], "A: 2");
    conf_free(conf);
}

TEST(finds_each_of_many_sections)
{
    struct buf text = {0};
    for (int i = 1; i <= 5000; i++)
        buf_printf(&text, "[host h%d.test]\nmax-pages = %d\n[global]\ndeny-net = 10.%d.%d.0/24\n", i, i,
                   i / 256, i % 256);
    struct conf *conf = conf_of_file(scratch_take(&text).ptr);
    for (int i = 1; i <= 5000; i += 7) {
        ck_assert_int_eq(conf_for_host(conf, str_of(scratch_printf("www.h%d.test", i)))->max_pages, i);
        ck_assert_int_eq(conf->global->deny_net.items[i - 1].network.bytes[14], i % 256);
    }
    conf_free(conf);
}

TEST(a_section_takes_only_options_by_host)
{
    struct settings settings = {0};
    ck_assert(!config_file_read(scratch_write("conf", STR("[host a.test]\nslots = 8")), &settings, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "conf:2: slots is for the whole crawl"));
}

TEST(merges_newer_over_older)
{
    struct settings stored = {0}, newer = {0};
    set(&stored, OPTION_delay, "1");
    set(&stored, OPTION_exclude, "a");
    set(&stored, OPTION_include, "b");
    set(&stored, OPTION_include, "c");
    set(&newer, OPTION_exclude, "d");
    set(&newer, OPTION_exclude, "a");
    set(&newer, OPTION_include, "");
    set(&newer, OPTION_include, "c");
    set(&newer, OPTION_delay, "2");
    for (int again = 0; again < 2; again++) {
        settings_merge(&stored, &newer);
        ASSERT_STR(described(&stored), "delay=2 exclude=a include= exclude=d include=c");
    }
    settings_free(&stored);
    settings_free(&newer);
}

TEST(takes_out_secrets_and_what_acts_once)
{
    struct settings settings = {0}, secrets = {0}, once = {0};
    const char *path =
        scratch_write("conf", STR("password = p\nseeds = -\nretries = 1\n[host a.test]\nuser = u"));
    ck_assert(config_file_read(path, &settings, &error));
    settings_take(&settings, OPTION_SECRET, &secrets);
    settings_take(&settings, OPTION_ONCE, &once);
    ASSERT_STR(described(&settings), "retries=1 [a.test]user=(hidden)");
    size_t position = 0;
    ck_assert_pstr_eq(settings_next(&once, OPTION_seeds, &position), "-");
    ck_assert_ptr_null(settings_next(&once, OPTION_seeds, &position));
    struct conf *conf = conf_new(&secrets, &error);
    ck_assert_str_eq(conf->global->password, "p");
    conf_free(conf);
    settings_free(&settings);
    settings_free(&secrets);
    settings_free(&once);
}

TEST(stores_any_value_and_refuses_what_it_does_not_know)
{
    static const char odd[] = " a\r\n#b=\"\xff ";
    struct settings given = {0}, stored = {0};
    struct buf bytes = {0};
    ck_assert(settings_set_in(&given, "a.test", &option_table[OPTION_exclude], STR(""), NULL, &error));
    set(&given, OPTION_exclude, odd);
    settings_encode(&given, &bytes);
    ck_assert(settings_decode(&stored, buf_str(&bytes), &error));
    ASSERT_STR(described(&stored), described(&given).ptr);
    ck_assert_str_eq(stored.items[1].value, odd);
    ck_assert(!settings_decode(&stored, str_head(buf_str(&bytes), bytes.len - 1), &error));
    ck_assert(!settings_decode(&stored, STR("\0colour\0red\0"), &error));
    ck_assert_ptr_nonnull(strstr(error.text, "\"colour\""));
    buf_free(&bytes);
    settings_free(&given);
    settings_free(&stored);
}

TEST(set_changes_only_what_is_live)
{
    struct settings settings = {0};
    ck_assert(settings_set_word(&settings, "writers=3", &error));
    ck_assert(settings_set_word(&settings, "--exclude=a=b", &error));
    ck_assert(!settings_set_word(&settings, "slots=8", &error));
    ck_assert(!settings_set_word(&settings, "exclude", &error));
    ck_assert(!settings_set_word(&settings, "header=A: b\r\nC: d", &error));
    ck_assert(!settings_set_word(&settings, "writer=3", &error));
    ck_assert_ptr_nonnull(strstr(error.text, "did you mean writers?"));
    ASSERT_STR(described(&settings), "writers=3 exclude=a=b");
    settings_free(&settings);
}

TEST(patterns_end_on_backtracking_and_match_long_urls)
{
    struct patterns patterns = {0};
    struct buf subject = {0};
    ck_assert(patterns_add(&patterns, STR("^(a+)+$"), &error) &&
              patterns_add(&patterns, STR("^(a|b)*!$"), &error));
    memset(buf_reserve(&subject, 30000), 'a', 30000);
    subject.len = 30000;
    buf_add_char(&subject, '!');
    ck_assert_pstr_eq(patterns_match(&patterns, scratch_take(&subject)), "^(a|b)*!$");
    ck_assert_ptr_null(patterns_match(&patterns, (struct str){0}));
    patterns_free(&patterns);
}

/* An entry is its comment, then "#name = default". */
TEST(the_example_config_agrees_with_the_table)
{
    struct str rest = scratch_read("etc/ringcrawl.conf");
    const char *comment = rest.ptr;
    const struct option_row *option = option_table;
    while (rest.len) {
        struct str line = str_cut(&rest, '\n');
        ck_assert(!line.len || *line.ptr == '#');
        if (!line.len)
            comment = rest.ptr;
        if (line.len < 2 || !ascii_is_alpha(line.ptr[1]))
            continue;
        ck_assert(option < option_table + OPTION_COUNT);
        const char *initial = options_id(option) == OPTION_user_agent ? "ringcrawl/VERSION" : option->initial;
        ASSERT_STR(line, scratch_printf("#%s =%s%s", option->name, *initial ? " " : "", initial));
        struct str text = str_between(comment, line.ptr);
        unsigned flags = (str_find(text, STR("(repeatable)")) != STR_NONE ? OPTION_REPEATABLE : 0) |
                         (str_find(text, STR("(by host)")) != STR_NONE ? OPTION_BY_HOST : 0) |
                         (str_find(text, STR("(not live)")) == STR_NONE ? OPTION_LIVE : 0);
        ck_assert_msg(text.len &&
                          flags == (option->flags & (OPTION_REPEATABLE | OPTION_BY_HOST | OPTION_LIVE)),
                      "the comment on %s does not match its flags", option->name);
        option++;
    }
    ck_assert_int_eq(option - option_table, OPTION_COUNT);
}

TEST(sections_share_the_patterns_that_they_inherit)
{
    enum { MANY = 1000 };
    struct buf text = {0};
    for (int i = 0; i < MANY; i++)
        buf_printf(&text, "exclude = /all-%d/\n", i);
    for (int i = 0; i < MANY; i++)
        buf_printf(&text, "[host s%d.test]\nexclude = /own-%d/\n", i, i);
    struct conf *conf = conf_of_file(scratch_take(&text).ptr);
    const struct patterns *own = &conf_for_host(conf, STR("s7.test"))->exclude;
    ck_assert_uint_eq(own->count, MANY + 1);
    ck_assert_pstr_eq(patterns_match(own, STR("/own-7/")), "/own-7/");
    ck_assert_ptr_null(patterns_match(own, STR("/own-8/")));
    /* The very same text, so it was not compiled again; and an inherited pattern comes first. */
    ck_assert_ptr_eq(patterns_match(own, STR("/own-7/all-9/")),
                     patterns_match(&conf->global->exclude, STR("/all-9/")));
    conf_free(conf);
}

TEST(zero_is_no_limit_where_wget_has_it_so)
{
    struct conf *conf = conf_of_file("timeout = 0\nlimit-rate = 0\n");
    ck_assert_int_eq(conf->global->timeout, 20 * DAY);
    ck_assert_int_eq(conf->global->limit_rate, UNLIMITED);
    conf_free(conf);
}
