#include "web/http/referrer.h"

#include "web/html/html.h"
#include "web/http/headers.h"

enum { LONGEST_REFERER = 4096 };

#define NONE REFERRER_NOTHING
#define ORIGIN REFERRER_ONLY_ORIGIN
#define WHOLE REFERRER_WHOLE_URL

static const struct {
    const char *name, *old_name;
    enum referrer_extent same_origin, cross_origin, downgrade; /* the last is from https to http */
} policies[REFERRER_POLICY_COUNT] = {
    [REFERRER_UNSET] = {NULL, NULL, WHOLE, ORIGIN, NONE},
    [REFERRER_NO_REFERRER] = {"no-referrer", "never", NONE, NONE, NONE},
    [REFERRER_NO_REFERRER_WHEN_DOWNGRADE] = {"no-referrer-when-downgrade", NULL, WHOLE, WHOLE, NONE},
    [REFERRER_SAME_ORIGIN] = {"same-origin", NULL, WHOLE, NONE, NONE},
    [REFERRER_ORIGIN] = {"origin", NULL, ORIGIN, ORIGIN, ORIGIN},
    [REFERRER_STRICT_ORIGIN] = {"strict-origin", NULL, ORIGIN, ORIGIN, NONE},
    [REFERRER_ORIGIN_WHEN_CROSS_ORIGIN] = {"origin-when-cross-origin", "origin-when-crossorigin", WHOLE,
                                           ORIGIN, ORIGIN},
    [REFERRER_STRICT_ORIGIN_WHEN_CROSS_ORIGIN] = {"strict-origin-when-cross-origin", "default", WHOLE, ORIGIN,
                                                  NONE},
    [REFERRER_UNSAFE_URL] = {"unsafe-url", "always", WHOLE, WHOLE, WHOLE},
};

static enum referrer_policy policy_named(struct str word, bool may_be_old)
{
    word = str_trim(word);
    for (int policy = REFERRER_UNSET + 1; policy < REFERRER_POLICY_COUNT && word.len; policy++)
        if (str_equal_nocase(word, str_of(policies[policy].name)) ||
            (may_be_old && str_equal_nocase(word, str_of(policies[policy].old_name))))
            return policy;
    return REFERRER_UNSET;
}

enum referrer_policy referrer_policy_of_head(struct str head)
{
    enum referrer_policy latest = REFERRER_UNSET;
    for (struct str value; headers_next_named(&head, STR("Referrer-Policy"), &value);) {
        while (value.len) {
            enum referrer_policy policy = policy_named(str_cut(&value, ','), false);
            latest = policy ? policy : latest;
        }
    }
    return latest;
}

enum referrer_policy referrer_policy_of_meta(struct str content)
{
    return policy_named(content, true);
}

static bool has_word(struct str words, struct str word)
{
    for (size_t start = 0, end = 0; end <= words.len; end++) {
        if (end < words.len && !ascii_is_space(words.ptr[end]))
            continue;
        if (str_equal_nocase((struct str){words.ptr + start, end - start}, word))
            return true;
        start = end + 1;
    }
    return false;
}

enum referrer_policy referrer_policy_of_tag(struct str attributes)
{
    enum referrer_policy policy = REFERRER_UNSET;
    if (str_find_nocase(attributes, STR("referrer")) == STR_NONE)
        return policy;
    for (struct html_attribute attribute; html_next_attribute(&attributes, &attribute);) {
        if (attribute.value.len && str_equal_nocase(attribute.name, STR("rel")) &&
            has_word(attribute.value, STR("noreferrer")))
            return REFERRER_NO_REFERRER;
        if (!policy && str_equal_nocase(attribute.name, STR("referrerpolicy")))
            policy = policy_named(attribute.value, false);
    }
    return policy;
}

enum referrer_extent referrer_extent(unsigned policy, const struct url *page, const struct url *target)
{
    policy = policy < REFERRER_POLICY_COUNT ? policy : REFERRER_UNSET;
    if (url_is_https(page) && !url_is_https(target))
        return policies[policy].downgrade;
    return url_same_origin(page, target) ? policies[policy].same_origin : policies[policy].cross_origin;
}

struct str referrer_text(const struct url *page, enum referrer_extent extent)
{
    if (extent == WHOLE && page->text.len <= LONGEST_REFERER)
        return page->text;
    return str_head(page->text, extent == NONE ? 0 : page->path + 1);
}
