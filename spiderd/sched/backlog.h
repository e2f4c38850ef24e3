/* backlog - keep one domain or one address from filling the spider's table of origins.
 *
 * The origins with work are counted by group: those of one registered domain, and those at one address. When
 * a group is full, its further origins stay in the store, and only their ids are kept here until there is
 * room.
 */
#pragma once

#include "base/list.h"
#include "base/map.h"

/* An eighth of the origins that the spider usually has in memory. Seeds may take as many again. */
enum { BACKLOG_GROUP_SIZE = 4096 };

struct backlog {
    struct map groups;
    struct list relieved; /* groups that have ids, and may have room for them */
    uint8_t *has_id;      /* a bit for each id that waits in some group */
    size_t has_id_size;
};

/* The struct must not move afterwards. */
void backlog_init(struct backlog *backlog);
void backlog_free(struct backlog *backlog);

/* The group with this key, which is new if there was none. Call one of the next two on it. */
struct backlog_group *backlog_group(struct backlog *backlog, struct str key);

/* If the group is full, keeps the id for later and returns true. */
bool backlog_defer(struct backlog *backlog, struct backlog_group *group, uint32_t id, bool is_seed);

/* Counts an origin in the group, full or not, until it leaves. */
void backlog_enter(struct backlog_group *group);
void backlog_leave(struct backlog *backlog, struct backlog_group *group);

/* Whether any id waits for a place in the group, which may be NULL. */
bool backlog_is_waited_for(const struct backlog_group *group);

bool backlog_has(const struct backlog *backlog, uint32_t id);

/* Takes the oldest id from a group that has room, and enters that group for it. NULL if there is none. */
struct backlog_group *backlog_next(struct backlog *backlog, uint32_t *id);
