/* past - a module from a header that ended after `accept`. What follows that is not its hooks. */
#include <ringcrawl/module.h>
#include <stdlib.h>
#include <string.h>

static const char *judge(const struct ringcrawl_candidate *candidate)
{
    return strstr(candidate->url, "/old") ? "it is old" : NULL;
}

static void never(struct ringcrawl_request *request)
{
    (void)request;
    abort();
}

const struct ringcrawl_module ringcrawl_module = {.version = 1,
                                                  .size = offsetof(struct ringcrawl_module, request),
                                                  .name = "past",
                                                  .accept = judge,
                                                  .request = never};
