#include "store/timeline.h"

#include "base/clock.h"
#include "store/table.h"

bool timeline_seek(struct txn *txn, int64_t wall, struct timeline_sample *sample)
{
    struct key key = key_of_id((uint64_t)(MAX(wall, 0) / SECOND));
    struct value value;
    if (!table_seek(txn, TABLE_TIMELINE, &key, &value))
        return false;
    TABLE_ROW(value, sample);
    return true;
}

void timeline_sample(struct txn *txn, int64_t wall)
{
    const struct totals *before = &txn->totals_before;
    uint64_t second = (uint64_t)(wall / SECOND);
    if (txn->totals.responses == before->responses || second == before->last_sample)
        return;
    txn->totals.last_sample = second;
    struct timeline_sample sample = {(int64_t)second * SECOND, before->responses, before->all_bytes};
    TABLE_PUT(txn, TABLE_TIMELINE, key_of_id(second), VALUE_OF(sample));
}
