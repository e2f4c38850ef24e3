/* steps - the steps of fetching: rules, address, robots.txt, rest, transfer. Each lets a job go on, ends it
 * with a reason, or has its host wait. A host that waits holds up no other. */
#pragma once

#include "spiderd/sched/origin.h"

/* A transfer counts against `connections` until its result has a slot. */
bool steps_has_room(const struct spider *spider);

/* Takes the ready hosts' jobs through the steps, for as long as there is room. */
void steps_run(struct spider *spider);
