/* course - the run from its start to its end: recover, run, pause, stop, finish. */
#pragma once

#include "spiderd/spider.h"

struct course *course_new(struct spider *spider);

/* Whether new transfers may begin. */
bool course_may_fetch(const struct course *course);

/* At the end of each pass: follows the operator and the limits, and ends the run when it is time. */
void course_steer(struct course *course);
