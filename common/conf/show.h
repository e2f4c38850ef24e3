/* show - settings as a config file or as JSON, with their secrets masked. No I/O.
 * Sections come in the order in which they were given, and the options of each in that of options.def. */
#pragma once

#include "conf/settings.h"

/* Appends a file that --config reads as the same settings. Those that are masked, or that no line can hold,
 * are there as comments. */
void show_as_config(struct buf *out, const struct settings *settings);

/* Adds a member for each option to an open JSON object, and "hosts" with an object for each section if there
 * are any. A value is the text that was given, and that of a repeatable option is an array of them. */
void show_as_json(struct buf *out, const struct settings *settings);
