/* lines - read a text file as people save it, a line at a time and in flat memory.
 *
 * It may be UTF-8 or UTF-16 with or without a byte order mark, or windows-1252, and its lines may end
 * in LF, CRLF or CR. Lines come as UTF-8, with no-break spaces as spaces and zero-width ones removed. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

enum { LINES_MAX_LENGTH = MIB };

/* For the user, where a guessed line has more than ASCII in a part that matters. */
#define LINES_GUESS "this is not UTF-8, and is read as windows-1252; if that is wrong, save the file as UTF-8"

struct lines {
    const char *name; /* for messages */
    uint64_t number;  /* of the latest line, from 1 */
    bool too_long;    /* the latest line was cut at LINES_MAX_LENGTH */
    bool is_guessed;  /* the latest line is not UTF-8, and was read as windows-1252 */

    /* Private. */
    int fd, failure;
    bool ended, after_cr;
    struct charset_decoder *decoder;
    size_t position;
    struct buf text, line, scratch;
};

/* The path "-" is standard input. Refuses what is plainly not text, as a workbook or an archive.
 * `lines` must not move while it is open. */
bool lines_open(struct lines *lines, const char *path, struct error *error);

/* The next line without its end, valid until the next call. False at the end, or if reading fails. */
bool lines_next(struct lines *lines, struct str *line);

/* Writes "FILE:LINE: message" about the latest line, and returns false. */
bool lines_error(const struct lines *lines, struct error *error, const char *format, ...) PRINTF_LIKE(3, 4);

/* Warns of the latest line if it is guessed, and `part` of it depends on the guess. */
void lines_warn_of_guess(const struct lines *lines, struct str part);

/* False if reading failed; otherwise it leaves `error` alone. */
bool lines_close(struct lines *lines, struct error *error);
