/* dns - find servers' addresses without waiting, and keep them. The guard and per-ip need them before curl
 * does. */
#pragma once

#include "spiderd/server.h"

struct dns *dns_new(struct spider *spider);

/* Begins a lookup if the server needs one. False while its state is SERVER_UNRESOLVED: its waiters are woken
 * when that changes. Old addresses stay in use while they are looked up again, and if that fails. */
bool dns_resolve(struct dns *dns, struct server *server);

/* For a server that is SERVER_UNKNOWN. */
const char *dns_error_text(const struct server *server);
