#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void buf_grow(struct buf *buf, size_t more)
{
    buf->capacity = MAX(buf->len + more + 1, MAX(buf->capacity * 2, 64));
    buf->ptr = mem_resize(buf->ptr, buf->capacity, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    for (size_t room = 128;;) {
        va_list arguments;
        va_start(arguments, format);
        int len = vsnprintf(buf_reserve(buf, room), room, format, arguments);
        va_end(arguments);
        if (len < (int)room) {
            buf->len += MAX(len, 0);
            return;
        }
        room = (size_t)len + 1;
    }
}

const char *buf_cstr(struct buf *buf)
{
    *buf_reserve(buf, 1) = '\0';
    return buf->ptr;
}

void buf_free(struct buf *buf)
{
    free(buf->ptr);
    *buf = (struct buf){0};
}
