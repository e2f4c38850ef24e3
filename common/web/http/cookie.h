/* cookie - the cookies of one registered domain, by RFC 6265 and, where they differ, its successor as
 * Chromium has it. No I/O. `now` is a wall time, and a `url` is absolute, as the resolver writes it.
 *
 * A crawler only navigates, so SameSite never holds a cookie back; and its session is the whole crawl. */
#pragma once

#include "base/buf.h"

enum {
    COOKIE_MAX_SIZE = 4096,      /* name and value together; a larger cookie is refused */
    COOKIE_MAX_ATTRIBUTE = 1024, /* a longer attribute is ignored */
    COOKIE_MAX_COUNT = 180,      /* in a jar; past it the least recently used goes */
};

/* All zeros is an empty jar. */
struct cookie_jar {
    struct cookie **cookies; /* oldest first */
    size_t count, capacity;
    uint64_t uses;
};

void cookie_jar_free(struct cookie_jar *jar);

/* Takes the value of one Set-Cookie field that came from `url`. True if the jar changed. */
bool cookie_set(struct cookie_jar *jar, struct str url, struct str value, int64_t now);

/* Appends the value of the Cookie field for a request, if any cookie applies. */
void cookie_header(struct cookie_jar *jar, struct str url, int64_t now, struct buf *out);

/* Appends the jar as the lines of a Netscape cookie file, in order and with its session cookies. */
void cookie_save(const struct cookie_jar *jar, struct buf *out);

/* Adds the cookies in such lines, or in just one, passing over what is malformed or has expired. */
void cookie_load(struct cookie_jar *jar, struct str text, int64_t now);

/* One cookie, as views of the line that it was read from. */
struct cookie_fields {
    struct str domain; /* without a leading dot or a port, in the file's case */
    struct str path, name, value;
    int64_t expires; /* 0 for a session cookie */
    bool subdomains, secure, http_only;
};

enum cookie_line { COOKIE_LINE_COOKIE, COOKIE_LINE_BLANK /* or a comment */, COOKIE_LINE_MALFORMED };

/* Reads one line of a Netscape cookie file, in any of the forms that browsers' add-ons and people write. */
enum cookie_line cookie_parse_line(struct str line, struct cookie_fields *fields);

void cookie_write_line(const struct cookie_fields *fields, struct buf *out);

/* Whether it is within the size limit, and can stand in a request and in a file. */
bool cookie_is_well_formed(const struct cookie_fields *fields);
