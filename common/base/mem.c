#include "base/mem.h"

#include <stdlib.h>

#include "base/log.h"

static void (*exhaustion_handler)(void);

void mem_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void *mem_check(void *pointer)
{
    if (pointer)
        return pointer;
    if (exhaustion_handler)
        exhaustion_handler();
    log_fatal("out of memory; free some or raise the limit, and run the same command to resume");
}

void *mem_alloc(size_t size)
{
    return mem_check(malloc(size ? size : 1));
}

void *mem_zalloc(size_t size)
{
    return mem_check(calloc(1, size ? size : 1));
}

void *mem_resize(void *old, size_t count, size_t size)
{
    return mem_check(reallocarray(old, count ? count : 1, size));
}

void *mem_grow(void *array, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return array;
    *capacity = MAX(count * 2, 8);
    return mem_resize(array, *capacity, size);
}
