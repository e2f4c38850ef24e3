/* scratch - files and memory that last as long as one test. Nothing from here is freed by the caller.
 * Any thread may call these. A failure fails the test. */
#pragma once

#include "base/buf.h"

/* Cleared. */
void *scratch_alloc(size_t size) __attribute__((returns_nonnull));

/* A copy, with a NUL after it. */
struct str scratch_copy(struct str s);

/* The same, of a buf, which it frees. */
struct str scratch_take(struct buf *buf);

const char *scratch_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* The absolute path of `name` in the test's own directory, which starts empty. */
const char *scratch_path(const char *name);

/* Makes that file, and returns its path. */
const char *scratch_write(const char *name, struct str contents);

/* Any file's contents, with a NUL after them. */
struct str scratch_read(const char *path);

/* Where a crawl in `directory` keeps its ring. NULL if there is no such directory. */
const char *scratch_segment_of(const char *directory);

/* For the runner, around each test. The rings of crawls in the directory go even if it is kept. */
void scratch_begin(void);
void scratch_end(bool keep);
