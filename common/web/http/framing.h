/* framing - find the head and the body in the bytes of an HTTP/1 response, as leniently as a browser. No I/O.
 * It is for the few responses that libcurl refuses or misreads. */
#pragma once

#include "base/buf.h"

enum {
    FRAMING_MAX_HEAD = 512 * KIB, /* Chromium stops at 256 KiB */
    FRAMING_MAX_JUNK = 16,        /* bytes before the status line */
};

enum framing_state {
    FRAMING_START,
    FRAMING_HEAD,
    FRAMING_COUNTED, /* from here on there is a head */
    FRAMING_UNTIL_CLOSE,
    FRAMING_CHUNK_SIZE,
    FRAMING_CHUNK_EXTENSION,
    FRAMING_CHUNK,
    FRAMING_CHUNK_END,
    FRAMING_DONE, /* from here on it takes no more */
    FRAMING_BAD_CHUNK,
    FRAMING_NOT_HTTP, /* these two have no head */
    FRAMING_LONG_HEAD,
};

/* All zeros is the start of a response. */
struct framing {
    enum framing_state state;
    uint32_t lines; /* of the head */
    bool has_digit; /* of a chunk's size */
    uint64_t left;  /* of the body or the chunk */
};

/* Takes some of `*input`, and returns the part of that which is body. The final head grows in `head`, which
 * starts empty; headers_status() can always read it. Call it until the input is empty or it is over. */
struct str framing_take(struct framing *framing, struct buf *head, struct str *input);

/* The connection has closed. A head that was under way counts as whole, and its body as cut. */
void framing_close(struct framing *framing, struct buf *head);

/* The framing of the body that follows a complete `head`: counted, chunked, or until the connection
 * closes. */
struct framing framing_after(struct str head);

/* Whether a line of a head gives the framing in a form that readers differ on, such as "Content-Length: 5
 * kB". */
bool framing_may_be_misread(struct str line);

static inline bool framing_is_over(const struct framing *framing)
{
    return framing->state >= FRAMING_DONE;
}

static inline bool framing_has_head(const struct framing *framing)
{
    return framing->state >= FRAMING_COUNTED && framing->state <= FRAMING_BAD_CHUNK;
}
