/* crawl - the work of `ringcrawl crawl`, for a command that has its own way to tell the result. */
#pragma once

#include "conf/cmdline/args.h"
#include "proc/crawl.h"

/* Opens `crawl` on `args->dir`, and runs it as `args` say, with no summary. False if the run failed, which
 * has then been explained. The caller closes `crawl`. */
bool crawl_run_quietly(struct crawl *crawl, struct args *args);
