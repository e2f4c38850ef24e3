#include "store/message.h"

#include <endian.h>

#include "store/table.h"

/* Little-endian. The URL and its referrer follow. */
struct head {
    uint32_t depth, referrer_depth;
    uint16_t url_len, referrer_len;
    uint8_t kind, step, role, embeds, hops, flags, referrer_embeds, referrer_follow, indexes, referrer_policy,
        spare[2];
};

_Static_assert(sizeof(struct head) == 24 && URL_MAX <= UINT16_MAX, "the head is sent");

/* In a form that is the same on any machine. */
static void encode(const struct message *message, struct buf *out)
{
    const struct route *route = &message->route;
    struct head head = {
        .depth = htole32(route->depth),
        .referrer_depth = htole32(message->referrer.depth),
        .url_len = htole16((uint16_t)message->url.len),
        .referrer_len = htole16((uint16_t)message->referrer.url.len),
        .kind = (uint8_t)message->kind,
        .step = route->step,
        .role = route->role,
        .embeds = route->embeds,
        .hops = route->hops,
        .flags = route->flags,
        .indexes = route->indexes,
        .referrer_policy = route->referrer_policy,
        .referrer_embeds = message->referrer.embeds,
        .referrer_follow = message->referrer.follow,
    };
    buf_add(out, VALUE_OF(head));
    buf_add(out, message->url);
    buf_add(out, message->referrer.url);
}

bool message_decode(struct str *rest, struct message *message)
{
    struct head head;
    if (rest->len < sizeof head)
        return false;
    memcpy(&head, rest->ptr, sizeof head);
    struct str texts = str_skip(*rest, sizeof head);
    size_t url_len = le16toh(head.url_len), referrer_len = le16toh(head.referrer_len);
    if (texts.len < url_len + referrer_len || head.kind >= MESSAGE_KINDS || head.step >= ROUTE_ROBOTS ||
        head.role >= ROLE_ROBOTS || head.referrer_follow > FOLLOW_ALL)
        return false;
    *message = (struct message){
        .kind = head.kind,
        .url = str_head(texts, url_len),
        .route = {0, le32toh(head.depth), head.step, head.role, head.embeds, head.hops, head.flags,
                  .indexes = head.indexes, .referrer_policy = head.referrer_policy},
        .referrer = {str_head(str_skip(texts, url_len), referrer_len), le32toh(head.referrer_depth),
                     head.referrer_embeds, head.referrer_follow},
    };
    *rest = str_skip(texts, url_len + referrer_len);
    return true;
}

void message_post(struct txn *txn, uint32_t node, const struct message *message)
{
    txn->scratch.len = 0;
    encode(message, &txn->scratch);
    TABLE_PUT(txn, TABLE_OUTBOX, key_of_id(++txn->totals.partition.last_message), VALUE_OF(node),
              buf_str(&txn->scratch));
    txn->totals.finished = false;
}

bool message_next(struct txn *txn, uint64_t *id, uint32_t *node, struct str *encoded)
{
    struct value value;
    if (!table_next_id(txn, TABLE_OUTBOX, id, &value))
        return false;
    TABLE_ROW(value, node);
    *encoded = value.text;
    return true;
}

void message_remove_through(struct txn *txn, uint64_t last)
{
    while (table_delete(txn, TABLE_OUTBOX, key_of_id(last)))
        last--;
}

uint64_t message_count(struct txn *txn)
{
    return table_count(txn, TABLE_OUTBOX);
}
