/* resolver - a name in, its addresses out: c-ares on our event loop.
 *
 * Like glibc it reads /etc/hosts, uses the search list and each name server of /etc/resolv.conf, asks over
 * TCP for a long reply, and notices when that file changes. It keeps no cache. */
#pragma once

#include <event2/event.h>

#include "web/url/address.h"

enum { RESOLVER_MOST_OF_A_FAMILY = 4 };

struct resolver_answer {
    /* IPv4 first: where IPv6 is broken, it more often hangs than fails. */
    struct address addresses[2 * RESOLVER_MOST_OF_A_FAMILY];
    size_t count;
    bool may_pass; /* with no addresses: the name servers gave no answer, rather than "no such name" */
};

/* Nothing is read or opened before the first lookup. */
struct resolver *resolver_new(struct event_base *events);

/* `done` is called once, and never before this returns. `name` must last until then. */
void resolver_look_up(struct resolver *resolver, const char *name,
                      void (*done)(void *context, const struct resolver_answer *answer), void *context);
