/* domain - registered domains, through libpsl. */
#include "web/url/domain.h"

#include <libpsl.h>
#include <pthread.h>

#include "web/url/address.h"

enum { NAME_SIZE = 256 }; /* the longest name that DNS allows */

static const psl_ctx_t *suffixes;

/* The newer of the system's list and the one built into the library. */
static void load_suffixes(void)
{
    suffixes = psl_latest(NULL);
}

static const psl_ctx_t *suffix_list(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_suffixes);
    return suffixes;
}

static struct str without_final_dot(struct str hostname)
{
    return str_head(hostname, hostname.len - str_ends(hostname, STR(".")));
}

static bool is_address(struct str hostname)
{
    struct address address;
    return address_parse(hostname, &address);
}

struct str domain_of(struct str hostname)
{
    hostname = without_final_dot(hostname);
    char name[NAME_SIZE];
    if (hostname.len >= sizeof name || is_address(hostname))
        return hostname;
    const char *domain = psl_registrable_domain(suffix_list(), str_copy_to(name, sizeof name, hostname));
    return domain ? str_skip(hostname, (size_t)(domain - name)) : hostname;
}

bool domain_is_public_suffix(struct str hostname)
{
    hostname = without_final_dot(hostname);
    char name[NAME_SIZE];
    return hostname.len < sizeof name && !is_address(hostname) &&
           psl_is_public_suffix(suffix_list(), str_copy_to(name, sizeof name, hostname));
}

bool domain_within(struct str hostname, struct str domain)
{
    hostname = without_final_dot(hostname);
    domain = without_final_dot(domain);
    if (hostname.len < domain.len)
        return false;
    size_t extra = hostname.len - domain.len;
    return str_equal_nocase(str_skip(hostname, extra), domain) &&
           (!extra || (hostname.ptr[extra - 1] == '.' && !is_address(hostname)));
}
