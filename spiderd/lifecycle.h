/* lifecycle - the run from its start to its end: recover, run, pause, stop, finish. */
#pragma once

#include "spiderd/spider.h"

struct lifecycle *lifecycle_new(struct spider *spider);

/* Whether new transfers may begin. */
bool lifecycle_may_fetch(const struct lifecycle *lifecycle);

/* At the end of each round of the loop: obeys the operator and the limits, and ends the run when it is time.
 */
void lifecycle_steer(struct lifecycle *lifecycle);
