#include "store/route.h"

const char *route_step_name(enum route_step step)
{
    static const char *const names[] = {"seed", "link", "embed", "redirect", "sitemap", "robots", "script"};
    return step <= ROUTE_SCRIPT ? names[step] : "link";
}
