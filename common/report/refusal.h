/* refusal - recognise an answer that turns robots away. It says nothing of whether a person would get the
 * page, so a link to it is not known to be broken. No I/O. */
#pragma once

#include "base/str.h"

/* By its status, or by a header with which a bot filter marks its challenge. */
bool refusal_in_head(struct str head);

/* Whether a challenge may come with this status, so that its body is worth reading. */
static inline bool refusal_may_be_in_body(int status)
{
    return status == 403 || status == 503;
}

bool refusal_in_body(struct str body);
