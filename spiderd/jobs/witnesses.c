#include "spiderd/jobs/witnesses.h"

#include <stdlib.h>

#include "spiderd/origin_cache.h"
#include "web/session/action.h"
#include "web/session/sign_in.h"

enum { STORED_ROWS_READ = 256 };

/* By the first segment of the path, since sites tend to be closed folder by folder. */
static size_t place_of(struct str text)
{
    struct url url;
    url_split(text, &url);
    struct str path = str_skip(url_path(&url), 1);
    return 1 + hash_64(str_cut(&path, '/'), 0) % (WITNESSES - 1);
}

void witnesses_add(struct witnesses *witnesses, struct str url, struct witness witness)
{
    bool proves = witness.showed_session || witness.access == WITNESS_PRIVATE;
    struct witness *place = &witnesses->list[proves ? 0 : place_of(url)];
    if (!proves && place->access == WITNESS_PRIVATE)
        return;
    free(place->url);
    *place = witness;
    place->url = str_dup(url);
}

static void add_if_good(struct witnesses *witnesses, const struct job *job, const struct url_entry *entry)
{
    const struct url_row *row = &entry->row;
    if (row->origin == origin_cached(job->origin)->id && row->status == 200 && row->route.role == ROLE_PAGE &&
        !row->route.embeds && !(row->route.flags & ROUTE_ACTION) && !action_in_url(&entry->url) &&
        !sign_in_is_login_url(&entry->url))
        witnesses_add(witnesses, entry->url.text, (struct witness){.route = row->route});
}

void witnesses_add_stored(struct witnesses *witnesses, const struct job *job)
{
    struct txn *txn = spider_txn(job->spider);
    struct url_entry entry = {.id = job->id - MIN(job->id, STORED_ROWS_READ / 2)};
    for (int i = 0; i < STORED_ROWS_READ && urls_next(txn, &entry); i++)
        add_if_good(witnesses, job, &entry);
    if (job->route.via && urls_get(txn, job->route.via, &entry))
        add_if_good(witnesses, job, &entry);
}

bool witnesses_any(const struct witnesses *witnesses)
{
    for (size_t i = 0; i < WITNESSES; i++)
        if (witnesses->list[i].url)
            return true;
    return false;
}

void witnesses_remove(struct witness *witness)
{
    free(witness->url);
    *witness = (struct witness){0};
}

void witnesses_free(struct witnesses *witnesses)
{
    for (size_t i = 0; i < WITNESSES; i++)
        witnesses_remove(&witnesses->list[i]);
}
