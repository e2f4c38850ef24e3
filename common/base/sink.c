#include "base/sink.h"

static bool write_to_buf(void *buf, struct str bytes)
{
    buf_add(buf, bytes);
    return true;
}

struct sink sink_to_buf(struct buf *buf)
{
    return (struct sink){write_to_buf, buf};
}
