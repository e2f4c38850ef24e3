/* view - a snapshot as people and programs read it. For shmdump, `status` and the dashboard. */
#pragma once

#include "base/screen.h"
#include "shm/snapshot.h"

/* These add one member to an open JSON object: "workers", "counters" and "slots". */
void view_workers_json(struct buf *out, const struct snapshot *snapshot);
void view_counters_json(struct buf *out, const struct snapshot *snapshot);
void view_slots_json(struct buf *out, const struct snapshot *snapshot);

/* The tables take at most `rows` lines, and say what they leave out. */
void view_workers(struct screen *screen, const struct snapshot *snapshot, int rows);
void view_slots(struct screen *screen, const struct snapshot *snapshot, int rows);

/* A letter for each slot, under a legend. */
void view_ring(struct screen *screen, const struct snapshot *snapshot);

/* In columns, or else `packed` into few lines and without the zeros. */
void view_counters(struct screen *screen, const struct snapshot *snapshot, bool packed);
