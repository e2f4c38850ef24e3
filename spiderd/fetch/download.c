#include "spiderd/fetch/download.h"

#include "proc/record.h"

enum { MOST_FOR_ONE = 2 * MIB, USUAL_MOST = 256 * KIB, LEAST_TO_SPOOL = 4 * KIB };

static const char *spool_directory;
static uint64_t last_spool;
static size_t in_memory;

void download_begin_run(const char *directory, uint64_t first_spool)
{
    spool_directory = directory;
    last_spool = first_spool;
}

static void reserve(struct download *download, size_t more)
{
    in_memory -= download->memory.capacity;
    buf_reserve(&download->memory, more);
    in_memory += download->memory.capacity;
}

static void release(struct download *download)
{
    in_memory -= download->memory.capacity;
    buf_free(&download->memory);
}

void download_expect(struct download *download, int64_t size)
{
    if (size < 0 &&
        in_memory < DOWNLOAD_BUDGET / 16) /* growing means copying, so be generous while that is free */
        size = USUAL_MOST;
    if (size > 0 && size < MOST_FOR_ONE && in_memory + size < DOWNLOAD_BUDGET)
        reserve(download, (size_t)size);
}

void download_add(struct download *download, struct str bytes)
{
    reserve(download, bytes.len);
    buf_add(&download->memory, bytes);
    download->size += bytes.len;
    if (!download->stays_in_memory &&
        download->memory.len >= (in_memory > DOWNLOAD_BUDGET ? LEAST_TO_SPOOL : MOST_FOR_ONE))
        download_spool(download);
}

void download_spool(struct download *download)
{
    if (!download->spool)
        download->spool = ++last_spool;
    record_spool(spool_directory, download->spool, buf_str(&download->memory));
    release(download);
}

void download_free(struct download *download, bool keep_spool)
{
    if (download->spool && !keep_spool)
        record_remove_spool(spool_directory, download->spool);
    release(download);
    *download = (struct download){0};
}
