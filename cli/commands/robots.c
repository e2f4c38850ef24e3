/* robots - say whether a robots.txt file allows a URL, and which line decides. */
#include <errno.h>
#include <stdlib.h>

#include "web/robots/robots.h"

#include "base/file.h"
#include "base/human.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "export/output.h"
#include "web/url/url.h"

/* A path alone will do, since the host makes no difference. */
static void read_url(struct buf *text, const char *typed, struct url *url)
{
    struct url any;
    url_split(STR("http://localhost/"), &any);
    enum url_result result = typed[0] == '/' ? url_resolve(text, &any, str_of(typed), NULL, url)
                                             : url_from_user(text, str_of(typed), url);
    if (result != URL_OK)
        log_usage("%s %s", typed, url_result_text(result));
}

static void add_answer(struct buf *out, const struct robots *robots, const struct url *url)
{
    const struct robots_rule *rule = robots_match(robots, url_path_and_query(url));
    buf_add(out, !rule || rule->allow ? STR("allowed\n") : STR("disallowed\n"));
    if (rule && rule->line)
        buf_printf(out, "line %u: ", rule->line);
    utf8_add_printable(out, rule ? rule->text : STR("no rule applies"));
    buf_add_char(out, '\n');
    if (robots_crawl_delay(robots))
        buf_printf(out, "crawl delay: %s\n", human_duration(robots_crawl_delay(robots)).text);
}

static enum exit_code run(struct args *args)
{
    const char *path = args->operands[0];
    const char *agent = args_has(args, "user-agent") ? args_value(args, "user-agent") : "ringcrawl";
    struct buf url_text = {0}, text = {0};
    struct url url;
    read_url(&url_text, args->operands[1], &url);
    if (!file_read(path, &text))
        log_fatal("cannot read %s: %s", path, strerror(errno));

    struct robots *robots = robots_new(buf_str(&text), str_of(agent));
    struct output output;
    output_open(&output, NULL);
    add_answer(&output.pending, robots, &url);
    output_close(&output);
    if (text.len > ROBOTS_MAX_SIZE)
        log_warn("only the first %d KiB of %s count", ROBOTS_MAX_SIZE / KIB, path);

    free(robots);
    buf_free(&text);
    buf_free(&url_text);
    return EXIT_DONE;
}

const struct command command_robots = {
    .name = "robots",
    .operands = "FILE URL",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "test a URL against a robots.txt file",
    .about = "Prints allowed or disallowed, and then the line that decides. Both exit with 0.\n"
             "FILE may be - for standard input, and URL may be a path. It needs no crawl.\n",
    .examples = "  ringcrawl robots robots.txt https://example.com/a.html --user-agent mybot\n"
                "  ringcrawl cat example.com/robots.txt | ringcrawl robots - /search\n",
    .flags = (const struct flag[]){{"user-agent", "AGENT", "who asks; ringcrawl unless given", NULL}, {0}},
    .run = run,
};
