#include "proc/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

static char *spool_path(char path[PATH_MAX], const char *directory, uint64_t spool)
{
    snprintf(path, PATH_MAX, "%s/spool-%" PRIx64, directory, spool);
    return path;
}

void spool_append(const char *directory, uint64_t spool, struct str bytes)
{
    char path[PATH_MAX];
    int fd = open(spool_path(path, directory, spool), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0 || !file_write_all(fd, bytes))
        log_fatal("cannot write %s: %s; free some space and run the same command to resume", path,
                  strerror(errno));
    close(fd);
}

void spool_remove(const char *directory, uint64_t spool)
{
    char path[PATH_MAX];
    unlink(spool_path(path, directory, spool));
}

void spool_remove_all(const char *directory)
{
    DIR *folder = opendir(directory);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *number =
            str_starts(str_of(entry->d_name), STR("spool-")) ? strchr(entry->d_name, '-') + 1 : "";
        if (*number && !number[strspn(number, "0123456789abcdef")])
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
}

struct str spool_map(const char *directory, uint64_t spool)
{
    char path[PATH_MAX];
    struct stat file;
    struct str view;
    int fd = open(spool_path(path, directory, spool), O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &file) < 0 || !file_map(fd, (size_t)file.st_size, &view))
        log_fatal("cannot read %s: %s; run the same command to resume", path, strerror(errno));
    close(fd);
    return view;
}
