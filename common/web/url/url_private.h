/* url_private - what the files of the URL module share, and robots.c, which must escape as they do. */
#pragma once

#include "web/url/url.h"

/* Sets of bytes. The first four are the standard's percent-encode sets. */
enum url_set {
    URL_ESCAPE_IN_FRAGMENT = 1 << 0,
    URL_ESCAPE_IN_QUERY = 1 << 1,
    URL_ESCAPE_IN_PATH = 1 << 2,
    URL_ESCAPE_IN_USERINFO = 1 << 3,
    URL_FORBIDDEN_IN_HOST = 1 << 4,
    URL_SLASH = 1 << 5,
    URL_ENDS_PATH = 1 << 6,
    URL_IGNORED = 1 << 7,
};

extern const uint8_t url_sets[256];

static inline bool url_in_set(char c, unsigned sets)
{
    return url_sets[(unsigned char)c] & sets;
}

/* Writes three bytes, and returns their end. */
static inline char *url_put_escape(char *to, char c)
{
    to[0] = '%';
    to[1] = "0123456789ABCDEF"[(unsigned char)c >> 4];
    to[2] = "0123456789ABCDEF"[c & 0xf];
    return to + 3;
}

/* 1 for ".", 2 for "..", however they are spelled, and 0 for any other segment. */
int url_count_dots(struct str segment);

void url_percent_encode(struct buf *out, struct str text, enum url_set set);

/* Appends a hostname, serialized. False if it is invalid, and then a part of it may have been appended. */
bool url_host_add(struct buf *out, struct str input);
