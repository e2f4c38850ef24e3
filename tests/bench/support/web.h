/* web - a synthetic web on loopback, served by a child process.
 *
 * Host N is 127.64.0.1 + N. Its pages are /0, /1 and so on, each linking to eight more and to the first
 * twenty. Page /0 of a host also links to sixteen other hosts. /large is a body of `large_bytes`. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "base/clock.h"

struct web_plan {
    uint32_t hosts, pages;
    size_t page_bytes;
    int64_t latency; /* before every reply but robots.txt's */
    uint64_t large_bytes;
    uint32_t cross_links; /* on every page, to any page of any host */
};

/* Shared with the child. */
struct web_score {
    _Atomic uint64_t pages, most_waiting;
    _Atomic uint64_t pages_during_large;
    _Atomic int64_t first_page_at;
};

struct web {
    pid_t pid;
    uint16_t port;
    struct web_score *score;
};

struct web web_start(struct web_plan wanted);
void web_stop(struct web *web);

/* It lasts until the next call. */
const char *web_url(const struct web *web, uint32_t host, const char *path);
