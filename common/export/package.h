/* package - write a ZIP file whose members are generated piece by piece, with no temporary files. */
#pragma once

#include "archive/digest.h"
#include "base/sink.h"

struct package_member {
    const char *path;

    /* Writes some more of the member, and returns false after its end. Members are made in their order, so
     * each can use what those before it have found out. */
    bool (*make)(void *context, struct sink out);

    /* Set at its end. */
    uint64_t size;
    struct digest_text hash;
};

/* Members are stored without compression, so that a reader can seek in them. Trouble is fatal. */
void package_write(const char *path, struct package_member *members, size_t count, void *context);
