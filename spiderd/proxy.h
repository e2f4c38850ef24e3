/* proxy - which proxy a URL goes through: the option's, or else the usual variables'. */
#pragma once

#include "conf/options.h"
#include "web/url/url.h"

/* NULL for none. */
const char *proxy_for(const struct options *options, const struct url *url);

/* socks4 and socks5 are given an address, unlike socks4a, socks5h and HTTP. */
bool proxy_resolves_names(const char *proxy);
