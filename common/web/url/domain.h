/* domain - which hostnames belong together, by the Public Suffix List. Safe in any thread.
 * Hostnames are as url_hostname() gives them, and a final dot makes no difference. */
#pragma once

#include "base/str.h"

/* The registered domain, as a view of `hostname` without a final dot: "example.co.uk" for
 * "www.example.co.uk". An IP address, a single label or a public suffix is returned whole. */
struct str domain_of(struct str hostname);

/* Whether anyone may register names under it, as with "com", "co.uk" and "github.io". */
bool domain_is_public_suffix(struct str hostname);

/* Whether `hostname` is `domain` or a subdomain of it, in any case. An IP address is only within itself. */
bool domain_within(struct str hostname, struct str domain);
