#include "store/message.h"

#include <endian.h>

#include "store/table.h"

/* Little-endian. The URL and its referrer follow. */
struct head {
    uint32_t depth, referrer_depth;
    uint16_t url_len, referrer_len;
    uint8_t kind, step, role, embeds, hops, flags, referrer_embeds, referrer_reach, indexes, spare[3];
};

_Static_assert(sizeof(struct head) == 24 && URL_MAX <= UINT16_MAX, "the head is sent");

/* In a form that is the same on any machine. */
static void encode(const struct parcel *parcel, struct buf *out)
{
    const struct way *way = &parcel->way;
    struct head head = {
        .depth = htole32(way->depth),
        .referrer_depth = htole32(parcel->referrer.depth),
        .url_len = htole16((uint16_t)parcel->url.len),
        .referrer_len = htole16((uint16_t)parcel->referrer.url.len),
        .kind = (uint8_t)parcel->kind,
        .step = way->step,
        .role = way->role,
        .embeds = way->embeds,
        .hops = way->hops,
        .flags = way->flags,
        .indexes = way->indexes,
        .referrer_embeds = parcel->referrer.embeds,
        .referrer_reach = parcel->referrer.reach,
    };
    buf_add(out, VALUE_OF(head));
    buf_add(out, parcel->url);
    buf_add(out, parcel->referrer.url);
}

bool parcel_decode(struct str *rest, struct parcel *parcel)
{
    struct head head;
    if (rest->len < sizeof head)
        return false;
    memcpy(&head, rest->ptr, sizeof head);
    struct str texts = str_skip(*rest, sizeof head);
    size_t url_len = le16toh(head.url_len), referrer_len = le16toh(head.referrer_len);
    if (texts.len < url_len + referrer_len || head.kind >= PARCEL_KINDS || head.step >= WAY_ROBOTS ||
        head.role >= ROLE_ROBOTS || head.referrer_reach > REACH_ALL)
        return false;
    *parcel = (struct parcel){
        .kind = head.kind,
        .url = str_head(texts, url_len),
        .way = {0, le32toh(head.depth), head.step, head.role, head.embeds, head.hops, head.flags,
                .indexes = head.indexes},
        .referrer = {str_head(str_skip(texts, url_len), referrer_len), le32toh(head.referrer_depth),
                     head.referrer_embeds, head.referrer_reach},
    };
    *rest = str_skip(texts, url_len + referrer_len);
    return true;
}

void parcel_post(struct txn *txn, uint32_t node, const struct parcel *parcel)
{
    txn->scratch.len = 0;
    encode(parcel, &txn->scratch);
    TABLE_PUT(txn, TABLE_OUTBOX, key_of_id(++txn->tally.share.last_parcel), VALUE_OF(node),
              buf_str(&txn->scratch));
    txn->tally.finished = false;
}

bool parcel_next(struct txn *txn, uint64_t *id, uint32_t *node, struct str *encoded)
{
    struct str value;
    if (!table_next_id(txn, TABLE_OUTBOX, id, &value))
        return false;
    *encoded = table_row(txn, value, node, sizeof *node);
    return true;
}

void parcel_remove_through(struct txn *txn, uint64_t last)
{
    while (table_delete(txn, TABLE_OUTBOX, key_of_id(last)))
        last--;
}

uint64_t parcel_count(struct txn *txn)
{
    return table_count(txn, TABLE_OUTBOX);
}
