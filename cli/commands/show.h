/* show - print one stored page in the form that the flags ask for. It is what `cat` and `get` share. */
#pragma once

#include "proc/crawl.h"
#include "report/text_flags.h"

/* Rows for a command's table of flags. */
/* clang-format off */
#define SHOW_FLAGS                                                              \
    {"headers", NULL, "the status line and the headers of the response", NULL}, \
    {"rendered", NULL, "the page's HTML after its scripts have run", NULL}, \
    {"text", NULL, "the main content, as plain text in UTF-8", NULL},           \
    {"markdown", NULL, "the main content, as Markdown", NULL},                  \
    {"json", NULL, "the page's row, as `export --format jsonl` has it", NULL},  \
    TEXT_FLAGS, TEXT_FIELD_FLAG
/* clang-format on */

enum show_form { SHOW_BODY, SHOW_HEADERS, SHOW_RENDERED, SHOW_TEXT, SHOW_MARKDOWN, SHOW_JSON };

struct show {
    enum show_form form;
    struct prose_options text;
    uint32_t pass; /* that the page is from, or 0 for today */
};

/* Wrong usage ends the process. Release with show_free(). */
void show_from_args(struct show *show, const struct args *args);

/* Ends `txn`, and prints the page of `entry`. Trouble ends the process. */
void show_page(const struct show *show, struct crawl *crawl, struct txn *txn, const struct url_entry *entry);

void show_free(struct show *show);
