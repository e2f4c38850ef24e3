/* future - a module that was built for a later version of the header. */
#include <ringcrawl/module.h>

const struct ringcrawl_module ringcrawl_module = {
    .version = RINGCRAWL_MODULE_VERSION + 1, .size = sizeof ringcrawl_module, .name = "future"};
