#include "web/url/domain.h"

#include "tests/support/test.h"

static const char *const domains[][2] = {
    {"www.example.com", "example.com"},
    {"a.b.example.co.uk.", "example.co.uk"},
    {"a.me.github.io", "me.github.io"},
    {"a.b.test", "b.test"},
    {"co.uk", "co.uk"},
    {"localhost", "localhost"},
    {"10.1.2.3", "10.1.2.3"},
    {"[::1]", "[::1]"},
    {"", ""},
};

TEST_ROWS(finds_the_registered_domain, COUNT_OF(domains))
{
    ASSERT_STR(domain_of(str_of(domains[_i][0])), domains[_i][1]);
}

TEST(knows_public_suffixes)
{
    ck_assert(domain_is_public_suffix(STR("com")));
    ck_assert(domain_is_public_suffix(STR("co.uk.")));
    ck_assert(domain_is_public_suffix(STR("xn--55qx5d.cn")));
    ck_assert(!domain_is_public_suffix(STR("example.com")));
    ck_assert(!domain_is_public_suffix(STR("[::1]")));
}

TEST(within_goes_by_whole_labels)
{
    ck_assert(domain_within(STR("example.com"), STR("Example.com.")));
    ck_assert(domain_within(STR("a.b.example.com."), STR("example.com")));
    ck_assert(!domain_within(STR("badexample.com"), STR("example.com")));
    ck_assert(!domain_within(STR("com"), STR("example.com")));
    ck_assert(domain_within(STR("10.1.2.3"), STR("10.1.2.3")));
    ck_assert(!domain_within(STR("10.1.2.3"), STR("2.3")));
}
