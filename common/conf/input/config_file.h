/* config_file - read the file of --config: `name = value` lines, comments and [host NAME] sections. */
#pragma once

#include "conf/settings.h"

/* Adds the file's options to `settings`. Stops at the first bad line, and names the file and the line. */
bool config_file_read(const char *path, struct settings *settings, struct error *error);
