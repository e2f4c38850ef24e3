#include "export/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "export/mirror_name.h"

/* The path as a message gives it. */
static const char *show(struct folder *folder, struct str path)
{
    folder->shown.len = 0;
    buf_printf(&folder->shown, "%s/%.*s", folder->path, STR_ARG(path));
    return folder->shown.ptr;
}

static int enter(int parent, const char *name, int flags)
{
    flags |= O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    int fd = openat(parent, name, flags);
    if (fd < 0 && errno == ENOENT && (mkdirat(parent, name, 0777) == 0 || errno == EEXIST))
        fd = openat(parent, name, flags);
    return fd;
}

void folder_open(struct folder *folder, const char *path)
{
    *folder = (struct folder){path, .fd = enter(AT_FDCWD, path, 0)};
    if (folder->fd < 0)
        output_fail(path);
}

void folder_open_file(struct folder *folder, struct output *output, struct str path)
{
    int fd = folder->fd;
    for (struct str rest = path; str_find_char(rest, '/') != STR_NONE;) {
        char name[MIRROR_NAME_MAX];
        int inner = enter(fd, str_copy_to(name, sizeof name, str_cut(&rest, '/')), O_NOFOLLOW);
        if (inner < 0 && (errno == ENOTDIR || errno == ELOOP))
            log_fatal("%s is a file or a symbolic link where the export needs a folder; remove it, or choose "
                      "another --out",
                      show(folder, str_between(path.ptr, rest.ptr - 1)));
        if (inner < 0)
            output_fail(show(folder, path));
        if (fd != folder->fd)
            close(fd);
        fd = inner;
    }
    output_open_in(output, fd, show(folder, path));
    if (fd != folder->fd)
        close(fd);
}

void folder_close(struct folder *folder)
{
    if (syncfs(folder->fd) != 0)
        output_fail(folder->path);
    close(folder->fd);
    buf_free(&folder->shown);
}
