/* renderd - run the scripts of stored pages in a browser, and store what they show and link to. */
#include "renderd/renderer.h"

static const struct program program = {
    .name = "renderd",
    .summary = "run the scripts of the pages of a web crawl",
    .about = "Renders pages in a headless Chromium, whose requests all go through the spider.\n"
             "`ringcrawl crawl --render auto` starts it for you. Any number may run on one crawl.\n"
             "SIGTERM retires this one, and another takes over its page.\n",
    .examples = "  renderd --dir crawl    # one more renderer for that crawl\n",
};

int main(int argc, char **argv)
{
    struct daemon *daemon = daemon_start(&program, RING_RENDERER, argc, argv);
    renderer_run(daemon);
    return daemon_end(daemon);
}
