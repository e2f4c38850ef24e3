#include "store/queue.h"

#include "store/table.h"

enum { NEWS_KEPT = 256 };

static struct key entry_key(uint32_t host, uint64_t ticket)
{
    struct key key = {0};
    key_add(&key, host, 4);
    key_add(&key, ticket, 8);
    return key;
}

bool queue_next(struct txn *txn, uint32_t host, uint64_t *ticket, uint64_t *url)
{
    struct key key = entry_key(host, *ticket + 1);
    struct str value;
    if (!table_seek(txn, TABLE_QUEUE, &key, &value) || key_number(&key, 0, 4) != host)
        return false;
    *ticket = key_number(&key, 4, 8);
    table_row(txn, value, url, sizeof *url);
    return true;
}

uint64_t queue_length(struct txn *txn)
{
    return table_count(txn, TABLE_QUEUE);
}

uint64_t queue_add(struct txn *txn, uint32_t host, uint64_t url)
{
    uint64_t ticket = ++txn->tally.last_ticket;
    TABLE_PUT(txn, TABLE_QUEUE, entry_key(host, ticket), VALUE_OF(url));
    if (!str_ends(buf_str(&txn->news), VALUE_OF(host)))
        buf_add(&txn->news, VALUE_OF(host));
    txn->tally.finished = false;
    return ticket;
}

void queue_remove(struct txn *txn, uint32_t host, uint64_t ticket)
{
    table_delete(txn, TABLE_QUEUE, entry_key(host, ticket));
}

void queue_publish_news(struct txn *txn)
{
    if (!txn->news.len)
        return;
    TABLE_PUT(txn, TABLE_NEWS, key_of_id(++txn->tally.last_news), buf_str(&txn->news));
    /* In bursts, so that most commits leave the old end of the table clean. */
    if (txn->tally.last_news % NEWS_KEPT == 0)
        for (uint64_t old = txn->tally.last_news - NEWS_KEPT; table_delete(txn, TABLE_NEWS, key_of_id(old));)
            old--;
}

bool queue_read_news(struct txn *txn, uint64_t *seen, void (*each)(void *context, uint32_t host),
                     void *context)
{
    struct str hosts;
    if (!table_get(txn, TABLE_NEWS, key_of_id(++*seen), &hosts))
        return false;
    while (hosts.len) {
        uint32_t host;
        hosts = table_row(txn, hosts, &host, sizeof host);
        each(context, host);
    }
    return true;
}
