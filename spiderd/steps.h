/* steps - take jobs through the steps of fetching: rules, address, robots.txt, rest, transfer. Each step lets
 * a job go on, ends it with a reason, or has its origin wait. An origin that waits holds up no other. */
#pragma once

#include "spiderd/spider.h"

/* Works on the ready origins, for as long as there is room for another transfer. */
void steps_run(struct spider *spider);
