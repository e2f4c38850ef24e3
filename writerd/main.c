/* writerd - store the pages that the spider puts in the ring. */
#include "writerd/writer.h"

static const struct program program = {
    .name = "writerd",
    .summary = "store the pages of a web crawl",
    .about = "Stores the pages that spiderd fetches. `ringcrawl crawl` starts it for you.\n"
             "Any number may run on one crawl. SIGTERM retires this one after its batch.\n",
    .examples = "  writerd --dir crawl    # one more writer for that crawl\n",
};

int main(int argc, char **argv)
{
    struct daemon *daemon = daemon_start(&program, RING_WRITER, argc, argv);
    struct consumer writer = writer_new(daemon);
    consumer_run(daemon, &writer);
    writer_free(&writer);
    return daemon_end(daemon);
}
