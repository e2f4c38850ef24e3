/* dns - find servers' addresses without waiting, and keep them. The guard and per-ip need them before curl
 * does. */
#pragma once

#include "spiderd/spider.h"

enum { DNS_MOST_FIXED = 2 };

/* The addresses of a name that needs no lookup, or 0: a literal one, or localhost and the names under it. */
size_t dns_fixed(struct str name, struct address addresses[DNS_MOST_FIXED]);

struct dns *dns_new(struct spider *spider);

/* Begins a lookup if the server needs one. False while its state is HOSTNAME_UNRESOLVED: its waiters are
 * woken when that changes. Old addresses stay in use while they are looked up again, and if that fails. */
bool dns_resolve(struct dns *dns, struct hostname *hostname);

/* For a server that is HOSTNAME_UNKNOWN. */
const char *dns_error_text(const struct hostname *hostname);
