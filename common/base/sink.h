/* sink - where a stream of bytes goes, so that the code that makes them need not know. */
#pragma once

#include "base/buf.h"

struct sink {
    /* False asks the producer to stop: the sink has failed, or has had enough. */
    bool (*write)(void *context, struct str bytes);
    void *context;
};

static inline bool sink_write(struct sink sink, struct str bytes)
{
    return sink.write(sink.context, bytes);
}

struct sink sink_to_buf(struct buf *buf);
