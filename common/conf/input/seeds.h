/* seeds - read the URLs of a list, or of a spreadsheet saved as text, in flat memory. */
#pragma once

#include "base/error.h"
#include "web/url/url.h"

struct seeds_reader {
    /* `url` lasts until the call returns. To stop the reading, set `error` and return false. */
    bool (*on_url)(void *context, const struct url *url, struct error *error);

    /* Gets "FILE:LINE: why" for each line that is skipped, and for a layout that is in doubt. If NULL,
     * log_warn() does. */
    void (*on_bad_line)(void *context, const char *message);
    void *context;
    bool keeps_routes; /* a URL may then end in a hash route: see url_variant.h */

    /* Called before a wait for a pipe that has gone quiet, once the URLs so far are delivered. May be NULL.
     */
    void (*on_pause)(void *context);

    uint64_t urls, bad_lines; /* added to by each reading */
};

/* The path "-" is standard input. False if the file cannot be read, or has bad lines and no URL at all. */
bool seeds_read(const char *path, struct seeds_reader *reader, struct error *error);
