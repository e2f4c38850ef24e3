#include "web/url/address.h"

#include "tests/support/test.h"

static struct address at(const char *text)
{
    struct address address;
    ck_assert_msg(address_parse(str_of(text), &address), "%s", text);
    return address;
}

static struct cidr network(const char *text)
{
    struct cidr cidr;
    ck_assert_msg(cidr_parse(str_of(text), &cidr), "%s", text);
    return cidr;
}

static const struct {
    enum address_range range;
    const char *addresses;
} ranges[] = {
    {ADDRESS_PUBLIC,
     "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.169.0.0 "
     "223.255.255.255 2001:db8::1 64:ff9b::192.0.2.1 2002:c000:201::"},
    {ADDRESS_LOOPBACK,
     "127.0.0.1 127.255.0.9 [::1] ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::5"},
    {ADDRESS_PRIVATE_10, "10.0.0.0 10.255.255.255 ::ffff:0:10.0.0.1"},
    {ADDRESS_PRIVATE_172, "172.16.0.0 172.31.255.255"},
    {ADDRESS_PRIVATE_192, "192.168.0.1"},
    {ADDRESS_PRIVATE_100, "100.64.0.0 100.127.255.255"},
    {ADDRESS_PRIVATE_IPV6, "fc00:: fdff::1 fec0::1 64:ff9b:1::1"},
    {ADDRESS_LINK_LOCAL, "169.254.1.2 fe80::1 febf::1 64:ff9b::a9fe:102"},
    {ADDRESS_UNROUTABLE, "0.0.0.0 0.1.2.3 :: ::2 224.0.0.1 240.0.0.1 255.255.255.255 ff02::1"},
};

TEST_ROWS(classifies, COUNT_OF(ranges))
{
    char text[ADDRESS_TEXT_SIZE];
    for (struct str rest = str_of(ranges[_i].addresses); rest.len;) {
        str_copy_to(text, sizeof text, str_cut(&rest, ' '));
        ck_assert_msg(address_classify(at(text)) == ranges[_i].range, "%s is not %s", text,
                      address_range_name(ranges[_i].range));
    }
}

TEST(has_one_form_for_each_address)
{
    char text[ADDRESS_TEXT_SIZE];
    ck_assert_str_eq(address_format(at("[::FFFF:102:304]"), text), "1.2.3.4");
    ck_assert_str_eq(address_format(at("2001:DB8:0::1"), text), "2001:db8::1");

    struct address address;
    struct sockaddr_in ipv4 = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    ck_assert(address_from_sockaddr((struct sockaddr *)&ipv4, &address) &&
              address_equal(address, at("127.0.0.1")));
    ck_assert(address_from_sockaddr((struct sockaddr *)&ipv6, &address) && address_equal(address, at("::1")));
    ck_assert(!address_from_sockaddr(&(struct sockaddr){.sa_family = AF_UNIX}, &address));
}

TEST(refuses_what_is_no_network)
{
    static const char *const texts[] = {"",           "example.org", "10/8",   "[1.2.3.4]", "1.2.3.4/",
                                        "1.2.3.4/33", "1.2.3.4/-1",  "::/129", "[::1"};
    struct cidr cidr;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ck_assert_msg(!cidr_parse(str_of(texts[i]), &cidr), "%s", texts[i]);
}

TEST(networks_hold_their_own_family)
{
    struct cidr some = network("10.1.2.3/23"), ipv4 = network("0.0.0.0/0"), ipv6 = network("::/0");
    ck_assert(cidr_contains(&some, at("10.1.3.255")) && !cidr_contains(&some, at("10.1.4.0")));
    ck_assert(cidr_contains(&ipv4, at("1.2.3.4")) && !cidr_contains(&ipv4, at("::1")));
    ck_assert(cidr_contains(&ipv6, at("::1")) && !cidr_contains(&ipv6, at("1.2.3.4")));
}

TEST(a_seed_opens_only_its_own_range)
{
    struct address_guard guard = {.opened = address_opens(at("10.0.0.1"))};
    ck_assert(address_allowed(at("10.9.9.9"), &guard));
    ck_assert(address_allowed(at("192.0.2.1"), &guard));
    ck_assert(!address_allowed(at("192.168.0.1"), &guard));
    ck_assert(!address_allowed(at("127.0.0.1"), &guard));
    ck_assert_uint_eq(address_opens(at("169.254.1.2")), 0);
    ck_assert_uint_eq(address_opens(at("0.0.0.0")), 0);
}

TEST(deny_always_wins)
{
    struct cidr allow = network("169.254.1.0/24");
    struct cidr deny[] = {network("169.254.1.2"), network("127.0.0.2"), network("192.0.2.0/24")};
    struct address_guard guard = {ADDRESS_LOOPBACK, &allow, deny, 1, COUNT_OF(deny)};
    ck_assert(address_allowed(at("169.254.1.1"), &guard));
    ck_assert(!address_allowed(at("169.254.1.2"), &guard));
    ck_assert(!address_allowed(at("127.0.0.2"), &guard));
    ck_assert(!address_allowed(at("64:ff9b::192.0.2.1"), &guard));
}
