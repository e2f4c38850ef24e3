/* Packing is the largest cost of a page. ISA-L's one-pass deflate takes little more than half the time of
 * zstd at level 1. It needs its Huffman codes in advance, so they are learnt from a sample of the latest
 * pages, and that comes within 3% of the size that two passes would give. libdeflate is the faster at
 * unpacking. */
#include "store/packer.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "base/log.h"

enum { SAMPLE = 16 * KIB, LONGEST_INTERVAL = 4 * MIB };

struct deflater {
    struct isal_zstream stream;
    struct isal_hufftables codes;
    struct isal_huff_histogram counts;
    uint64_t bytes, next_sample_at;
};

struct packer {
    struct deflater *deflater;
    struct libdeflate_decompressor *inflater;
    struct buf joined, piece;
};

struct packer *packer_new(void)
{
    return mem_zalloc(sizeof(struct packer));
}

void packer_free(struct packer *packer)
{
    free(packer->deflater);
    libdeflate_free_decompressor(packer->inflater);
    buf_free(&packer->joined);
    buf_free(&packer->piece);
    free(packer);
}

static void fade(uint64_t *counts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        counts[i] -= counts[i] / 8;
}

/* Often at first, and then seldom. Every byte has a code, whether or not it has been seen. */
static void learn(struct deflater *deflater, struct str piece)
{
    struct str sample = str_head(str_skip(piece, piece.len > SAMPLE ? (piece.len - SAMPLE) / 2 : 0), SAMPLE);
    fade(deflater->counts.lit_len_histogram, COUNT_OF(deflater->counts.lit_len_histogram));
    fade(deflater->counts.dist_histogram, COUNT_OF(deflater->counts.dist_histogram));
    isal_update_histogram((uint8_t *)sample.ptr, (int)sample.len, &deflater->counts);
    if (isal_create_hufftables(&deflater->codes, &deflater->counts) != 0)
        log_panic("ISA-L made no Huffman codes");
    deflater->next_sample_at = deflater->bytes + MIN(deflater->bytes / 2, LONGEST_INTERVAL);
}

void packer_pack(struct packer *packer, struct str piece, struct buf *out)
{
    if (!packer->deflater)
        packer->deflater = mem_zalloc(sizeof *packer->deflater);
    struct deflater *deflater = packer->deflater;
    deflater->bytes += piece.len;
    if (deflater->bytes >= deflater->next_sample_at)
        learn(deflater, piece);

    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->hufftables = &deflater->codes;
    stream->next_in = (uint8_t *)piece.ptr;
    stream->avail_in = (uint32_t)piece.len;
    stream->end_of_stream = true;
    stream->avail_out = (uint32_t)piece.len + KIB; /* what will not shrink is stored, at 5 bytes in 64 KiB */
    stream->next_out = (uint8_t *)buf_reserve(out, stream->avail_out);
    if (isal_deflate_stateless(stream) != COMP_OK)
        log_panic("a piece of %zu bytes did not fit its packed form", piece.len);
    out->len += stream->total_out;
}

bool packer_unpack(struct packer *packer, struct str packed, struct str rest, size_t size, struct str *piece)
{
    if (!packer->inflater)
        packer->inflater = mem_check(libdeflate_alloc_decompressor());
    if (rest.len) {
        packer->joined.len = 0;
        buf_add(&packer->joined, packed);
        buf_add(&packer->joined, rest);
        packed = buf_str(&packer->joined);
    }
    char *room = buf_reserve(&packer->piece, size);
    *piece = (struct str){room, size};
    return libdeflate_deflate_decompress(packer->inflater, packed.ptr, packed.len, room, size, NULL) ==
           LIBDEFLATE_SUCCESS;
}
