/* help - the lists of flags and options in --help, within 80 columns. */
#pragma once

#include <stdio.h>

#include "conf/cmdline/args.h"

/* Under headings: the command's own flags and the common ones, then the crawl options by group if it takes
 * them. */
void help_print_options(FILE *out, const struct syntax *syntax);
