#include "spiderd/sched/hostname.h"

#include <stdlib.h>

struct hostname *hostname_hold(struct map *table, struct str name)
{
    struct hostname *hostname = map_get(table, name);
    if (!hostname) {
        hostname = mem_zalloc(sizeof *hostname + name.len + 1);
        hostname->table = table;
        hostname->name_len = (uint32_t)name.len;
        str_copy_to(hostname->name, name.len + 1, name);
        list_init(&hostname->waiters);
        map_put(table, hostname_name(hostname), hostname);
    }
    hostname->holders++;
    return hostname;
}

void hostname_release(struct hostname *hostname)
{
    if (--hostname->holders)
        return;
    map_remove(hostname->table, hostname_name(hostname));
    politeness_free(&hostname->politeness);
    free(hostname->addresses);
    free(hostname);
}

struct str hostname_in_origin(struct str origin)
{
    struct str host = str_skip(origin, str_find_last_char(origin, '/') + 1);
    return str_ends(host, STR("]")) ? host : str_head(host, str_find_last_char(host, ':'));
}
