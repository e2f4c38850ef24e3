#include "spiderd/spider.h"

struct txn *spider_txn(struct spider *spider)
{
    if (!spider->txn.mdb)
        store_read(spider->crawl->store, &spider->txn);
    return &spider->txn;
}

void spider_end_txn(struct spider *spider)
{
    if (spider->txn.mdb)
        store_end(&spider->txn);
}

enum crawl_limit spider_limit_reached(const struct spider *spider, int64_t now)
{
    static const enum crawl_limit limits[] = {[QUOTA_LEFT] = LIMIT_NONE,
                                              [QUOTA_PAGES] = LIMIT_PAGES,
                                              [QUOTA_BYTES] = LIMIT_BYTES,
                                              [QUOTA_DURATION] = LIMIT_DURATION};
    return limits[quota_reached(&spider->quota, spider_options(spider), now)];
}
