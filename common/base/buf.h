/* buf - bytes that grow. All zeros is an empty buf; set `len` to 0 to use its memory again.
 * Adding may move the bytes, so never add a view of the same buf. */
#pragma once

#include "base/str.h"

struct buf {
    char *ptr;
    size_t len, capacity;
};

void buf_grow(struct buf *buf, size_t more);

/* Room for `more` bytes at the end. The caller fills it and advances `len`. */
static inline char *buf_reserve(struct buf *buf, size_t more)
{
    if (buf->capacity - buf->len <= more)
        buf_grow(buf, more);
    return buf->ptr + buf->len;
}

static inline void buf_add(struct buf *buf, struct str s)
{
    if (s.len)
        memcpy(buf_reserve(buf, s.len), s.ptr, s.len);
    buf->len += s.len;
}

static inline void buf_add_char(struct buf *buf, char c)
{
    *buf_reserve(buf, 1) = c;
    buf->len++;
}

static inline void buf_add_repeated(struct buf *buf, char c, size_t count)
{
    memset(buf_reserve(buf, count), c, count);
    buf->len += count;
}

static inline struct str buf_str(const struct buf *buf)
{
    return (struct str){buf->ptr, buf->len};
}

void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);

/* The contents with a NUL after them, valid until the next change. */
const char *buf_cstr(struct buf *buf);

/* Leaves an empty buf. */
void buf_free(struct buf *buf);
