#include "spiderd/fetch/download.h"

#include "proc/spool.h"

enum { MOST_FOR_ONE = 2 * MIB, USUAL_MOST = 256 * KIB, LEAST_TO_SPOOL = 4 * KIB };

static void reserve(struct download *download, size_t more)
{
    size_t before = download->memory.capacity;
    buf_reserve(&download->memory, more);
    if (download->memory.capacity != before)
        download->pool->in_memory += download->memory.capacity - before;
}

static void release(struct download *download)
{
    if (download->memory.capacity)
        download->pool->in_memory -= download->memory.capacity;
    buf_free(&download->memory);
}

void download_expect(struct download *download, int64_t size)
{
    size_t in_memory = download->pool->in_memory;
    /* Growing a buffer copies it, so guess high while there is memory to spare. */
    if (size < 0 && in_memory < DOWNLOAD_BUDGET / 16)
        size = USUAL_MOST;
    if (size > 0 && size < MOST_FOR_ONE && in_memory + size < DOWNLOAD_BUDGET)
        reserve(download, (size_t)size);
}

void download_add(struct download *download, struct str bytes)
{
    reserve(download, bytes.len);
    buf_add(&download->memory, bytes);
    download->size += bytes.len;
    size_t most = download->pool->in_memory > DOWNLOAD_BUDGET ? LEAST_TO_SPOOL : MOST_FOR_ONE;
    if (!download->stays_in_memory && download->memory.len >= most)
        download_spool(download);
}

void download_spool(struct download *download)
{
    if (!download->spool)
        download->spool = ++download->pool->last_spool;
    spool_append(download->pool->directory, download->spool, buf_str(&download->memory));
    release(download);
}

void download_free(struct download *download, bool keep_spool)
{
    if (download->spool && !keep_spool)
        spool_remove(download->pool->directory, download->spool);
    release(download);
    *download = (struct download){0};
}
