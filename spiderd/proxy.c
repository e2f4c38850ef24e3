#include "spiderd/proxy.h"

#include <stdlib.h>

#include "web/url/domain.h"

static const char *variable(const char *name, const char *or_else)
{
    const char *value = getenv(name);
    return value && *value ? value : or_else;
}

static bool covers(struct str entry, const struct url *url)
{
    struct address address;
    struct cidr network;
    if (str_equal(entry, STR("*")) || str_equal_nocase(entry, url_host(url)))
        return true;
    if (cidr_parse(entry, &network))
        return address_parse(url_hostname(url), &address) && cidr_contains(&network, address);
    entry = str_skip(entry, str_starts(entry, STR("*.")) ? 2 : str_starts(entry, STR(".")));
    return entry.len && domain_within(url_hostname(url), entry);
}

bool proxy_resolves_names(const char *proxy)
{
    struct str rest = str_of(proxy), scheme = str_cut(&rest, ':');
    return !str_equal_nocase(scheme, STR("socks")) && !str_equal_nocase(scheme, STR("socks4")) &&
           !str_equal_nocase(scheme, STR("socks5"));
}

const char *proxy_for(const struct options *options, const struct url *url)
{
    static const char *for_http, *for_https, *exceptions;
    if (options->proxy)
        return *options->proxy ? options->proxy : NULL;
    if (!exceptions) {
        /* Not HTTP_PROXY, as in curl and wget: under CGI a request can set that one. */
        const char *for_all = variable("all_proxy", variable("ALL_PROXY", NULL));
        for_http = variable("http_proxy", for_all);
        for_https = variable("https_proxy", variable("HTTPS_PROXY", for_all));
        exceptions = variable("no_proxy", variable("NO_PROXY", ""));
    }
    const char *proxy = url_is_https(url) ? for_https : for_http;
    for (struct str rest = str_of(exceptions); proxy && rest.len;)
        if (covers(str_trim(str_cut(&rest, ',')), url))
            return NULL;
    return proxy;
}
