#include "archive/body.h"

#include "store/table.h"

void body_load(struct body *body, struct txn *txn, uint64_t page)
{
    if (!body->packer)
        body->packer = packer_new();
    arena_reset(&body->arena);
    spill_reset(&body->raw_spill);

    struct page owner;
    pages_need(txn, page, &body->page);
    pages_need(txn, body->page.row.body_of, &owner);
    if (!pages_read_body(txn, body->packer, &owner, spill_sink(&body->raw_spill)))
        table_damaged(txn, "a page's body cannot be read");
    body->raw = spill_view(&body->raw_spill);
    body->coding_head = arena_copy(&body->arena, owner.head);
    body->page.url = arena_copy(&body->arena, body->page.url);
    body->page.request = arena_copy(&body->arena, body->page.request);
    body->page.head = arena_copy(&body->arena, body->page.head);
}

struct str body_decode(struct body *body, struct str head, struct str raw, uint64_t limit, bool *partial)
{
    spill_reset(&body->decoded_spill);
    *partial = false;
    if (!coding_is_coded(head, raw))
        return raw;
    if (!body->coding)
        body->coding = coding_new();
    *partial =
        coding_decode(body->coding, head, raw, limit, spill_sink(&body->decoded_spill)) != CODING_WHOLE;
    return spill_view(&body->decoded_spill);
}

struct str body_decoded(struct body *body, uint64_t limit)
{
    bool partial;
    return body_decode(body, body->coding_head, body->raw, limit, &partial);
}

void body_free(struct body *body)
{
    arena_free(&body->arena);
    spill_free(&body->raw_spill);
    spill_free(&body->decoded_spill);
    if (body->packer)
        packer_free(body->packer);
    if (body->coding)
        coding_free(body->coding);
    *body = (struct body){0};
}
