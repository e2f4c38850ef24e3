/* graphql - tell a GraphQL request that only reads from one that may change something. No I/O. */
#pragma once

#include "base/str.h"

/* Whether the body of a POST is a request, or a batch of them, that defines nothing but queries and
 * fragments. A persisted query, which is only a hash, could be anything and does not count. */
bool graphql_only_reads(struct str content_type, struct str body);
