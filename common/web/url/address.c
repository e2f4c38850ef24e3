/* address - read and write IP addresses, and tell which range each is in. */
#include "web/url/address.h"

#include <arpa/inet.h>

enum { ADDRESS_BITS = 128, IPV4_SIZE = 4, IPV4_OFFSET = 12, IPV4_PREFIX_BITS = 96 };

/* clang-format off */
#define IPV4(bits, ...) {{{[10] = 0xff, 0xff, __VA_ARGS__}}, IPV4_PREFIX_BITS + (bits)}
#define IPV6(bits, ...) {{{__VA_ARGS__}}, (bits)}
/* clang-format on */

static const struct cidr all_ipv4 = IPV4(0, 0);

static const struct {
    struct cidr cidr;
    enum address_range range;
} ranges[] = {
    {IPV4(8, 0), ADDRESS_UNROUTABLE},
    {IPV4(8, 10), ADDRESS_PRIVATE_10},
    {IPV4(10, 100, 64), ADDRESS_PRIVATE_100},
    {IPV4(8, 127), ADDRESS_LOOPBACK},
    {IPV4(16, 169, 254), ADDRESS_LINK_LOCAL},
    {IPV4(12, 172, 16), ADDRESS_PRIVATE_172},
    {IPV4(24, 192, 0, 0), ADDRESS_UNROUTABLE}, /* for protocols' own use */
    {IPV4(16, 192, 168), ADDRESS_PRIVATE_192},
    {IPV4(3, 224), ADDRESS_UNROUTABLE}, /* multicast, reserved and broadcast */
    {IPV6(128, 0), ADDRESS_UNROUTABLE},
    {IPV6(128, [15] = 1), ADDRESS_LOOPBACK},
    {IPV6(48, 0, 0x64, 0xff, 0x9b, 0, 1), ADDRESS_PRIVATE_IPV6}, /* a network's own NAT64 */
    {IPV6(64, 1), ADDRESS_UNROUTABLE},                           /* discard */
    {IPV6(7, 0xfc), ADDRESS_PRIVATE_IPV6},
    {IPV6(10, 0xfe, 0x80), ADDRESS_LINK_LOCAL},
    {IPV6(10, 0xfe, 0xc0), ADDRESS_PRIVATE_IPV6},
    {IPV6(8, 0xff), ADDRESS_UNROUTABLE}, /* multicast */
};

/* In these, an IPv4 address follows the prefix. */
static const struct cidr tunnels[] = {
    IPV6(96, 0),                   /* compatible */
    IPV6(96, [8] = 0xff, 0xff),    /* translated */
    IPV6(96, 0, 0x64, 0xff, 0x9b), /* NAT64 */
    IPV6(16, 0x20, 0x02),          /* 6to4 */
};

static struct address from_ipv4_bytes(const void *bytes)
{
    struct address address = all_ipv4.network;
    memcpy(address.bytes + IPV4_OFFSET, bytes, IPV4_SIZE);
    return address;
}

static struct address from_ipv4(struct in_addr from)
{
    return from_ipv4_bytes(&from);
}

static struct address from_ipv6(struct in6_addr from)
{
    struct address address;
    memcpy(address.bytes, &from, sizeof address.bytes);
    return address;
}

bool address_from_sockaddr(const struct sockaddr *from, struct address *address)
{
    if (from->sa_family == AF_INET)
        *address = from_ipv4(((const struct sockaddr_in *)from)->sin_addr);
    else if (from->sa_family == AF_INET6)
        *address = from_ipv6(((const struct sockaddr_in6 *)from)->sin6_addr);
    else
        return false;
    return true;
}

bool address_parse(struct str text, struct address *address)
{
    bool bracketed = str_starts(text, STR("[")) && str_ends(text, STR("]"));
    if (bracketed)
        text = str_skip(str_head(text, text.len - 1), 1);
    char copy[ADDRESS_TEXT_SIZE];
    if (strlen(str_copy_to(copy, sizeof copy, text)) != text.len)
        return false;
    struct in_addr ipv4;
    if (bracketed || inet_pton(AF_INET, copy, &ipv4) != 1)
        return inet_pton(AF_INET6, copy, address->bytes) == 1;
    *address = from_ipv4(ipv4);
    return true;
}

bool address_is_ipv4(struct address address)
{
    return memcmp(address.bytes, all_ipv4.network.bytes, IPV4_OFFSET) == 0;
}

char *address_format(struct address address, char text[ADDRESS_TEXT_SIZE])
{
    if (address_is_ipv4(address))
        inet_ntop(AF_INET, address.bytes + IPV4_OFFSET, text, ADDRESS_TEXT_SIZE);
    else
        inet_ntop(AF_INET6, address.bytes, text, ADDRESS_TEXT_SIZE);
    return text;
}

static struct address network_of(struct address address, unsigned bits)
{
    for (size_t i = bits / 8; i < sizeof address.bytes; i++)
        address.bytes[i] &= (uint8_t)(i == bits / 8 ? 0xff00 >> bits % 8 : 0);
    return address;
}

bool cidr_parse(struct str text, struct cidr *cidr)
{
    struct str length = text, network = str_cut(&length, '/');
    unsigned implied = str_find_char(network, ':') == STR_NONE ? IPV4_PREFIX_BITS : 0;
    uint64_t bits = ADDRESS_BITS - implied;
    struct address address;
    if (!address_parse(network, &address) || (network.len < text.len && !str_to_u64(length, &bits)) ||
        bits > ADDRESS_BITS - implied)
        return false;
    cidr->bits = (uint8_t)(implied + bits);
    cidr->network = network_of(address, cidr->bits);
    return true;
}

bool cidr_contains(const struct cidr *cidr, struct address address)
{
    return address_is_ipv4(address) == address_is_ipv4(cidr->network) &&
           address_equal(network_of(address, cidr->bits), cidr->network);
}

static enum address_range listed_range(struct address address)
{
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (cidr_contains(&ranges[i].cidr, address))
            return ranges[i].range;
    return ADDRESS_PUBLIC;
}

/* The IPv4 address inside a tunnel address, or else the address itself. :: and ::1 look like IPv4-compatible
 * addresses, but are not. */
static struct address destination(struct address address)
{
    for (size_t i = 0; i < COUNT_OF(tunnels); i++)
        if (cidr_contains(&tunnels[i], address) && listed_range(address) == ADDRESS_PUBLIC)
            return from_ipv4_bytes(address.bytes + tunnels[i].bits / 8);
    return address;
}

enum address_range address_classify(struct address address)
{
    return listed_range(destination(address));
}

const char *address_range_name(enum address_range range)
{
    switch (range) {
    case ADDRESS_PUBLIC:
        return "public";
    case ADDRESS_LOOPBACK:
        return "loopback";
    case ADDRESS_LINK_LOCAL:
        return "link-local";
    case ADDRESS_UNROUTABLE:
        return "unroutable";
    default:
        return "private";
    }
}

unsigned address_opens(struct address address)
{
    return address_classify(address) & ~(ADDRESS_LINK_LOCAL | ADDRESS_UNROUTABLE);
}

static bool any_contains(const struct cidr *cidrs, size_t count, struct address address)
{
    for (size_t i = 0; i < count; i++)
        if (cidr_contains(&cidrs[i], address) || cidr_contains(&cidrs[i], destination(address)))
            return true;
    return false;
}

bool address_allowed(struct address address, const struct address_guard *guard)
{
    if (any_contains(guard->deny, guard->deny_count, address))
        return false;
    enum address_range range = address_classify(address);
    return range == ADDRESS_PUBLIC || (range & guard->opened) ||
           any_contains(guard->allow, guard->allow_count, address);
}
