/* site - the listening sockets, a thread for each connection, and the holding of replies. */
#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/site_private.h"

enum { PORT_ATTEMPTS = 100 };

static bool is_ipv6(const struct site *site, int host)
{
    return site->plan.ipv6 && host == 1;
}

/* A socket on the host's address and the site's port, which it chooses if there is none yet. Or -1. */
static int bound_socket(struct site *site, int host)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {.v6 = {.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback}};
    if (!is_ipv6(site, host))
        address.v4 = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK - 1 + host)}};
    address.v4.sin_port = htons((uint16_t)site->port); /* in the same place for both families */

    socklen_t size = sizeof address;
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, &address.any, size) != 0 || getsockname(fd, &address.any, &size) != 0) {
        close(fd);
        return -1;
    }
    site->port = ntohs(address.v4.sin_port);
    return fd;
}

/* A bound socket that never listens keeps other tests off the port while the site is stopped. */
static bool reserve_port(struct site *site)
{
    site->port = 0;
    for (int host = 1; host <= site->plan.hosts; host++) {
        site->hosts[host] = (struct site_host){site, host, .reservation = bound_socket(site, host)};
        if (site->hosts[host].reservation >= 0)
            continue;
        if (is_ipv6(site, host))
            test_skip("this machine has no IPv6 loopback");
        while (--host)
            close(site->hosts[host].reservation);
        return false;
    }
    return true;
}

static void *serve_connection(void *argument)
{
    struct exchange *exchange = argument;
    struct site *site = exchange->host->site;
    exchange_serve(exchange);
    pthread_mutex_lock(&site->mutex);
    close(exchange->fd);
    list_remove(&exchange->node);
    pthread_cond_broadcast(&site->changed);
    pthread_mutex_unlock(&site->mutex);
    return NULL;
}

static void start_connection(struct site_host *host, int fd)
{
    struct site *site = host->site;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct exchange *exchange = scratch_alloc(sizeof *exchange);
    pthread_mutex_lock(&site->mutex);
    *exchange = (struct exchange){.host = host, .fd = fd, .number = ++site->connections};
    list_init(&exchange->node);
    list_append(&site->exchanges, &exchange->node);
    pthread_mutex_unlock(&site->mutex);

    pthread_t thread;
    if (pthread_create(&thread, NULL, serve_connection, exchange) != 0)
        ck_abort_msg("the site cannot start a thread");
    pthread_detach(thread);
}

static void *accept_connections(void *argument)
{
    struct site_host *host = argument;
    for (;;) {
        int fd = accept4(host->listener, NULL, NULL, SOCK_CLOEXEC);
        if (fd >= 0)
            start_connection(host, fd);
        else if (errno == EINVAL) /* site_stop() has shut the listener */
            return NULL;
    }
}

void site_restart(struct site *site)
{
    ck_assert(site->stopped);
    site->stopped = false;
    for (int i = 1; i <= site->plan.hosts; i++) {
        struct site_host *host = &site->hosts[i];
        host->listener = bound_socket(site, i);
        ck_assert_msg(listen(host->listener, SOMAXCONN) == 0, "cannot listen on %s", site_url(site, "/"));
        ck_assert_int_eq(pthread_create(&host->acceptor, NULL, accept_connections, host), 0);
    }
}

void site_stop(struct site *site)
{
    ck_assert(!site->stopped);
    for (int i = 1; i <= site->plan.hosts; i++) {
        shutdown(site->hosts[i].listener, SHUT_RDWR);
        pthread_join(site->hosts[i].acceptor, NULL);
        close(site->hosts[i].listener);
    }
    pthread_mutex_lock(&site->mutex);
    site->stopped = true;
    LIST_EACH(node, &site->exchanges)
        shutdown(CONTAINER_OF(node, struct exchange, node)->fd, SHUT_RDWR);
    while (!list_is_empty(&site->exchanges))
        pthread_cond_wait(&site->changed, &site->mutex);
    pthread_mutex_unlock(&site->mutex);
}

void site_set_routes(struct site *site, const struct site_route *routes)
{
    size_t count = 0;
    while (routes && routes[count].path)
        count++;
    pthread_mutex_lock(&site->mutex);
    site->plan.routes = site->routes = scratch_alloc((count + 1) * sizeof *routes);
    site->uses = scratch_alloc((count + 1) * sizeof *site->uses);
    for (size_t i = 0; i < count; i++)
        site->routes[i] = routes[i];
    pthread_mutex_unlock(&site->mutex);
}

struct site *site_start(struct site_plan plan)
{
    plan.hosts = MAX(plan.hosts, 1);
    ck_assert_int_le(plan.hosts, SITE_MOST_HOSTS);
    signal(SIGPIPE, SIG_IGN);
    struct site *site = scratch_alloc(sizeof *site);
    *site = (struct site){plan, .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,
                          .stopped = true, .hold_after = INT_MAX};
    site->tls = plan.tls ? site_tls_context() : plan.tls_context;
    list_init(&site->exchanges);
    site_set_routes(site, plan.routes);
    for (int attempt = 1; !reserve_port(site); attempt++)
        ck_assert_msg(attempt < PORT_ATTEMPTS, "no port is free on loopback: %s", strerror(errno));
    site_restart(site);
    return site;
}

const struct site_plan *site_plan(const struct site *site)
{
    return &site->plan;
}

/* False if `name`, from between braces, means nothing to us. */
static bool expand_name(const struct site *site, struct str name, struct buf *out)
{
    const char *scheme = site->tls ? "https" : "http";
    uint64_t host;
    if (str_equal(name, STR("port")))
        buf_printf(out, "%d", site->port);
    else if (!str_to_u64(name, &host) || host < 1 || host > (uint64_t)site->plan.hosts)
        return false;
    else if (is_ipv6(site, (int)host))
        buf_printf(out, "%s://[::1]:%d", scheme, site->port);
    else
        buf_printf(out, "%s://127.0.0.%d:%d", scheme, (int)host, site->port);
    return true;
}

const char *site_expand(const struct site *site, const char *text)
{
    struct buf out = {0};
    for (; *text; text++) {
        const char *end = *text == '{' ? strpbrk(text + 1, "{}") : NULL;
        if (end && *end == '}' && expand_name(site, str_between(text + 1, end), &out))
            text = end;
        else
            buf_add_char(&out, *text);
    }
    return scratch_take(&out).ptr;
}

const char *site_url(const struct site *site, const char *path)
{
    return site_expand(site, scratch_printf("%s%s", *path == '/' ? "{1}" : "", path));
}

static void set_hold(struct site *site, int hold_after, bool release)
{
    pthread_mutex_lock(&site->mutex);
    site->hold_after = hold_after;
    site->released |= release;
    pthread_cond_broadcast(&site->changed);
    pthread_mutex_unlock(&site->mutex);
}

void site_hold_after(struct site *site, int count)
{
    set_hold(site, count, false);
}

void site_release(struct site *site)
{
    set_hold(site, INT_MAX, true);
}
