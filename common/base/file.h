/* file - whole reads and whole writes. On failure these return false and leave the cause in errno. */
#pragma once

#include "base/buf.h"

/* Appends the file to `out`. The path "-" is standard input. */
bool file_read(const char *path, struct buf *out);

bool file_write_all(int fd, struct str bytes);

/* Maps the first `len` bytes read-only. The view outlasts `fd`, and ends with file_unmap(). */
bool file_map(int fd, size_t len, struct str *view);
void file_unmap(struct str view);
