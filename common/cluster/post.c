#include "cluster/post.h"

#include <stdlib.h>

#include "base/hook.h"
#include "base/log.h"
#include "frontier/rescan.h"

enum {
    FULL_MESSAGE = 256 * KIB, /* before compression. NATS takes 1 MB unless it is told otherwise */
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

/* Sorts the oldest parcels into a bag for each node, until one is full. Returns the id of the last, or 0. */
static uint64_t fill_bags(struct txn *txn, struct buf *bags, bool *is_behind)
{
    const struct tally_share *share = &txn->tally.share;
    uint64_t last = 0;
    uint32_t to;
    struct str parcel;
    for (size_t total = 0; !*is_behind && parcel_next(txn, &last, &to, &parcel);) {
        for (uint32_t node = to ? to : 1; node <= (to ? MIN(to, share->nodes) : share->nodes); node++) {
            if (to == PARCEL_TO_ALL && node == share->node)
                continue;
            buf_add(&bags[node - 1], parcel);
            total += parcel.len;
            *is_behind |= bags[node - 1].len >= FULL_MESSAGE || total >= FULL_COMMIT;
        }
    }
    return last;
}

static bool send_bag(struct post *post, struct jet *jet, uint32_t node, struct str bag)
{
    size_t room = ZSTD_compressBound(bag.len);
    size_t len = ZSTD_compressCCtx(post->packer, buf_reserve(&post->packed, room), room, bag.ptr, bag.len, 1);
    if (ZSTD_isError(len))
        log_fatal("cannot compress links: %s", ZSTD_getErrorName(len));
    return jet_publish(jet, post_topic(node), (struct str){post->packed.ptr, len}, &post->published);
}

/* `*last` becomes the id of the last parcel sent, or 0. */
static bool send_batch(struct post *post, struct jet *jet, uint64_t *last, bool *is_behind)
{
    struct txn txn;
    store_read(post->store, &txn);
    uint32_t nodes = txn.tally.share.nodes;
    struct buf *bags = mem_zalloc(nodes * sizeof *bags);
    *last = fill_bags(&txn, bags, is_behind);
    store_end(&txn);

    bool sent = true;
    for (uint32_t i = 0; i < nodes; i++) {
        sent = sent && (!bags[i].len || send_bag(post, jet, i + 1, buf_str(&bags[i])));
        buf_free(&bags[i]);
    }
    free(bags);
    return sent;
}

static bool is_whole(struct str parcels)
{
    for (struct parcel parcel; parcels.len;)
        if (!parcel_decode(&parcels, &parcel))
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
static bool receive_batch(struct post *post, struct jet *jet, int64_t patience, uint64_t *last)
{
    struct str message;
    uint64_t sequence;
    for (; jet->inbox && post->arrived.len < FULL_COMMIT; patience = 0) {
        if (!jet_receive(jet, patience, &message, &sequence))
            return false;
        if (!sequence)
            break;
        unpack(post, message, sequence);
        *last = MAX(*last, sequence);
    }
    return true;
}

static void commit(struct post *post, uint64_t last_sent, uint64_t last_received)
{
    struct txn txn;
    struct parcel parcel;
    HOOK_CRASH("before-post-commit");
    store_write(post->store, &txn);
    parcel_remove_through(&txn, last_sent);
    for (struct str rest = buf_str(&post->arrived); parcel_decode(&rest, &parcel);)
        if (!share_receive(&txn, post->rules, &parcel))
            log_event("another node sent %.*s, which is no URL", STR_ARG(str_head(parcel.url, KIB)));
    txn.tally.share.received = MAX(txn.tally.share.received, last_received);
    review_run(&txn, post->rules);
    store_end(&txn);
    HOOK_CRASH("after-post-commit");
}

bool post_exchange(struct post *post, struct jet *jet, int64_t patience, bool *is_behind)
{
    uint64_t last_sent, last_received = 0;
    post->arrived.len = 0;
    *is_behind = false;
    if (!send_batch(post, jet, &last_sent, is_behind) ||
        !receive_batch(post, jet, last_sent ? 0 : patience, &last_received))
        return false;
    *is_behind |= post->arrived.len >= FULL_COMMIT;
    if (last_sent || last_received)
        commit(post, last_sent, last_received);
    return !last_received || jet_acknowledge(jet);
}
