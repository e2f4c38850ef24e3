#include "conf/cmdline/wget.h"

#include <inttypes.h>

#include "conf/options.h"

static bool is_endless(struct str value)
{
    return str_equal(value, STR("0")) || str_equal_nocase(value, STR("inf"));
}

static bool convert_limit(struct str value, struct buf *out)
{
    buf_add(out, is_endless(value) ? STR("none") : value);
    return true;
}

static bool convert_timeout(struct str value, struct buf *out)
{
    buf_add(out, is_endless(value) ? STR("0") : value);
    return true;
}

/* wget counts the first try too. */
static bool convert_tries(struct str value, struct buf *out)
{
    uint64_t most = option_table[OPTION_retries].most, tries = most + 1;
    if (!is_endless(value) && (!str_to_u64(value, &tries) || !tries))
        return false;
    buf_printf(out, "%" PRIu64, MIN(tries - 1, most));
    return true;
}

static bool convert_command(struct str command, struct buf *out)
{
    struct str name = str_trim(str_cut(&command, '=')), found;
    int choice = value_choose("off|no|0|on|yes|1", str_trim(command), &found);
    if (!str_equal_nocase(name, STR("robots")) || choice < 0)
        return false;
    buf_add(out, choice < 3 ? STR("ignore") : STR("obey"));
    return true;
}

static bool convert_referer(struct str value, struct buf *out)
{
    buf_printf(out, "Referer: %.*s", STR_ARG(value));
    return true;
}

#define MIRROR "after the crawl, `ringcrawl export --format mirror` writes files with working links"
#define OUTPUT "progress goes to standard error, and events to the log in the crawl's directory"

const struct wget_flag wget_flags[] = {
    {"l", "level", true, .ours = "max-depth", .convert = convert_limit},
    {"Q", "quota", true, .ours = "max-bytes", .convert = convert_limit},
    {"t", "tries", true, .ours = "retries", .convert = convert_tries,
     .advice = "give a count, or use --retries N"},
    {"T", "read-timeout", true, .ours = "timeout", .convert = convert_timeout},
    {NULL, "connect-timeout", true, .ours = "timeout", .convert = convert_timeout},
    {"e", "execute", true, .ours = "robots", .convert = convert_command,
     .advice = "only robots=off and robots=on are known; give other settings as flags, or in --config FILE"},
    {NULL, "referer", true, .ours = "header", .convert = convert_referer},
    {"i", "input-file", true, .ours = "seeds"},
    {"w", "wait", true, .ours = "delay"},
    {NULL, "waitretry", true, .ours = "retry-delay"},
    {"U", NULL, true, .ours = "user-agent"},
    {"P", "directory-prefix", true, .ours = "dir"},
    {NULL, "accept-regex", true, .ours = "include"},
    {NULL, "reject-regex", true, .ours = "exclude"},
    {NULL, "load-cookies", true, .ours = "cookies"},
    {NULL, "http-user", true, .ours = "user"},
    {NULL, "http-password", true, .ours = "password"},
    {NULL, "no-check-certificate", .ours = "insecure"},
    {NULL, "no-proxy", .ours = "proxy", .fixed = "none"},
    {"np", "no-parent", .ours = "scope", .fixed = "folder"},
    {NULL, "span-hosts", .ours = "scope", .fixed = "any"},

    {"r", .name = "recursive"},
    {"m", .name = "mirror"},
    {"p", .name = "page-requisites"},
    {"c", .name = "continue"},
    {"nc", .name = "no-clobber"},
    {NULL, .name = "keep-session-cookies"},
    {NULL, .name = "auth-no-challenge"},
    {NULL, .name = "content-on-error"},

    /* curl gives these three letters other meanings, so neither is guessed. */
    {"H", .advice = "use --scope any for wget's meaning, or --header for curl's"},
    {"k", .advice = "use --insecure for curl's meaning; for wget's, " MIRROR},
    {"A", .advice = "use --include REGEX for wget's meaning, or --user-agent for curl's"},

    {NULL, "accept", .advice = "use --include REGEX, which is matched against the whole URL"},
    {"I", "include-directories", .advice = "use --include REGEX, which is matched against the whole URL"},
    {"R", "reject", .advice = "use --exclude REGEX, as in --exclude '\\.(zip|iso)$'"},
    {"X", "exclude-directories", .advice = "use --exclude REGEX, as in --exclude /private/"},
    {"D", "domains", .advice = "use --scope domain, with a seed in each domain"},
    {NULL, "exclude-domains", .advice = "use --exclude REGEX, as in --exclude '//ads\\.example\\.com/'"},
    {NULL, "regex-type", .advice = "patterns are always PCRE2"},
    {NULL, "ignore-case", .advice = "begin the pattern with (?i)"},
    {NULL, "random-wait", .advice = "use --delay and --delay-factor; the rest follows the server's pace"},
    {NULL, "max-threads", .advice = "use --connections N and --per-host N"},
    {NULL, "spider", .advice = "use --check-links, then `ringcrawl links --broken`"},
    {"N", "timestamping", .advice = "`ringcrawl recrawl` fetches only what has changed"},
    {NULL, "warc-file", .advice = "after the crawl, use `ringcrawl export --format warc --out FILE`"},
    {"O", "output-document", .advice = "after the crawl, `ringcrawl cat URL` prints a page"},
    {"S", "server-response", .advice = "after the crawl, use `ringcrawl cat --headers URL`"},
    {NULL, "convert-links", .advice = MIRROR},
    {"E", "adjust-extension", .advice = MIRROR},
    {NULL, "html-extension", .advice = MIRROR},
    {"x", "force-directories", .advice = MIRROR},
    {"nd", "no-directories", .advice = MIRROR},
    {"nH", "no-host-directories", .advice = MIRROR},
    {NULL, "cut-dirs", .advice = MIRROR},
    {NULL, "restrict-file-names", .advice = MIRROR},
    {NULL, "save-cookies", .advice = "cookies are always kept, in the crawl's directory"},
    {NULL, "proxy-user", .advice = "use --proxy http://USER:PASSWORD@HOST:PORT"},
    {NULL, "proxy-password", .advice = "use --proxy http://USER:PASSWORD@HOST:PORT"},
    {"b", "background", .advice = "end the command with &, and follow it with `ringcrawl status`"},
    {"o", "output-file", .advice = OUTPUT},
    {"a", "append-output", .advice = OUTPUT},
    {"q", "quiet", .advice = OUTPUT},
    {"v", "verbose", .advice = OUTPUT},
    {"nv", "no-verbose", .advice = OUTPUT},
    {0},
};

const struct wget_flag *wget_find_name(struct str name)
{
    for (const struct wget_flag *flag = wget_flags; flag->letters || flag->name; flag++)
        if (flag->name && str_equal(name, str_of(flag->name)))
            return flag;
    return NULL;
}

const struct wget_flag *wget_find_letters(struct str letters)
{
    for (const struct wget_flag *flag = wget_flags; flag->letters || flag->name; flag++)
        if (flag->letters && str_starts(letters, str_of(flag->letters)))
            return flag;
    return NULL;
}
