#include "tests/support/listener.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <unistd.h>

#include "tests/support/test.h"

struct listener {
    int fd;
    void (*serve)(int client, void *context);
    void *context;
};

static void *accept_clients(void *argument)
{
    const struct listener *listener = argument;
    for (int client; (client = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(client))
        listener->serve(client, listener->context);
    return NULL;
}

int listener_start(void (*serve)(int client, void *context), void *context)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    pthread_t thread;
    struct listener *listener = scratch_alloc(sizeof *listener);
    *listener = (struct listener){socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), serve, context};
    ck_assert(bind(listener->fd, (struct sockaddr *)&address, size) == 0 && listen(listener->fd, 8) == 0 &&
              getsockname(listener->fd, (struct sockaddr *)&address, &size) == 0 &&
              pthread_create(&thread, NULL, accept_clients, listener) == 0 && pthread_detach(thread) == 0);
    return ntohs(address.sin_port);
}
