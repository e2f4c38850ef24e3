#include "renderd/claims.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/log.h"

int claims_open(const struct crawl *crawl)
{
    char *path = crawl_path(crawl, "render.lock");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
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
