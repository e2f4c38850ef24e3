/* text_flags - the flags that say what counts as a page's text, for every command that reads one. */
#pragma once

#include "conf/cmdline/args.h"
#include "web/text/prose_options.h"

/* Rows for a command's table of flags. */
/* clang-format off */
#define TEXT_FLAGS                                                                        \
    {"select", "CSS", "take the text from the elements that this selector matches", NULL}, \
    {"drop", "CSS", "leave out the elements that this selector matches", NULL},            \
    {"whole", NULL, "take all the visible text, not only the main content", NULL}
#define TEXT_FIELD_FLAG \
    {"field", "NAME=CSS", "add the text of the first match, or with CSS@ATTRIBUTE its attribute", NULL}
/* clang-format on */

/* Fills `options` from those flags, each of which may be repeated. A bad value ends the process through
 * log_usage(). Release with prose_options_free(). */
void text_flags_read(struct prose_options *options, const struct args *args);

/* The name of one of those flags that was given, or NULL: for a command that would otherwise ignore it. */
const char *text_flags_given(const struct args *args);
