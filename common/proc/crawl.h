/* crawl - a crawl directory as every program sees it: its store, its options, and the rules that join them.
 */
#pragma once

#include "base/hash.h"
#include "frontier/frontier.h"
#include "shm/segment.h"

struct crawl {
    const char *directory;
    struct store *store;
    struct conf *conf;           /* as of the last crawl_refresh() */
    uint32_t generation;         /* of `conf` */
    struct frontier_rules rules; /* rules_write() and rules_renew() may replace `conf` */
    struct scope scope;

    /* Private. */
    struct hash128 settings_digest;
    bool is_view;
};

/* Trouble is fatal. STORE_CREATE makes the directory too. The struct must not move afterwards.
 * Unless it is only to be read, events go to the crawl's log from here on. */
void crawl_open(struct crawl *crawl, const char *directory, enum store_mode mode);
void crawl_close(struct crawl *crawl);

/* For another thread: the same store, with options and rules of its own. `crawl` must outlast it. */
void crawl_open_view(struct crawl *view, const struct crawl *crawl);
void crawl_close_view(struct crawl *view);

/* Follows any change of the settings, and returns whether there was one. That frees the old `conf`, and may
 * restart modules, which is too slow for the write lock. So in a write transaction it does nothing: begin
 * those with rules_write(). */
bool crawl_refresh(struct crawl *crawl, struct txn *txn);

/* Whether `conf` was made from the settings that this transaction has. */
bool crawl_is_current(const struct crawl *crawl, struct txn *txn);

/* For whoever has just stored new settings: takes over the `conf` that was made from them. */
void crawl_adopt(struct crawl *crawl, struct txn *txn, struct conf *conf);

/* The verdict of the rules as they are now. `crawl->scope` then tells which one decided. */
struct verdict crawl_judge(struct crawl *crawl, struct txn *txn, const struct url *url,
                           const struct route *route);

/* Adds the stored settings to `settings`. */
void crawl_settings(const struct crawl *crawl, struct txn *txn, struct settings *settings);

struct ring_shape crawl_ring_shape(const struct crawl *crawl);

/* A file in the directory. Release with free(). */
char *crawl_path(const struct crawl *crawl, const char *name);

/* Makes a directory for a store, or takes one that exists. It will hold passwords and cookies, so nobody else
 * may look into it. Trouble is fatal, and the message names `flag` as the way to choose another. */
void crawl_make_directory(const char *directory, const char *flag);
