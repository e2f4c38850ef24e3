/* robots_reader - the lines of a robots.txt, read as their authors meant them. For the robots module only. */
#pragma once

#include "base/buf.h"

enum robots_field {
    ROBOTS_USER_AGENT,
    ROBOTS_ALLOW,
    ROBOTS_DISALLOW,
    ROBOTS_CRAWL_DELAY,
    ROBOTS_SITEMAP,
    ROBOTS_CONTENT_SIGNAL
};

/* Its views last until the reader is closed. */
struct robots_line {
    enum robots_field field;
    struct str value;
    struct str text; /* all of it but a comment */
    uint32_t number;
};

struct robots_reader {
    struct str rest;
    struct buf decoded; /* if the text was UTF-16 */
    uint32_t number;
};

struct robots_reader robots_reader_open(struct str text);

/* The next line with a known field. False at the end. */
bool robots_reader_next(struct robots_reader *reader, struct robots_line *line);

void robots_reader_close(struct robots_reader *reader);
