/* fields - a module that takes values and links from pages by PCRE2 pattern.
 *
 *     module-option = field.price=<span class="price">([^<]*)
 *     module-option = follow.api="(/api/[^"]+)"
 *
 * field.NAME puts the first match in the page's JSON row as NAME. follow.NAME makes every match a link. If a
 * pattern has a group, the first group counts rather than the whole match.
 *
 * Build it with: cc -shared -fPIC -o fields.so fields.c -lpcre2-8 */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <ringcrawl/module.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { MOST_RULES = 256, NAME_SIZE = 128 };

static struct rule {
    char name[NAME_SIZE];
    bool follows;
    pcre2_code *pattern;
} rules[MOST_RULES];

static size_t rule_count;
static pcre2_match_data *match;

static void stop(void)
{
    while (rule_count)
        pcre2_code_free(rules[--rule_count].pattern);
    pcre2_match_data_free(match);
    match = NULL;
}

static const char *add_rule(const char *option, bool follows)
{
    static char trouble[512];
    const char *name = strchr(option, '.') + 1, *equals = strchr(name, '=');
    if (rule_count == MOST_RULES || equals == name || equals - name >= NAME_SIZE)
        return "it takes up to 256 patterns, each with a name of 1 to 127 bytes";
    int code;
    PCRE2_SIZE offset;
    pcre2_code *pattern = pcre2_compile((PCRE2_SPTR)equals + 1, PCRE2_ZERO_TERMINATED,
                                        PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &code, &offset, NULL);
    if (!pattern) {
        PCRE2_UCHAR cause[128];
        pcre2_get_error_message(code, cause, sizeof cause);
        snprintf(trouble, sizeof trouble, "%.*s: %s at offset %zu", (int)(equals - option), option, cause,
                 offset);
        return trouble;
    }
    pcre2_jit_compile(pattern, PCRE2_JIT_COMPLETE);
    struct rule *rule = &rules[rule_count++];
    *rule = (struct rule){.follows = follows, .pattern = pattern};
    memcpy(rule->name, name, (size_t)(equals - name));
    return NULL;
}

static const char *start(const struct ringcrawl_setup *setup)
{
    match = pcre2_match_data_create(2, NULL);
    const char *trouble = match ? NULL : "there is no memory";
    for (const char *const *option = setup->options; *option && !trouble; option++) {
        bool follows = strncmp(*option, "follow.", strlen("follow.")) == 0;
        if (follows || strncmp(*option, "field.", strlen("field.")) == 0)
            trouble = add_rule(*option, follows);
    }
    if (!trouble && !rule_count)
        trouble = "give it a pattern, as in --module-option 'field.heading=<h1>(.*?)</h1>'";
    if (trouble)
        stop();
    return trouble;
}

static void apply(const struct rule *rule, struct ringcrawl_parse *parse, struct ringcrawl_bytes text)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(match);
    for (PCRE2_SIZE from = 0;; from = ends[1]) {
        int groups = pcre2_match(rule->pattern, (PCRE2_SPTR)text.ptr, text.len, from,
                                 PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, match, NULL);
        if (groups < 0)
            return;
        const PCRE2_SIZE *found = groups != 1 && ends[2] != PCRE2_UNSET ? ends + 2 : ends;
        if (!rule->follows) {
            parse->set_text(parse, rule->name, text.ptr + found[0], found[1] - found[0]);
            return;
        }
        parse->add_link(parse, text.ptr + found[0], found[1] - found[0]);
    }
}

static bool is_text(const struct ringcrawl_parse *parse)
{
    static const char *const marks[] = {"text/", "json", "script", "xml"};
    struct ringcrawl_bytes value = parse->page->header(parse->page, "Content-Type");
    char type[128];
    snprintf(type, sizeof type, "%.*s", (int)value.len, value.ptr ? value.ptr : "");
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strstr(type, marks[i]))
            return true;
    return parse->is_html;
}

static void parsed(struct ringcrawl_parse *parse)
{
    if (!is_text(parse))
        return;
    struct ringcrawl_bytes text = parse->text(parse);
    for (const struct rule *rule = rules; rule < rules + rule_count; rule++)
        if (rule->follows || parse->is_html) /* only HTML has a row */
            apply(rule, parse, text);
}

const struct ringcrawl_module ringcrawl_module = {RINGCRAWL_MODULE("fields"), .start = start, .stop = stop,
                                                  .parsed = parsed};
