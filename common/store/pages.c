#include "store/pages.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "base/log.h"
#include "store/table.h"

_Static_assert(sizeof(struct page_row) == 104, "the row is stored");

/* Packing is the largest cost of a page. ISA-L's deflate takes a third less time over it than zstd at level
 * 1, for a tenth more bytes. libdeflate is the faster at unpacking. */
struct deflater {
    struct isal_zstream stream;
    uint8_t memory[ISAL_DEF_LVL1_DEFAULT];
};

struct packer {
    struct deflater *deflater;
    struct libdeflate_decompressor *inflater;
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
    free(packer->deflater);
    libdeflate_free_decompressor(packer->inflater);
    buf_free(&packer->piece);
    free(packer);
}

void pages_pack(struct packer *packer, struct str piece, struct buf *out)
{
    if (!packer->deflater)
        packer->deflater = mem_zalloc(sizeof *packer->deflater);
    struct isal_zstream *stream = &packer->deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = packer->deflater->memory;
    stream->level_buf_size = sizeof packer->deflater->memory;
    stream->next_in = (uint8_t *)piece.ptr;
    stream->avail_in = (uint32_t)piece.len;
    stream->end_of_stream = true;
    stream->avail_out =
        (uint32_t)piece.len + KIB; /* what will not shrink is stored, at 5 bytes for each 64 KiB */
    stream->next_out = (uint8_t *)buf_reserve(out, stream->avail_out);
    if (isal_deflate_stateless(stream) != COMP_OK)
        log_panic("a piece of %zu bytes did not fit its packed form", piece.len);
    out->len += stream->total_out;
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
    if (!packer->inflater)
        packer->inflater = mem_check(libdeflate_alloc_decompressor());
    struct str packed = *piece;
    char *room = buf_reserve(&packer->piece, expected);
    *piece = (struct str){room, expected};
    return libdeflate_deflate_decompress(packer->inflater, packed.ptr, packed.len, room, expected, NULL) ==
           LIBDEFLATE_SUCCESS;
}

bool pages_read_body(struct txn *txn, struct packer *packer, const struct page *owner, struct sink out)
{
    uint64_t left = owner->row.size;
    for (uint32_t number = 0; left; number++) {
        size_t expected = MIN(left, PAGES_PIECE);
        struct str piece;
        if (!table_get(txn, TABLE_BODIES, piece_key(owner->id, number), &piece) ||
            (owner->row.packing == PAGE_DEFLATE && !unpack(packer, &piece, expected)) ||
            piece.len != expected)
            return false;
        left -= expected;
        if (!sink_write(out, piece))
            break;
    }
    return true;
}
