/* headers - read the head of an HTTP response. No I/O and no allocation: every str is a view of the input.
 *
 * A head is a status line, then fields on lines that end in CRLF or LF, up to an empty line or the end.
 * Names ignore case. Lines that make no sense are passed over, so nothing here can fail. */
#pragma once

#include "base/str.h"

/* The code in the status line, or 0. */
int headers_status(struct str head);

/* Whether a browser follows the Location of a response with this status. */
static inline bool headers_is_redirect(int status)
{
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

struct headers_field {
    struct str name;
    struct str value; /* trimmed. A folded value keeps its inner line breaks, which count as spaces */
    struct str raw;   /* all its lines with their ends, for copying a head field by field */
};

/* These take from `*rest`, which starts as the whole head, and return false when there is no more. */
bool headers_next(struct str *rest, struct headers_field *field);
bool headers_next_named(struct str *rest, struct str name, struct str *value);

/* The value of the first field of that name. If there is none, it is empty and its `ptr` is NULL. */
struct str headers_get(struct str head, struct str name);

/* Takes one trimmed item from a comma-separated value. Commas between double quotes do not count. */
struct str headers_cut_item(struct str *rest);

/* Whether a Vary field names this header of the request. */
bool headers_varies(struct str head, struct str name);

/* What follows the empty line, for a request that is stored with its body. */
static inline struct str headers_body(struct str message)
{
    return str_skip(str_skip(message, str_find(message, STR("\r\n\r\n"))), strlen("\r\n\r\n"));
}

struct headers_type {
    struct str media;   /* "text/html", in the server's case; empty if no valid type is given */
    struct str charset; /* the label without quotes, or empty */
};

/* What a browser makes of all the Content-Type fields. */
struct headers_type headers_content_type(struct str head);

/* The same for one value, as in a `type` attribute or a meta tag. */
struct headers_type headers_parse_type(struct str value);

/* HTTP's three date formats and all that RFC 6265 accepts for cookies, as a wall time. */
bool headers_parse_date(struct str text, int64_t *wall);

/* How long Retry-After asks to wait, from 0 to a year; false if it is absent or makes no sense.
 * A date is measured from the response's own Date, since clocks differ, or else from the wall time `now`. */
bool headers_retry_after(struct str head, int64_t now, int64_t *wait);

struct headers_link {
    struct str url; /* not resolved */
    struct str rel; /* a list of words, without quotes; may be empty */
    struct str imagesrcset;
};

/* Takes the next entry from `*rest`, which starts as the value of one Link field (RFC 8288). */
bool headers_next_link(struct str *rest, struct headers_link *link);

/* Reads a Refresh field or the content of its meta tag. True if it is valid and names a URL. */
bool headers_parse_refresh(struct str value, struct str *url);

/* The delay of a valid one, in seconds and at most a day. A browser ignores the fraction. */
uint32_t headers_refresh_delay(struct str value);

enum { HEADERS_NOINDEX = 1, HEADERS_NOFOLLOW = 2, HEADERS_NOAI = 4, HEADERS_NOIMAGEAI = 8 };

/* Those flags, from one X-Robots-Tag value or the content of a robots meta tag. What follows "name:" counts
 * only if the name is `agent`, a product token such as "ringcrawl". */
unsigned headers_parse_robots(struct str value, struct str agent);

/* The same for all the X-Robots-Tag fields. */
unsigned headers_robots(struct str head, struct str agent);
