#include "export/corpus/row.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/map.h"

/* It is followed by the name with its NUL, and then by the value. */
struct packed {
    uint32_t kind, name_size;
    uint64_t value_len;
};

void row_add(struct spill *row, const char *name, enum row_kind kind, struct str value)
{
    struct packed packed = {kind, (uint32_t)strlen(name) + 1, value.len};
    spill_add(row, MAP_KEY(packed));
    spill_add(row, (struct str){name, packed.name_size});
    spill_add(row, value);
}

void row_add_all(struct spill *row, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (json_is_string(value)) {
            row_add(row, name, ROW_TEXT, (struct str){json_string_value(value), json_string_length(value)});
            continue;
        }
        char *json = mem_check(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
        row_add(row, name, ROW_JSON, str_of(json));
        free(json);
    }
}

static bool cut_member(struct str *rest, struct row_member *member)
{
    struct packed packed;
    if (!rest->len)
        return false;
    memcpy(&packed, rest->ptr, sizeof packed);
    const char *name = rest->ptr + sizeof packed;
    *member = (struct row_member){name, packed.kind, {name + packed.name_size, packed.value_len}};
    *rest = str_skip(*rest, sizeof packed + packed.name_size + packed.value_len);
    return true;
}

bool row_next(struct str *rest, struct row_member *member)
{
    while (cut_member(rest, member))
        if (member->kind != ROW_PRIVATE)
            return true;
    return false;
}

static struct str find(struct str row, const char *name, bool is_private)
{
    for (struct row_member member; cut_member(&row, &member);)
        if ((member.kind == ROW_PRIVATE) == is_private && strcmp(member.name, name) == 0)
            return member.value;
    return (struct str){0};
}

struct str row_get(struct str row, const char *name)
{
    return find(row, name, false);
}

struct str row_get_private(struct str row, const char *name)
{
    return find(row, name, true);
}

void row_add_json(struct buf *out, struct str row)
{
    json_open(out, NULL, '{');
    for (struct row_member member; row_next(&row, &member);)
        (member.kind == ROW_TEXT ? json_add_text : json_add_raw)(out, member.name, member.value);
    buf_add(out, STR("}\n"));
}
