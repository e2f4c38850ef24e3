#include "spiderd/sched/hostname.h"

#include <stdlib.h>

#include "store/shelf.h"
#include "web/url/domain.h"

struct server_table {
    struct map servers, sites;
};

struct server_table *server_table_new(void)
{
    return mem_zalloc(sizeof(struct server_table));
}

static struct site *hold_site(struct spider *spider, struct str domain)
{
    struct site *site = map_get(&spider->servers->sites, domain);
    if (!site) {
        site = mem_zalloc(sizeof *site + domain.len + 1);
        map_put(&spider->servers->sites, str_of(str_copy_to(site->domain, domain.len + 1, domain)), site);
        cookie_load(&site->jar, shelf_cookies(spider_txn(spider), domain), clock_wall());
    }
    site->holders++;
    return site;
}

static void release_site(struct spider *spider, struct site *site)
{
    if (--site->holders)
        return;
    map_remove(&spider->servers->sites, str_of(site->domain));
    cookie_jar_free(&site->jar);
    free(site);
}

struct server *server_hold(struct spider *spider, struct str hostname)
{
    struct server *server = map_get(&spider->servers->servers, hostname);
    if (!server) {
        server = mem_zalloc(sizeof *server + hostname.len + 1);
        server->name_len = (uint32_t)hostname.len;
        str_copy_to(server->name, hostname.len + 1, hostname);
        list_init(&server->waiters);
        server->site = hold_site(spider, site_domain(hostname));
        map_put(&spider->servers->servers, server_name(server), server);
    }
    server->holders++;
    return server;
}

void server_release(struct spider *spider, struct server *server)
{
    if (--server->holders)
        return;
    map_remove(&spider->servers->servers, server_name(server));
    release_site(spider, server->site);
    pace_free(&server->pace);
    free(server->addresses);
    free(server);
}
