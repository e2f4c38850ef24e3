#include "web/http/coding_format.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "web/http/coding.h"

enum {
    ZSTD_WINDOW_BITS = 25, /* 32 MiB, where browsers stop at 8. Brotli's own most is 16 */
    ZSTD_KEPT_SIZE = 4 * MIB,
    GZIP_WRAPPER = 16,  /* added to zlib's window bits */
    IN_LAST_BLOCK = 64, /* in its data_type */
    AT_BLOCK_END = 128,
};

bool coding_is_gzip(struct str bytes)
{
    return str_starts(bytes, STR("\x1f\x8b"));
}

static bool may_start_zlib(struct str bytes)
{
    const unsigned char *header = (const unsigned char *)bytes.ptr;
    return bytes.len >= 2 && (header[0] & 0x8f) == Z_DEFLATED && (header[0] << 8 | header[1]) % 31 == 0;
}

static bool may_start_zstd(struct str bytes)
{
    bool is_skippable = str_starts(str_skip(bytes, 1), STR("\x2a\x4d\x18")) && (bytes.ptr[0] & 0xf0) == 0x50;
    return is_skippable || str_starts(bytes, STR("\x28\xb5\x2f\xfd"));
}

static bool may_start_anyhow(struct str bytes)
{
    return bytes.len > 0;
}

static void start_inflate(struct coding_decoder *decoder, int window_bits)
{
    if (decoder->zlib) {
        inflateReset2(decoder->zlib, window_bits);
        return;
    }
    decoder->zlib = mem_zalloc(sizeof *decoder->zlib);
    mem_check(inflateInit2(decoder->zlib, window_bits) == Z_OK ? decoder->zlib : NULL);
}

static void start_gzip(struct coding_decoder *decoder)
{
    start_inflate(decoder, MAX_WBITS + GZIP_WRAPPER);
}

static void start_zlib(struct coding_decoder *decoder)
{
    start_inflate(decoder, MAX_WBITS);
}

static void start_raw(struct coding_decoder *decoder)
{
    start_inflate(decoder, -MAX_WBITS);
}

static enum coding_step step_inflate(struct coding_decoder *decoder, struct str *in, struct buf *out)
{
    z_stream *stream = decoder->zlib;
    struct str piece = str_head(*in, UINT_MAX);
    stream->next_in = (const Bytef *)piece.ptr;
    stream->avail_in = (uInt)piece.len;
    stream->next_out = (Bytef *)out->ptr + out->len;
    stream->avail_out = (uInt)(out->capacity - out->len);
    int status;
    do {
        status = inflate(stream, Z_BLOCK);
        decoder->lacks_only_trailer |=
            (stream->data_type & IN_LAST_BLOCK) && (stream->data_type & AT_BLOCK_END);
    } while (status == Z_OK && (stream->data_type & AT_BLOCK_END));
    *in = str_skip(*in, piece.len - stream->avail_in);
    out->len = out->capacity - stream->avail_out;
    if (status == Z_STREAM_END)
        return CODING_STEP_END;
    return status == Z_OK || status == Z_BUF_ERROR ? CODING_STEP_MORE : CODING_STEP_ERROR;
}

static void drop_brotli(struct coding_decoder *decoder)
{
    BrotliDecoderDestroyInstance(decoder->brotli);
    decoder->brotli = NULL;
}

static void start_brotli(struct coding_decoder *decoder)
{
    drop_brotli(decoder); /* it has no reset */
    decoder->brotli = mem_check(BrotliDecoderCreateInstance(NULL, NULL, NULL));
}

static enum coding_step step_brotli(struct coding_decoder *decoder, struct str *in, struct buf *out)
{
    /* On an error, brotli discards all that the same call had decoded, so we give it little at a time. */
    struct str piece = str_head(*in, KIB);
    const uint8_t *next_in = (const uint8_t *)piece.ptr;
    uint8_t *next_out = (uint8_t *)out->ptr + out->len;
    size_t unread = piece.len, room = out->capacity - out->len;
    BrotliDecoderResult status =
        BrotliDecoderDecompressStream(decoder->brotli, &unread, &next_in, &room, &next_out, NULL);
    *in = str_skip(*in, piece.len - unread);
    out->len = out->capacity - room;
    if (status == BROTLI_DECODER_RESULT_SUCCESS)
        return CODING_STEP_END;
    return status == BROTLI_DECODER_RESULT_ERROR ? CODING_STEP_ERROR : CODING_STEP_MORE;
}

static void start_zstd(struct coding_decoder *decoder)
{
    if (!decoder->zstd) {
        decoder->zstd = mem_check(ZSTD_createDCtx());
        ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_BITS);
    }
    decoder->zstd_wanted = ZSTD_initDStream(decoder->zstd);
}

static enum coding_step step_zstd(struct coding_decoder *decoder, struct str *in, struct buf *out)
{
    /* On an error, zstd too discards the output of that call, so it gets only what it asked for: a block at
     * most. */
    ZSTD_inBuffer input = {in->ptr, MIN(in->len, decoder->zstd_wanted), 0};
    ZSTD_outBuffer output = {out->ptr, out->capacity, out->len};
    decoder->zstd_wanted = ZSTD_decompressStream(decoder->zstd, &output, &input);
    if (ZSTD_isError(decoder->zstd_wanted))
        return CODING_STEP_ERROR;
    *in = str_skip(*in, input.pos);
    out->len = output.pos;
    return decoder->zstd_wanted ? CODING_STEP_MORE : CODING_STEP_END;
}

const struct coding_format coding_format_gzip = {coding_is_gzip, start_gzip, step_inflate, true};
const struct coding_format coding_format_zlib = {may_start_zlib, start_zlib, step_inflate, false};
const struct coding_format coding_format_raw = {may_start_anyhow, start_raw, step_inflate, false};
const struct coding_format coding_format_brotli = {may_start_anyhow, start_brotli, step_brotli, false};
const struct coding_format coding_format_zstd = {may_start_zstd, start_zstd, step_zstd, true};

void coding_decoder_shrink(struct coding_decoder *decoder)
{
    drop_brotli(decoder);
    if (ZSTD_sizeof_DCtx(decoder->zstd) > ZSTD_KEPT_SIZE) {
        ZSTD_freeDCtx(decoder->zstd);
        decoder->zstd = NULL;
    }
}

void coding_decoder_free(struct coding_decoder *decoder)
{
    drop_brotli(decoder);
    ZSTD_freeDCtx(decoder->zstd);
    if (decoder->zlib)
        inflateEnd(decoder->zlib);
    free(decoder->zlib);
}
