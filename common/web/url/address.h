/* address - IP addresses and networks, and the guard that keeps a crawl out of private ones. No I/O. */
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "base/str.h"

/* IPv6, or IPv4 as ::ffff:a.b.c.d, so that equal addresses are equal bytes. */
struct address {
    uint8_t bytes[16];
};

struct cidr {
    struct address network;
    uint8_t bits; /* of the 128, for IPv4 too */
};

/* Each is a bit, so that a set of them is an `unsigned`. */
enum address_range {
    ADDRESS_PUBLIC = 0,
    ADDRESS_LOOPBACK = 1 << 0,     /* 127/8 and ::1 */
    ADDRESS_PRIVATE_10 = 1 << 1,   /* 10/8 */
    ADDRESS_PRIVATE_172 = 1 << 2,  /* 172.16/12 */
    ADDRESS_PRIVATE_192 = 1 << 3,  /* 192.168/16 */
    ADDRESS_PRIVATE_100 = 1 << 4,  /* 100.64/10 */
    ADDRESS_PRIVATE_IPV6 = 1 << 5, /* fc00::/7, and the older fec0::/10 */
    ADDRESS_LINK_LOCAL = 1 << 6,   /* 169.254/16 and fe80::/10 */
    ADDRESS_UNROUTABLE = 1 << 7,   /* 0/8, ::, multicast, broadcast and the like */
};

struct address_guard {
    unsigned opened; /* the private ranges that are allowed because a seed is in them */
    const struct cidr *allow, *deny;
    size_t allow_count, deny_count;
};

enum { ADDRESS_TEXT_SIZE = INET6_ADDRSTRLEN };

/* Dotted IPv4, or IPv6 with or without brackets. False for anything else, such as a name. */
bool address_parse(struct str text, struct address *address);

/* False if it is neither AF_INET nor AF_INET6. */
bool address_from_sockaddr(const struct sockaddr *from, struct address *address);

bool address_is_ipv4(struct address address);

static inline bool address_equal(struct address a, struct address b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

/* Without brackets. Returns `text`. */
char *address_format(struct address address, char text[ADDRESS_TEXT_SIZE]);

/* "10.0.0.0/8", "fd00::/8", or one address. Bits past the prefix are cleared. */
bool cidr_parse(struct str text, struct cidr *cidr);

/* An IPv6 network such as ::/0 holds no IPv4 address. */
bool cidr_contains(const struct cidr *cidr, struct address address);

/* An IPv6 address that leads to an IPv4 one (compatible, NAT64, 6to4) has the range of that one. */
enum address_range address_classify(struct address address);

/* "public", "loopback", "private", "link-local" or "unroutable". */
const char *address_range_name(enum address_range range);

/* The range that a seed at this address allows, for `opened`: a crawl seeded at 10.0.0.1 may fetch from all
 * of 10/8. Only loopback and private ranges can be opened; any other address gives 0. */
unsigned address_opens(struct address address);

/* Whether the crawl may connect to the address: it is not in `deny`, and it is public, in an opened range, or
 * in `allow`. */
bool address_allowed(struct address address, const struct address_guard *guard);
