/* cookie_file - read a Netscape cookie file, as browsers' add-ons, curl, wget and spreadsheets save it. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct cookie_file_reader {
    /* `line` is for cookie_load(). `domain` is a host as URLs have it. Both last until the call
     * returns. To stop the reading, set `error` and return false. */
    bool (*on_cookie)(void *context, struct str domain, struct str line, struct error *error);

    /* Gets "FILE:LINE: why" for each line that is skipped, never its text. If NULL, log_warn() does. */
    void (*on_bad_line)(void *context, const char *message);
    void *context;

    uint64_t cookies, bad_lines; /* added to by each reading */
};

/* The path "-" is standard input. False if the file cannot be read, or has bad lines and no cookie at all. */
bool cookie_file_read(const char *path, struct cookie_file_reader *reader, struct error *error);
