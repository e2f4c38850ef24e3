#include "renderd/claims.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

int claims_open(const struct crawl *crawl)
{
    char *path = crawl_path(crawl, "render.lock");
    int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        log_fatal("cannot open %s: %s; remove it, and run the same command to resume", path, strerror(errno));
    free(path);
    return fd;
}

bool claims_take(int claims, uint64_t page)
{
    if (fcntl(claims, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_start = (off_t)page, .l_len = 1}) == 0)
        return true;
    if (errno != EAGAIN && errno != EACCES)
        log_fatal("cannot lock render.lock: %s; keep the crawl on a local disk", strerror(errno));
    return false;
}

void claims_release_all(int claims)
{
    fcntl(claims, F_SETLK, &(struct flock){.l_type = F_UNLCK});
}

void claims_blame(int claims, uint64_t page)
{
    file_write_all(claims, (struct str){(const char *)&page, sizeof page});
}

unsigned claims_crashes(int claims, uint64_t page)
{
    uint64_t blamed[512];
    unsigned crashes = 0;
    ssize_t got;
    for (off_t at = 0; (got = pread(claims, blamed, sizeof blamed, at)) > 0; at += got)
        for (size_t i = 0; i < (size_t)got / sizeof *blamed; i++)
            crashes += blamed[i] == page;
    return crashes;
}
