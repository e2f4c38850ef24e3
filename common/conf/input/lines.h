/* lines - read a text file as people save it, a line at a time and in flat memory.
 *
 * The charset module decodes it (see charset_decoder_begin()), and its lines may end in LF, CRLF or CR. Lines
 * come as UTF-8, with no-break spaces as spaces and zero-width characters removed. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

enum { LINES_MAX_LENGTH = MIB };

/* The warning for a value that lines_is_guessed(). */
#define LINES_GUESS "text that is not UTF-8 is read as windows-1252; if that is wrong, save the file as UTF-8"

struct lines {
    const char *name; /* for messages */
    uint64_t number;  /* of the latest line, from 1 */
    bool too_long;    /* the latest line was cut at LINES_MAX_LENGTH */

    /* Private. */
    int fd, failure;
    bool after_cr, has_guessed;
    struct charset_decoder *decoder; /* NULL once the file has ended */
    size_t start, end;               /* of the next line in `text`, as far as it has been searched */
    struct buf text, line;
};

/* The path "-" is standard input. Waits for the first bytes, and refuses what is plainly not text, such as a
 * workbook or an archive. `lines` must not move while it is open. */
bool lines_open(struct lines *lines, const char *path, struct error *error);

/* The next line without its end, valid until the next call. False at the end, or if reading fails. */
bool lines_next(struct lines *lines, struct str *line);

/* For a pipe: waits until lines_next() would not block. False if it still would when clock_now() has
 * reached `deadline`. */
bool lines_await(struct lines *lines, int64_t deadline);

/* Whether this text, as part of a line, would be read back unchanged. */
bool lines_keep_as_is(struct str text);

/* Writes "FILE:LINE: message" about the latest line, and returns false. */
bool lines_error(const struct lines *lines, struct error *error, const char *format, ...) PRINTF_LIKE(3, 4);

/* Whether `value` may have been misread: it is not ASCII, and the file has bytes that are not UTF-8. */
bool lines_is_guessed(const struct lines *lines, struct str value);

/* Warns, with the number of the latest line, if lines_is_guessed(). */
void lines_warn_of_guess(const struct lines *lines, struct str value);

/* False if reading failed; otherwise it leaves `error` alone. */
bool lines_close(struct lines *lines, struct error *error);
