#include "spiderd/sched/backlog.h"

#include <stdlib.h>

struct backlog_group {
    struct list node;
    uint32_t members;
    uint32_t *ids; /* those from `taken` to `count` are waiting */
    size_t taken, count, capacity;
    size_t key_len;
    char key[];
};

void backlog_init(struct backlog *backlog)
{
    *backlog = (struct backlog){0};
    list_init(&backlog->relieved);
}

void backlog_free(struct backlog *backlog)
{
    struct backlog_group *group;
    for (size_t position = 0; (group = map_next(&backlog->groups, &position));) {
        free(group->ids);
        free(group);
    }
    map_free(&backlog->groups);
    free(backlog->has_id);
}

struct backlog_group *backlog_group(struct backlog *backlog, struct str key)
{
    struct backlog_group *group = map_get(&backlog->groups, key);
    if (!group) {
        group = mem_zalloc(sizeof *group + key.len);
        group->key_len = key.len;
        list_init(&group->node);
        map_put(&backlog->groups, (struct str){memcpy(group->key, key.ptr, key.len), key.len}, group);
    }
    return group;
}

bool backlog_is_waited_for(const struct backlog_group *group)
{
    return group && group->count;
}

bool backlog_has(const struct backlog *backlog, uint32_t id)
{
    return id / 8 < backlog->has_id_size && (backlog->has_id[id / 8] >> id % 8 & 1);
}

bool backlog_defer(struct backlog *backlog, struct backlog_group *group, uint32_t id, bool is_seed)
{
    if (group->members < (is_seed ? 2 : 1) * BACKLOG_GROUP_SIZE)
        return false;
    if (backlog_has(backlog, id))
        return true;
    if (id / 8 >= backlog->has_id_size) {
        size_t size = 2 * ((size_t)id / 8 + 1);
        backlog->has_id = mem_resize(backlog->has_id, size, 1);
        memset(backlog->has_id + backlog->has_id_size, 0, size - backlog->has_id_size);
        backlog->has_id_size = size;
    }
    backlog->has_id[id / 8] |= (uint8_t)(1 << id % 8);
    group->ids = mem_grow(group->ids, group->count, &group->capacity, sizeof *group->ids);
    group->ids[group->count++] = id;
    return true;
}

void backlog_enter(struct backlog_group *group)
{
    group->members++;
}

void backlog_leave(struct backlog *backlog, struct backlog_group *group)
{
    group->members--;
    if (group->count) {
        list_append(&backlog->relieved, &group->node);
    } else if (!group->members) {
        map_remove(&backlog->groups, (struct str){group->key, group->key_len});
        free(group->ids);
        free(group);
    }
}

struct backlog_group *backlog_next(struct backlog *backlog, uint32_t *id)
{
    LIST_EACH(node, &backlog->relieved) {
        struct backlog_group *group = CONTAINER_OF(node, struct backlog_group, node);
        if (group->members >= BACKLOG_GROUP_SIZE) {
            list_remove(node);
            continue;
        }
        *id = group->ids[group->taken++];
        backlog->has_id[*id / 8] &= (uint8_t) ~(1 << *id % 8);
        if (2 * group->taken >= group->count) { /* ids may come back, so the list may never run out */
            group->count -= group->taken;
            memmove(group->ids, group->ids + group->taken, group->count * sizeof *group->ids);
            group->taken = 0;
        }
        if (!group->count)
            list_remove(node);
        backlog_enter(group);
        return group;
    }
    return NULL;
}
