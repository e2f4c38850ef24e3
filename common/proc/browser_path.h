/* browser_path - find the browser that the options name, or else one on PATH. */
#pragma once

#include <limits.h>

#include "conf/options.h"

/* Gives its path with all symbolic links resolved. The error says what to install. */
bool browser_path_find(const struct options *options, char path[PATH_MAX], struct error *error);
