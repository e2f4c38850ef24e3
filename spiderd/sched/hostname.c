#include "spiderd/sched/hostname.h"

#include <stdlib.h>

#include "store/shelf.h"
#include "web/url/domain.h"

struct hostname_table {
    struct map hostnames, domains;
};

struct hostname_table *hostname_table_new(void)
{
    return mem_zalloc(sizeof(struct hostname_table));
}

static struct domain *hold_domain(struct spider *spider, struct str name)
{
    struct domain *domain = map_get(&spider->hostnames->domains, name);
    if (!domain) {
        domain = mem_zalloc(sizeof *domain + name.len + 1);
        map_put(&spider->hostnames->domains, str_of(str_copy_to(domain->name, name.len + 1, name)), domain);
        cookie_load(&domain->jar, shelf_cookies(spider_txn(spider), name), clock_wall());
    }
    domain->holders++;
    return domain;
}

static void release_domain(struct spider *spider, struct domain *domain)
{
    if (--domain->holders)
        return;
    map_remove(&spider->hostnames->domains, str_of(domain->name));
    cookie_jar_free(&domain->jar);
    free(domain);
}

struct hostname *hostname_hold(struct spider *spider, struct str name)
{
    struct hostname *hostname = map_get(&spider->hostnames->hostnames, name);
    if (!hostname) {
        hostname = mem_zalloc(sizeof *hostname + name.len + 1);
        hostname->name_len = (uint32_t)name.len;
        str_copy_to(hostname->name, name.len + 1, name);
        list_init(&hostname->waiters);
        hostname->domain = hold_domain(spider, domain_of(name));
        map_put(&spider->hostnames->hostnames, hostname_name(hostname), hostname);
    }
    hostname->holders++;
    return hostname;
}

void hostname_release(struct spider *spider, struct hostname *hostname)
{
    if (--hostname->holders)
        return;
    map_remove(&spider->hostnames->hostnames, hostname_name(hostname));
    release_domain(spider, hostname->domain);
    politeness_free(&hostname->politeness);
    free(hostname->addresses);
    free(hostname);
}
