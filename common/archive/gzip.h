/* gzip - write gzip members with ISA-L. */
#pragma once

#include "base/sink.h"

struct gzip *gzip_new(void);

/* Takes NULL too. */
void gzip_free(struct gzip *gzip);

/* Writes one member that holds all the parts, to a sink that never refuses. Returns its length. */
uint64_t gzip_member(struct gzip *gzip, const struct str *parts, size_t count, struct sink out);
