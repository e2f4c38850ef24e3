#include "report/refusal.h"

#include "web/http/headers.h"

enum { TOO_MANY_REQUESTS = 429, FIRST_UNOFFICIAL_STATUS = 600, BODY_SEARCHED = 64 * KIB };

/* A header, and a part of its value. Some filters put theirs on every answer, so it counts only on an error.
 */
static const struct {
    const char *name, *value;
    bool with_any_status;
} marks[] = {
    {"cf-mitigated", "challenge", true}, {"x-vercel-mitigated", "", true}, {"x-amzn-waf-action", "", true},
    {"x-datadome", "", false},           {"x-sucuri-block", "", false},    {"x-iinfo", "", false},
    {"server", "AkamaiGHost", false},    {"server", "ddos-guard", false},
};

/* A site's own error page may have a form with a "g-recaptcha", so "captcha" counts only as a word. */
static const char *const challenge_words[] = {
    " captcha",
    ">captcha",
    "captcha-delivery",
    "px-captcha",
    "challenge-platform",
    "cf-chl",
    "cf_chl",
    "<title>Just a moment",
    "checking your browser",
    "are you a robot",
    "you are human",
    "not a bot",
    "not a robot",
    "enable javascript and cookies",
};

bool refusal_in_head(struct str head)
{
    int status = headers_status(head);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        struct str value = headers_get(head, str_of(marks[i].name));
        if (value.len && (marks[i].with_any_status || status == 403) &&
            (!*marks[i].value || str_find_nocase(value, str_of(marks[i].value)) != STR_NONE))
            return true;
    }
    return status == TOO_MANY_REQUESTS || status >= FIRST_UNOFFICIAL_STATUS;
}

bool refusal_in_body(struct str body)
{
    for (size_t i = 0; i < COUNT_OF(challenge_words); i++)
        if (str_find_nocase(str_head(body, BODY_SEARCHED), str_of(challenge_words[i])) != STR_NONE)
            return true;
    return false;
}
