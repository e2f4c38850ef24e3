#include "store/pages.h"

#include "store/table.h"

_Static_assert(sizeof(struct page_row) == 104, "the row is stored");

/* LMDB gives a large value whole pages of its own, after a header, and packs small ones together. So the end
 * of a piece, if it would leave most of such a page empty, is kept apart as its tail. */
enum { LMDB_PAGE = 4096, LMDB_HEADER = 16, LONGEST_TAIL = 1900 };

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

static struct key piece_key(uint64_t id, uint32_t piece)
{
    struct key key = key_of_id(id);
    key_add(&key, piece, 4);
    return key;
}

static struct key tail_key(uint64_t id, uint32_t piece)
{
    struct key key = piece_key(id, piece);
    key_add(&key, 1, 1);
    return key;
}

void pages_put_piece(struct txn *txn, uint64_t id, uint32_t piece, struct str packed)
{
    size_t tail = packed.len > LMDB_PAGE ? (packed.len + LMDB_HEADER) % LMDB_PAGE : 0;
    tail = tail <= LONGEST_TAIL ? tail : 0;
    TABLE_PUT(txn, TABLE_BODIES, piece_key(id, piece), str_head(packed, packed.len - tail));
    if (tail)
        TABLE_PUT(txn, TABLE_BODIES, tail_key(id, piece), str_skip(packed, packed.len - tail));
    else /* a writer that died may have packed the same piece otherwise */
        table_delete(txn, TABLE_BODIES, tail_key(id, piece));
}

void pages_remove_pieces(struct txn *txn, uint64_t id)
{
    for (uint32_t piece = 0; table_delete(txn, TABLE_BODIES, piece_key(id, piece)); piece++)
        table_delete(txn, TABLE_BODIES, tail_key(id, piece));
}

bool pages_read_body(struct txn *txn, struct packer *packer, const struct page *owner, struct sink out)
{
    uint64_t left = owner->row.size;
    for (uint32_t number = 0; left; number++) {
        size_t size = MIN(left, PAGES_PIECE);
        struct str piece, tail = {0};
        if (!table_get(txn, TABLE_BODIES, piece_key(owner->id, number), &piece))
            return false;
        table_get(txn, TABLE_BODIES, tail_key(owner->id, number), &tail);
        if (owner->row.packing == PAGE_DEFLATE) {
            if (!packer_unpack(packer, piece, tail, size, &piece))
                return false;
            tail.len = 0;
        }
        if (piece.len + tail.len != size)
            return false;
        left -= size;
        if (!sink_write(out, piece) || (tail.len && !sink_write(out, tail)))
            break;
    }
    return true;
}
