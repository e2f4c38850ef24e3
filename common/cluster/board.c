#include "cluster/board.h"

#include <jansson.h>

#include "base/json.h"

/* A uint64_t in a struct. A table of them ends with a row of zeros. */
struct field {
    const char *name;
    size_t offset;
};

#define FIELD(type, member)                    \
    {                                          \
#member, offsetof(struct type, member) \
    }

static const struct field charter_fields[] = {
    FIELD(charter, protocol), FIELD(charter, crawl), FIELD(charter, nodes), FIELD(charter, scope), {0}};

static const struct field report_fields[] = {FIELD(node_report, directory),
                                             FIELD(node_report, run),
                                             FIELD(node_report, state),
                                             FIELD(node_report, is_idle),
                                             FIELD(node_report, received),
                                             {"published", offsetof(struct node_report, mark)},
                                             FIELD(node_report, order),
                                             FIELD(node_report, has_good_seed),
                                             FIELD(node_report, queued),
                                             FIELD(node_report, fetched),
                                             FIELD(node_report, failed),
                                             FIELD(node_report, skipped),
                                             FIELD(node_report, outbox),
                                             FIELD(node_report, mark_hash),
                                             {0}};

static const struct field order_fields[] = {{"order", 0}, {0}};

static const struct topic charter_topic = {NATS_BOARD, "charter", 0}, order_topic = {NATS_BOARD, "order", 0};

/* What is missing, or is no number, reads as 0. */
static bool get(struct nats *nats, struct topic topic, const struct field *fields, void *object,
                uint64_t *version)
{
    struct buf text = {0};
    bool answered = nats_latest(nats, topic, &text, version);
    json_t *members = json_loadb(buf_cstr(&text), text.len, 0, NULL);
    for (; fields->name && answered; fields++) {
        uint64_t value = (uint64_t)json_integer_value(json_object_get(members, fields->name));
        memcpy((char *)object + fields->offset, &value, sizeof value);
    }
    json_decref(members);
    buf_free(&text);
    return answered;
}

/* With `is_guarded`, it fails unless the topic's latest message is still `*version`. */
static bool put(struct nats *nats, struct topic topic, const struct field *fields, const void *object,
                bool is_guarded, uint64_t *version)
{
    struct buf text = {0};
    json_open(&text, NULL, '{');
    for (int64_t value; fields->name; fields++) {
        memcpy(&value, (const char *)object + fields->offset, sizeof value);
        json_add_int(&text, fields->name, value);
    }
    json_close(&text, '}');
    bool stored = (is_guarded ? nats_replace : nats_publish)(nats, topic, buf_str(&text), version);
    buf_free(&text);
    return stored;
}

bool board_agree_charter(struct nats *nats, struct charter *charter)
{
    struct charter proposed = *charter;
    uint64_t version;
    if (!get(nats, charter_topic, charter_fields, charter, &version))
        return false;
    if (version)
        return true;
    put(nats, charter_topic, charter_fields, &proposed, true, &version); /* another node may come first */
    return get(nats, charter_topic, charter_fields, charter, &version) && version;
}

bool board_read_report(struct nats *nats, uint32_t node, struct node_report *report, uint64_t *version)
{
    if (!get(nats, (struct topic){NATS_BOARD, "node", node}, report_fields, report, version))
        return false;
    if (report->state >= NODE_STATES)
        *report = (struct node_report){0};
    return true;
}

bool board_write_report(struct nats *nats, uint32_t node, const struct node_report *report, uint64_t *version)
{
    return put(nats, (struct topic){NATS_BOARD, "node", node}, report_fields, report, true, version);
}

bool board_take_termination(struct nats *nats, struct termination *termination)
{
    for (uint32_t i = 0; i < termination->count; i++) {
        struct node_report report;
        uint64_t version;
        if (!board_read_report(nats, i + 1, &report, &version))
            return false;
        termination_hear(&termination->nodes[i], &report, version, clock_now());
    }
    return true;
}

bool board_read_order(struct nats *nats, enum order_kind *order, uint64_t *version)
{
    uint64_t number = 0;
    bool answered = get(nats, order_topic, order_fields, &number, version);
    *order = number <= ORDER_STOP ? (enum order_kind)number : ORDER_RESUME;
    return answered;
}

bool board_write_order(struct nats *nats, enum order_kind order, uint64_t *version)
{
    return put(nats, order_topic, order_fields, &(uint64_t){order}, false, version);
}
