/* folder - write many files below one folder, and never outside it. Trouble is fatal, as in output.h. */
#pragma once

#include "export/output.h"

struct folder {
    const char *path;
    int fd;
    struct buf shown; /* private */
};

/* Makes the folder if it is not there. `path` must last. */
void folder_open(struct folder *folder, const char *path);

/* `path` is one that mirror_name.h gave. Its folders are made, and no symbolic link is followed. */
void folder_open_file(struct folder *folder, struct output *output, struct str path);

/* Returns once all its files are on the disk. */
void folder_close(struct folder *folder);
