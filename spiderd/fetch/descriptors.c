#include "spiderd/fetch/descriptors.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"

size_t descriptors_raise_limit(size_t wanted)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max < wanted && setrlimit(RLIMIT_NOFILE, &(struct rlimit){wanted, wanted}) == 0)
        return wanted;
    limit.rlim_cur = MAX(limit.rlim_cur, MIN(wanted, limit.rlim_max));
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

void descriptors_check(int error)
{
    if (error == EMFILE || error == ENFILE)
        log_fatal("cannot open a connection: %s; raise %s, and run the same command to resume",
                  strerror(error),
                  error == EMFILE ? "`ulimit -Hn` or systemd's LimitNOFILE" : "the sysctl fs.file-max");
}

int descriptors_socket(int family, int type, int protocol)
{
    int fd = socket(family, type | SOCK_CLOEXEC, protocol);
    if (fd < 0)
        descriptors_check(errno);
    return fd;
}

void descriptors_require(void)
{
    int fd = descriptors_socket(AF_INET, SOCK_DGRAM, 0);
    if (fd >= 0)
        close(fd);
}
