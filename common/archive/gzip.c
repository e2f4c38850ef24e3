#include "archive/gzip.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "base/log.h"

enum { MOST_AT_ONCE = 64 * MIB }; /* ISA-L counts in 32 bits */

struct gzip {
    struct isal_zstream stream;
    uint8_t workspace[ISAL_DEF_LVL2_DEFAULT];
    char packed[256 * KIB];
};

struct gzip *gzip_new(void)
{
    return mem_zalloc(sizeof(struct gzip));
}

void gzip_free(struct gzip *gzip)
{
    free(gzip);
}

static uint64_t pack(struct gzip *gzip, struct str bytes, bool last, struct sink out)
{
    struct isal_zstream *stream = &gzip->stream;
    stream->next_in = (uint8_t *)(bytes.len ? bytes.ptr : "");
    stream->avail_in = (uint32_t)bytes.len;
    stream->end_of_stream = last;
    uint64_t len = 0;
    do {
        stream->next_out = (uint8_t *)gzip->packed;
        stream->avail_out = sizeof gzip->packed;
        if (isal_deflate(stream) != COMP_OK)
            log_panic("ISA-L refuses its settings");
        struct str packed = {gzip->packed, sizeof gzip->packed - stream->avail_out};
        sink_write(out, packed);
        len += packed.len;
    } while (stream->avail_in || (last && stream->internal_state.state != ZSTATE_END));
    return len;
}

uint64_t gzip_member(struct gzip *gzip, const struct str *parts, size_t count, struct sink out)
{
    isal_deflate_init(&gzip->stream);
    gzip->stream.gzip_flag = IGZIP_GZIP;
    gzip->stream.level = 2;
    gzip->stream.level_buf = gzip->workspace;
    gzip->stream.level_buf_size = sizeof gzip->workspace;
    uint64_t len = 0;
    for (size_t i = 0; i < count; i++)
        for (struct str rest = parts[i]; rest.len; rest = str_skip(rest, MOST_AT_ONCE))
            len += pack(gzip, str_head(rest, MOST_AT_ONCE), false, out);
    return len + pack(gzip, STR(""), true, out);
}
