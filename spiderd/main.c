/* spiderd - fetch the queued URLs into the ring. loop.h says how. */
#include "spiderd/loop.h"

static const struct program program = {
    .name = "spiderd",
    .summary = "fetch the URLs of a web crawl",
    .about = "Fetches a crawl's URLs for writerd and parserd. `ringcrawl crawl` starts it for\n"
             "you. One runs on each crawl. SIGTERM stops the crawl.\n",
    .examples = "  ringcrawl init --dir crawl https://example.com/\n"
                "  writerd --dir crawl & parserd --dir crawl & spiderd --dir crawl\n",
};

int main(int argc, char **argv)
{
    struct daemon *daemon = daemon_start(&program, RING_SPIDER, argc, argv);
    loop_run(daemon);
    return daemon_end(daemon);
}
