#include "store/pages.h"

#include "store/table.h"

/* LMDB gives a large value whole pages of its own, after a header, and packs small ones together. So the end
 * of a piece, if it would leave most of such a page empty, is kept apart as its tail. */
enum { LMDB_PAGE = 4096, LMDB_HEADER = 16, LONGEST_TAIL = 1900 };

static void read_page(uint64_t id, struct value value, struct page *page)
{
    *page = (struct page){.id = id};
    TABLE_ROW(value, &page->row);
    page->is_damaged =
        value.is_damaged || (uint64_t)page->row.url_len + page->row.request_len > value.text.len;
    page->url = str_head(value.text, page->row.url_len);
    struct str rest = str_skip(value.text, page->row.url_len);
    page->request = str_head(rest, page->row.request_len);
    page->head = str_skip(rest, page->row.request_len);
}

bool pages_get(struct txn *txn, uint64_t id, struct page *page)
{
    struct value value;
    if (!table_try_get(txn, TABLE_PAGES, key_of_id(id), &value))
        return false;
    read_page(id, value, page);
    return !page->is_damaged;
}

void pages_need(struct txn *txn, uint64_t id, struct page *page)
{
    if (!pages_get(txn, id, page))
        table_damaged(txn, "a page is missing, or does not match its checksum");
}

bool pages_next(struct txn *txn, struct page *page)
{
    uint64_t id = page->id;
    struct value value;
    if (!table_try_next_id(txn, TABLE_PAGES, &id, &value))
        return false;
    read_page(id, value, page);
    return true;
}

uint64_t pages_count(struct txn *txn)
{
    return table_count(txn, TABLE_PAGES);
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
    table_delete_all(txn, TABLE_BODIES, key_of_id(id));
}

/* A plain piece may come in two parts. They last until the packer's next call. */
static bool read_piece(struct txn *txn, struct packer *packer, const struct page *owner, uint32_t number,
                       struct str parts[2])
{
    size_t size = MIN(owner->row.size - (uint64_t)number * PAGES_PIECE, PAGES_PIECE);
    struct str piece = table_text(txn, TABLE_BODIES, piece_key(owner->id, number));
    struct str tail = table_text(txn, TABLE_BODIES, tail_key(owner->id, number));
    table_read_ahead(piece);
    if (owner->row.packing == PAGE_DEFLATE) {
        parts[1] = (struct str){0};
        return piece.len && packer_unpack(packer, piece, tail, size, &parts[0]);
    }
    parts[0] = piece;
    parts[1] = tail;
    return piece.len + tail.len == size;
}

static uint32_t count_pieces(const struct page *owner)
{
    return (uint32_t)((owner->row.size + PAGES_PIECE - 1) / PAGES_PIECE);
}

/* Leaves the last piece in `parts`. */
static enum page_health examine(struct txn *txn, struct packer *packer, const struct page *owner,
                                struct str parts[2])
{
    struct hash_stream *stream = hash_begin();
    bool is_whole = true;
    for (uint32_t number = 0; is_whole && number < count_pieces(owner); number++) {
        is_whole = read_piece(txn, packer, owner, number, parts);
        for (int i = 0; is_whole && i < 2; i++)
            hash_add(stream, parts[i]);
    }
    bool matches = hash_equal(hash_end(stream), owner->row.digest);
    return !is_whole ? PAGE_UNREADABLE : matches ? PAGE_SOUND : PAGE_ALTERED;
}

enum page_health pages_check_body(struct txn *txn, struct packer *packer, const struct page *owner)
{
    return examine(txn, packer, owner, (struct str[2]){0});
}

bool pages_read_body(struct txn *txn, struct packer *packer, const struct page *owner, struct sink out)
{
    struct str parts[2];
    if (examine(txn, packer, owner, parts) != PAGE_SOUND)
        return false;
    /* Nearly every body has one piece, and that is unpacked already. */
    for (uint32_t number = 0, count = count_pieces(owner); number < count; number++) {
        if (count > 1 && !read_piece(txn, packer, owner, number, parts))
            return false;
        if (!sink_write(out, parts[0]) || (parts[1].len && !sink_write(out, parts[1])))
            break;
    }
    return true;
}
