#include "store/pages.h"

#include <stdlib.h>
#include <zstd.h>

#include "store/table.h"

_Static_assert(sizeof(struct page_row) == 104, "the row is stored");

enum { ZSTD_LEVEL = 1 };

struct packer {
    ZSTD_CCtx *packing;
    ZSTD_DCtx *unpacking;
    struct buf piece;
};

static void read_page(struct txn *txn, struct str value, struct page *page)
{
    struct str rest = table_row(txn, value, &page->row, sizeof page->row);
    page->url = str_head(rest, page->row.url_len);
    rest = str_skip(rest, page->row.url_len);
    page->request = str_head(rest, page->row.request_len);
    page->head = str_skip(rest, page->row.request_len);
}

bool pages_get(struct txn *txn, uint64_t id, struct page *page)
{
    struct str value;
    if (!table_get(txn, TABLE_PAGES, key_of_id(id), &value))
        return false;
    page->id = id;
    read_page(txn, value, page);
    return true;
}

void pages_need(struct txn *txn, uint64_t id, struct page *page)
{
    if (!pages_get(txn, id, page))
        table_damaged(txn, "a page is missing");
}

bool pages_next(struct txn *txn, struct page *page)
{
    struct str value;
    if (!table_next_id(txn, TABLE_PAGES, &page->id, &value))
        return false;
    read_page(txn, value, page);
    return true;
}

void pages_put(struct txn *txn, struct page *page)
{
    page->row.url_len = (uint32_t)page->url.len;
    page->row.request_len = (uint32_t)page->request.len;
    TABLE_PUT(txn, TABLE_PAGES, key_of_id(page->id), VALUE_OF(page->row), page->url, page->request,
              page->head);
}

struct packer *pages_packer_new(void)
{
    return mem_zalloc(sizeof(struct packer));
}

void pages_packer_free(struct packer *packer)
{
    ZSTD_freeCCtx(packer->packing);
    ZSTD_freeDCtx(packer->unpacking);
    buf_free(&packer->piece);
    free(packer);
}

void pages_pack(struct packer *packer, struct str piece, struct buf *out)
{
    if (!packer->packing)
        packer->packing = mem_check(ZSTD_createCCtx());
    size_t room = ZSTD_compressBound(piece.len);
    size_t len =
        ZSTD_compressCCtx(packer->packing, buf_reserve(out, room), room, piece.ptr, piece.len, ZSTD_LEVEL);
    if (ZSTD_isError(len))
        mem_check(NULL); /* with that much room, nothing else can fail */
    out->len += len;
}

static struct key piece_key(uint64_t id, uint32_t piece)
{
    struct key key = key_of_id(id);
    key_add(&key, piece, 4);
    return key;
}

void pages_put_piece(struct txn *txn, uint64_t id, uint32_t piece, struct str packed)
{
    TABLE_PUT(txn, TABLE_BODIES, piece_key(id, piece), packed);
}

void pages_remove_pieces(struct txn *txn, uint64_t id)
{
    for (uint32_t piece = 0; table_delete(txn, TABLE_BODIES, piece_key(id, piece));)
        piece++;
}

static bool unpack(struct packer *packer, struct str *piece, size_t expected)
{
    if (!packer->unpacking)
        packer->unpacking = mem_check(ZSTD_createDCtx());
    char *room = buf_reserve(&packer->piece, expected);
    size_t len = ZSTD_decompressDCtx(packer->unpacking, room, expected, piece->ptr, piece->len);
    *piece = (struct str){room, len};
    return !ZSTD_isError(len);
}

bool pages_read_body(struct txn *txn, struct packer *packer, const struct page *owner, struct sink out)
{
    uint64_t left = owner->row.size;
    for (uint32_t number = 0; left; number++) {
        size_t expected = MIN(left, PAGES_PIECE);
        struct str piece;
        if (!table_get(txn, TABLE_BODIES, piece_key(owner->id, number), &piece) ||
            (owner->row.packing == PAGE_ZSTD && !unpack(packer, &piece, expected)) || piece.len != expected)
            return false;
        left -= expected;
        if (!sink_write(out, piece))
            break;
    }
    return true;
}
