/* coding_format - zlib, brotli and zstd behind one interface. Private to coding. */
#pragma once

#include "base/buf.h"

/* The libraries' states, made when first needed. All zeros has none. */
struct coding_decoder {
    struct z_stream_s *zlib;
    struct BrotliDecoderStateStruct *brotli;
    struct ZSTD_DCtx_s *zstd;
    size_t zstd_wanted;
    bool lacks_only_trailer; /* the last block of a deflate stream has ended */
};

enum coding_step { CODING_STEP_MORE, CODING_STEP_END, CODING_STEP_ERROR };

struct coding_format {
    /* False if a stream cannot start with these bytes. */
    bool (*may_start)(struct str bytes);
    void (*start)(struct coding_decoder *decoder);
    /* Takes some of `*in`, and fills some of the room that `out` already has. */
    enum coding_step (*step)(struct coding_decoder *decoder, struct str *in, struct buf *out);
    /* The format begins with magic bytes. So `may_start` is certain, and can also find where the next of
     * several concatenated streams begins. */
    bool has_magic;
};

enum { CODING_MAGIC_SIZE = 4 };

extern const struct coding_format coding_format_gzip, coding_format_zlib, coding_format_raw,
    coding_format_brotli, coding_format_zstd;

/* Gives back the memory of a large window, and keeps what the next small body can use. */
void coding_decoder_shrink(struct coding_decoder *decoder);
void coding_decoder_free(struct coding_decoder *decoder);
