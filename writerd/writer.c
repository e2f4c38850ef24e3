#include "writerd/writer.h"

#include <stdlib.h>

#include "frontier/rescan.h"
#include "web/http/coding.h"
#include "writerd/unchanged.h"

/* How much may wait for one commit. LMDB holds another copy of it meanwhile. */
enum { PENDING_BYTES = 4 * MIB };

struct piece {
    size_t draft;
    uint32_t number;
    size_t offset, len; /* in `packed` */
};

struct writer {
    struct daemon *daemon;
    struct packer *packer;
    struct unchanged unchanged;
    struct page drafts[CONSUMER_BATCH];
    struct buf packed;
    struct piece *pieces; /* in the order of their drafts */
    size_t piece_count, piece_capacity, pieces_put;
};

static bool has_response(const struct record *record)
{
    return record->report.kind == REPORT_PAGE || record->report.kind == REPORT_HOP;
}

static struct hash128 digest_of(const struct record *record)
{
    if (record->body.len <= PENDING_BYTES)
        return hash_128(record->body, 0);
    struct hash_stream *stream = hash_begin();
    for (struct str rest = record->body; rest.len; rest = str_skip(rest, PENDING_BYTES)) {
        hash_add(stream, str_head(rest, PENDING_BYTES));
        record_page_out(record);
    }
    return hash_end(stream);
}

static void put_piece(struct writer *writer, struct txn *txn, const struct piece *piece)
{
    pages_put_piece(txn, writer->drafts[piece->draft].row.body_of, piece->number,
                    (struct str){writer->packed.ptr + piece->offset, piece->len});
    counters_add(writer->daemon->ring, COUNTER_stored_bytes, piece->len);
}

/* A large body goes in over several commits, ahead of its row. Its pieces are those from `first` on. */
static void commit_pieces(struct writer *writer, const struct record *record, size_t first)
{
    struct txn txn;
    workers_step(writer->daemon->ring, STEP_COMMIT);
    store_write(writer->daemon->crawl.store, &txn);
    if (settle_begin_body(&txn, &record->report))
        for (size_t i = first; i < writer->piece_count; i++)
            put_piece(writer, &txn, &writer->pieces[i]);
    store_end(&txn);
    writer->packed.len = writer->pieces[first].offset;
    writer->piece_count = first;
    record_page_out(record);
    workers_step(writer->daemon->ring, STEP_COMPRESS);
}

static void compress(struct writer *writer, size_t index, const struct record *record)
{
    const struct page_row *row = &writer->drafts[index].row;
    size_t first = writer->piece_count;
    uint32_t number = 0;
    for (struct str rest = record->body; rest.len; rest = str_skip(rest, PAGES_PIECE)) {
        if ((writer->piece_count - first) * PAGES_PIECE >= PENDING_BYTES * 4 ||
            (writer->piece_count > first && writer->packed.len >= PENDING_BYTES))
            commit_pieces(writer, record, first);
        size_t offset = writer->packed.len;
        if (row->packing == PAGE_DEFLATE)
            packer_pack(writer->packer, str_head(rest, PAGES_PIECE), &writer->packed);
        else
            buf_add(&writer->packed, str_head(rest, PAGES_PIECE));
        writer->pieces =
            mem_grow(writer->pieces, writer->piece_count, &writer->piece_capacity, sizeof *writer->pieces);
        writer->pieces[writer->piece_count++] =
            (struct piece){index, number++, offset, writer->packed.len - offset};
    }
}

static bool prepare(void *context, size_t index, const struct record *record)
{
    struct writer *writer = context;
    if (!has_response(record))
        return false;
    workers_step(writer->daemon->ring, STEP_COMPRESS);
    struct page *page = &writer->drafts[index];
    *page =
        (struct page){record->report.id, record->page, record->url, record->request, .head = record->head};
    page->row.digest = digest_of(record);
    struct sameness same =
        unchanged_body(&writer->unchanged, &writer->daemon->crawl, record, page->row.digest);
    bool is_coded = coding_is_coded(record->head, record->body);
    page->row.body_of = same.owner ? same.owner : page->id;
    page->row.packing = (uint8_t)(same.owner ? same.packing : is_coded ? PAGE_PLAIN : PAGE_DEFLATE);
    page->row.confirms_damage = same.is_damaged && page->row.status == 304;
    if (same.is_damaged)
        log_event("the stored body of %.*s is damaged, and is %s", STR_ARG(str_head(record->url, KIB)),
                  page->row.confirms_damage ? "fetched again" : "replaced");
    if (!same.owner || same.is_damaged)
        compress(writer, index, record);
    return writer->packed.len >= PENDING_BYTES;
}

static void commit(void *context, struct txn *txn, size_t index, const struct record *record)
{
    struct writer *writer = context;
    workers_step(writer->daemon->ring, STEP_STORE);
    if (record->report.kind == REPORT_SEED_RESOLVED) {
        settle_seed_resolved(txn, &record->report);
        return;
    }
    if (!has_response(record)) {
        struct note note = {record->report.id, record->note, record->detail};
        settle_noted(txn, &writer->daemon->crawl.rules, &record->report, &note);
        return;
    }
    while (writer->pieces_put < writer->piece_count && writer->pieces[writer->pieces_put].draft == index)
        put_piece(writer, txn, &writer->pieces[writer->pieces_put++]);
    settle_written(txn, &record->report, &writer->drafts[index]);
    if (record->report.kind == REPORT_PAGE)
        rescan_cut_in_flight(txn, writer->daemon->crawl.rules.scope, record->report.url,
                             record->report.max_size);
}

static void committed(void *context)
{
    struct writer *writer = context;
    writer->packed.len = writer->piece_count = writer->pieces_put = 0;
}

struct consumer writer_new(struct daemon *daemon)
{
    struct writer *writer = mem_zalloc(sizeof *writer);
    writer->daemon = daemon;
    writer->packer = packer_new();
    return (struct consumer){~(1U << REPORT_REPARSE), prepare, commit, committed, writer};
}

void writer_free(struct consumer *consumer)
{
    struct writer *writer = consumer->context;
    packer_free(writer->packer);
    unchanged_free(&writer->unchanged);
    buf_free(&writer->packed);
    free(writer->pieces);
    free(writer);
}
