/* parserd - take the links from the pages in the ring, and give the new ones to the frontier. */
#include "parserd/parser.h"

static const struct program program = {
    .name = "parserd",
    .summary = "find the links in the pages of a web crawl",
    .about = "Finds the links in fetched pages. `ringcrawl crawl` starts it for you.\n"
             "Any number may run on one crawl. SIGTERM retires this one after its batch.\n",
    .examples = "  parserd --dir crawl    # one more parser for that crawl\n",
};

int main(int argc, char **argv)
{
    struct daemon *daemon = daemon_start(&program, RING_PARSER, argc, argv);
    struct consumer parser = parser_new(daemon);
    consumer_run(daemon, &parser);
    parser_free(&parser);
    return daemon_end(daemon);
}
