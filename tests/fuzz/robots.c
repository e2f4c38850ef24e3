/* The first line is a path, and the rest a robots.txt. */
#include "web/robots/robots.h"

#include <assert.h>
#include <stdlib.h>

#include "web/robots/opt_out.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_sitemap(void *context, struct str link)
{
    (void)context;
    assert(link.len && str_find_char(link, '\n') == STR_NONE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size}, path = str_cut(&text, '\n');
    struct robots *robots = robots_new(text, STR("a"));
    const struct robots_rule *rule = robots_match(robots, path);
    assert(!rule || (rule->line && str_find_char(rule->text, '#') == STR_NONE));
    assert(robots_allow(robots, STR("/robots.txt")) && robots_crawl_delay(robots) >= 0);
    free(robots);
    robots = robots_new_signals(text, STR("a"));
    assert(robots_opt_out(robots, path) < OPT_OUT_END);
    free(robots);
    robots_each_sitemap(text, check_sitemap, NULL);
    return 0;
}
