#include "conf/cmdline/released.h"

#define COMMON_1 "dir help version"
#define CRAWL_1                                                                                       \
    COMMON_1                                                                                          \
    " config seeds scope include exclude block check-links no-check-links max-depth max-pages "       \
    "max-bytes max-duration max-page-size connections per-host per-ip delay delay-factor limit-rate " \
    "robots timeout max-time retries retry-delay user-agent header user password cookies proxy "      \
    "ca-certificate insecure no-insecure allow-net deny-net writers parsers slots slot-size bound "   \
    "module module-option keep-running no-keep-running cluster node cluster-replicas "                \
    "cluster-credentials cluster-ca-certificate cluster-certificate cluster-key"
#define CRAWL_2                                                                                          \
    CRAWL_1                                                                                              \
    " exclude-type sitemaps no-sitemaps prefer junk drop-param nofollow certificate private-key login "  \
    "login-field signed-in actions render render-timeout render-post renderers browser browser-sandbox " \
    "no-browser-sandbox fetch-threads"
#define TEXT_2 " select drop whole"
#define PAGE_2 " headers rendered text markdown json field" TEXT_2

const struct released_flags released_flags[] = {
    /* 0.1 */
    {"ringcrawl COMMAND", CRAWL_1},
    {"ringcrawl crawl", CRAWL_1},
    {"ringcrawl recrawl", CRAWL_1},
    {"ringcrawl init", CRAWL_1},
    {"ringcrawl add", CRAWL_1 " all-nodes"},
    {"ringcrawl status", COMMON_1 " json watch"},
    {"ringcrawl ls", COMMON_1 " all long json match status type"},
    {"ringcrawl cat", COMMON_1 " headers text markdown pass"},
    {"ringcrawl why", COMMON_1 " json"},
    {"ringcrawl links", COMMON_1 " broken json"},
    {"ringcrawl changes", COMMON_1 " all json match status type"},
    {"ringcrawl export", COMMON_1 " format out split base match status type"},
    {"ringcrawl check", COMMON_1},
    {"ringcrawl set", COMMON_1},
    {"ringcrawl block", COMMON_1},
    {"ringcrawl pause", COMMON_1 " all-nodes"},
    {"ringcrawl resume", COMMON_1 " all-nodes"},
    {"ringcrawl stop", COMMON_1 " all-nodes"},
    {"ringcrawl kill", COMMON_1 " replace"},
    {"ringcrawl serve", COMMON_1 " listen host token-file"},
    {"ringcrawl extract", COMMON_1 " base type charset"},
    {"ringcrawl robots", COMMON_1 " user-agent"},
    {"shmdump", COMMON_1 " json watch slot"},
    {"spiderd", COMMON_1},
    {"writerd", COMMON_1},
    {"parserd", COMMON_1},
    /* 0.2 */
    {"ringcrawl COMMAND", CRAWL_2},
    {"ringcrawl crawl", CRAWL_2},
    {"ringcrawl recrawl", CRAWL_2 " match status type"},
    {"ringcrawl init", CRAWL_2},
    {"ringcrawl add", CRAWL_2 " all-nodes"},
    {"ringcrawl get", CRAWL_2 PAGE_2},
    {"ringcrawl cat", COMMON_1 PAGE_2 " pass"},
    {"ringcrawl shapes", COMMON_1 " json top"},
    {"ringcrawl links", COMMON_1 " broken ignore accept by-target long json"},
    {"ringcrawl changes", COMMON_1 TEXT_2 " content diff since all json match status type"},
    {"ringcrawl export", COMMON_1 TEXT_2
     " format out split base match status type pass changed field unique follow title description operator"},
    {"ringcrawl options", COMMON_1 " json"},
    {"ringcrawl backup", COMMON_1 " out"},
    {"ringcrawl prune", COMMON_1 " keep dry-run"},
    {"ringcrawl forget", COMMON_1 " match dry-run"},
    {"renderd", COMMON_1},
    {0},
};

static struct str expand_among(struct str names, struct str prefix)
{
    struct str found = {0};
    size_t count = 0;
    while (names.len) {
        struct str name = str_cut(&names, ' ');
        if (str_starts(name, prefix)) {
            found = name;
            count++;
        }
    }
    return count == 1 ? found : (struct str){0};
}

struct str released_expand(const char *command, struct str prefix)
{
    struct str name = {0};
    for (const struct released_flags *row = released_flags; row->command && !name.len; row++)
        if (strcmp(row->command, command) == 0)
            name = expand_among(str_of(row->names), prefix);
    return name;
}
