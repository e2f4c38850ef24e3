#include "web/http/referrer.h"

#include "tests/support/test.h"

#define PAGE "https://a.test/page?q"
#define ORIGIN "https://a.test/"

/* What goes to the same origin, to another, and down to http. */
static const struct {
    const char *policy, *sent[3];
} rows[] = {
    {"nonsense", {PAGE, ORIGIN, ""}},
    {"no-referrer", {"", "", ""}},
    {"no-referrer-when-downgrade", {PAGE, PAGE, ""}},
    {"same-origin", {PAGE, "", ""}},
    {" Origin ", {ORIGIN, ORIGIN, ORIGIN}},
    {"strict-origin", {ORIGIN, ORIGIN, ""}},
    {"origin-when-cross-origin", {PAGE, ORIGIN, ORIGIN}},
    {"strict-origin-when-cross-origin", {PAGE, ORIGIN, ""}},
    {"unsafe-url", {PAGE, PAGE, PAGE}},
    {"never", {"", "", ""}},
};

TEST_ROWS(each_policy_reveals_what_the_standard_says, COUNT_OF(rows))
{
    static const char *const targets[] = {"https://a.test/x", "https://b.test/x", "http://a.test/x"};
    enum referrer_policy policy = referrer_policy_of_meta(str_of(rows[_i].policy));
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        struct url page, target;
        ck_assert(url_split(STR(PAGE), &page) && url_split(str_of(targets[i]), &target));
        ASSERT_STR(referrer_text(&page, referrer_extent(policy, &page, &target)), rows[_i].sent[i]);
    }
}

TEST(the_last_known_word_of_the_headers_counts)
{
    struct str head =
        STR("HTTP/1.1 200 OK\r\nReferrer-Policy: no-referrer\r\nreferrer-policy: origin, never, x\r\n\r\n");
    ck_assert(referrer_policy_of_head(head) == REFERRER_ORIGIN);
}

TEST(noreferrer_outweighs_a_tags_policy)
{
    ck_assert(referrer_policy_of_tag(STR(" href=x referrerpolicy='origin'")) == REFERRER_ORIGIN);
    ck_assert(referrer_policy_of_tag(STR(" referrerpolicy=origin REL='me\nNoReferrer'")) ==
              REFERRER_NO_REFERRER);
    ck_assert(referrer_policy_of_tag(STR(" href=noreferrer rel=noreferrers")) == REFERRER_UNSET);
}
