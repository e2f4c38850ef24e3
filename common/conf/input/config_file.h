/* config_file - read and write the file of --config: `name = value` lines, comments and [host NAME] sections.
 */
#pragma once

#include "conf/settings.h"

/* Adds the file's options to `settings`. Stops at the first bad line, and names the file and the line. */
bool config_file_read(const char *path, struct settings *settings, struct error *error);

/* Appends a line that reads back as this value, with quotes if it needs them. False if no line would. */
bool config_file_write(struct buf *out, const char *name, struct str value);
