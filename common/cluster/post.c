#include "cluster/post.h"

#include <endian.h>
#include <stdlib.h>

#include "base/hook.h"
#include "base/log.h"
#include "cluster/log_mark.h"
#include "cluster/member.h"
#include "frontier/inbox.h"
#include "frontier/rescan.h"

enum {
    FULL_MESSAGE = 256 * KIB, /* before compression */
    LARGEST_MESSAGE = 2 * FULL_MESSAGE,
    FULL_COMMIT = 1 * MIB,
};

void post_init(struct post *post, struct store *store, const struct frontier_rules *rules)
{
    *post = (struct post){.store = store, .rules = rules};
    post->packer = mem_check(ZSTD_createCCtx());
    post->unpacker = mem_check(ZSTD_createDCtx());
}

void post_free(struct post *post)
{
    ZSTD_freeCCtx(post->packer);
    ZSTD_freeDCtx(post->unpacker);
    buf_free(&post->packed);
    buf_free(&post->arrived);
}

/* Sorts the oldest messages into a bag for each node, until one is full. Returns the id of the last, or 0. */
static uint64_t fill_bags(struct txn *txn, struct buf *bags, bool *is_behind)
{
    const struct totals_partition *share = &txn->totals.partition;
    uint64_t last = 0;
    uint32_t to;
    struct str message;
    for (size_t total = 0; !*is_behind && message_next(txn, &last, &to, &message);) {
        for (uint32_t node = to ? to : 1; node <= (to ? MIN(to, share->nodes) : share->nodes); node++) {
            if (to == MESSAGE_TO_ALL && node == share->node)
                continue;
            buf_add(&bags[node - 1], message);
            total += message.len;
            *is_behind |= bags[node - 1].len >= FULL_MESSAGE || total >= FULL_COMMIT;
        }
    }
    return last;
}

/* The bag compressed, after a zstd frame that readers skip. Its random bytes make the message unlike any
 * other, even one with the same links, which log_mark.h relies on. */
static struct str pack(struct post *post, struct str bag)
{
    struct {
        uint32_t magic, size;
        uint64_t random;
    } salt = {htole32(ZSTD_MAGIC_SKIPPABLE_START), htole32(sizeof salt.random), member_random_id()};
    post->packed.len = 0;
    buf_add(&post->packed, (struct str){(const char *)&salt, sizeof salt});
    size_t room = ZSTD_compressBound(bag.len);
    size_t len = ZSTD_compressCCtx(post->packer, buf_reserve(&post->packed, room), room, bag.ptr, bag.len, 1);
    if (ZSTD_isError(len))
        log_fatal("cannot compress links: %s", ZSTD_getErrorName(len));
    post->packed.len += len;
    return buf_str(&post->packed);
}

/* As many whole messages as fit in `most` bytes, but at least one. */
static struct str first_messages(struct str bag, size_t most)
{
    struct str rest = bag;
    size_t len = 0;
    for (struct message message; message_decode(&rest, &message) && (!len || bag.len - rest.len <= most);)
        len = bag.len - rest.len;
    return str_head(bag, len);
}

static bool publish(struct post *post, struct nats *nats, uint32_t node, struct str packed)
{
    uint64_t sequence;
    if (!nats_publish(nats, post_topic(node), packed, &sequence))
        return false;
    if (sequence <= post->mark.sequence)
        return error_set(&nats->error, "the cluster's log has gone back");
    log_mark_advance(&post->mark, sequence, packed);
    return true;
}

/* Sends it in smaller parts if the server's max_payload calls for that. */
static bool send_bag(struct post *post, struct nats *nats, uint32_t node, struct str bag)
{
    size_t largest = nats_largest_message(nats);
    for (size_t most = bag.len; bag.len;) {
        struct str part = most < bag.len ? first_messages(bag, most) : bag;
        struct str packed = pack(post, part);
        if (packed.len > largest && part.len > most)
            return error_set(&nats->error,
                             "one link takes %zu bytes, and NATS only %zu; raise its max_payload", packed.len,
                             largest);
        if (packed.len > largest)
            most = part.len / 2;
        else if (publish(post, nats, node, packed))
            bag = str_skip(bag, part.len);
        else
            return false;
    }
    return true;
}

/* `*last` becomes the id of the last message sent, or 0. */
static bool send_batch(struct post *post, struct nats *nats, uint64_t *last, bool *is_behind)
{
    struct txn txn;
    store_read(post->store, &txn);
    uint32_t nodes = txn.totals.partition.nodes;
    post->mark = txn.totals.log_mark;
    struct buf *bags = mem_zalloc(nodes * sizeof *bags);
    *last = fill_bags(&txn, bags, is_behind);
    store_end(&txn);

    bool sent = true;
    for (uint32_t i = 0; i < nodes; i++) {
        sent = sent && (!bags[i].len || send_bag(post, nats, i + 1, buf_str(&bags[i])));
        buf_free(&bags[i]);
    }
    free(bags);
    return sent;
}

static bool is_whole(struct str messages)
{
    for (struct message message; messages.len;)
        if (!message_decode(&messages, &message))
            return false;
    return true;
}

static void unpack(struct post *post, struct str message, uint64_t sequence)
{
    char *room = buf_reserve(&post->arrived, LARGEST_MESSAGE);
    size_t len = ZSTD_decompressDCtx(post->unpacker, room, LARGEST_MESSAGE, message.ptr, message.len);
    if (!ZSTD_isError(len) && is_whole((struct str){room, len}))
        post->arrived.len += len;
    else
        log_warn("message %llu of the cluster's log is not from a node, and is passed over",
                 (unsigned long long)sequence);
}

/* `*last` becomes the place of the last message received, or 0. */
static bool receive_batch(struct post *post, struct nats *nats, int64_t patience, uint64_t *last)
{
    struct str message;
    uint64_t sequence;
    for (; nats->inbox && post->arrived.len < FULL_COMMIT; patience = 0) {
        if (!nats_receive(nats, patience, &message, &sequence))
            return false;
        if (!sequence)
            break;
        unpack(post, message, sequence);
        log_mark_advance(&post->mark, sequence, message);
        *last = MAX(*last, sequence);
    }
    return true;
}

static void commit(struct post *post, uint64_t last_sent, uint64_t last_received)
{
    struct txn txn;
    struct message message;
    HOOK_CRASH("before-post-commit");
    rules_write(post->rules, post->store, &txn);
    message_remove_through(&txn, last_sent);
    for (struct str rest = buf_str(&post->arrived); message_decode(&rest, &message);)
        if (!inbox_receive(&txn, post->rules, &message))
            log_event("another node sent %.*s, which is no URL", STR_ARG(str_head(message.url, KIB)));
    txn.totals.partition.received = MAX(txn.totals.partition.received, last_received);
    if (post->mark.sequence > txn.totals.log_mark.sequence)
        txn.totals.log_mark = post->mark;
    rescan_run(&txn, post->rules);
    store_end(&txn);
    HOOK_CRASH("after-post-commit");
}

bool post_exchange(struct post *post, struct nats *nats, int64_t patience, bool *is_behind)
{
    uint64_t last_sent, last_received = 0;
    post->arrived.len = 0;
    *is_behind = false;
    if (!send_batch(post, nats, &last_sent, is_behind) ||
        !receive_batch(post, nats, last_sent ? 0 : patience, &last_received))
        return false;
    *is_behind |= post->arrived.len >= FULL_COMMIT;
    if (last_sent || last_received)
        commit(post, last_sent, last_received);
    return !last_received || nats_acknowledge(nats);
}
