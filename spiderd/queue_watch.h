/* intake - learn from the store which hosts have work, and which stored pages are to be parsed again.
 *
 * The news tells of each commit's hosts. A sweep of all hosts, a little in each pass, is only needed at the
 * start, and when news was missed or there were too many hosts in memory to take one more. */
#pragma once

#include "spiderd/spider.h"

struct intake *intake_new(struct spider *spider);
void intake_begin_run(struct intake *intake);

/* Says that the store may have changed. */
void intake_expect_news(struct intake *intake);
bool intake_has_news(const struct intake *intake);

void intake_run(struct intake *intake);
