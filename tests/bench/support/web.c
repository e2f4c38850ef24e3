#include "tests/bench/support/web.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/hash.h"
#include "base/log.h"

enum { FIRST_ADDRESS = 0x7f400001, PAGE_FANOUT = 8, HOST_FANOUT = 16, MENU = 20, PROSE = 4 * MIB };

struct client {
    struct bufferevent *stream;
    struct event *timer;
    uint32_t host;
    uint64_t page, large_left;
    bool is_waiting, is_large;
};

static struct web_plan plan;
static struct web self;
static struct buf prose, body;
static uint64_t waiting, large_count;

const char *web_url(const struct web *web, uint32_t host, const char *path)
{
    static char url[128];
    uint32_t address = FIRST_ADDRESS + host;
    snprintf(url, sizeof url, "http://127.%u.%u.%u:%u%s", address >> 16 & 255, address >> 8 & 255,
             address & 255, web->port, path);
    return url;
}

/* A few words are common and most are rare, so that it compresses about as much as real pages do. */
static void write_prose(void)
{
    for (uint64_t i = 0; prose.len < PROSE; i++) {
        uint64_t dice = hash_64(STR("prose"), i),
                 word = hash_64(STR("word"), (dice >> 32) >> (20 + dice % 12));
        if (dice % 7 == 0)
            buf_add(&prose,
                    dice & 256 ? STR("</span></p>\n<p class=\"text\">") : STR("<span class=\"term\">"));
        for (uint64_t letters = 3 + word % 6; letters; letters--)
            buf_add_char(&prose, (char)('a' + (word >>= 6) % 20));
        buf_add_char(&prose, ' ');
    }
}

static void write_page(const struct client *client)
{
    body.len = 0;
    buf_printf(&body, "<!doctype html><meta charset=utf-8><title>%u %ju</title>", client->host,
               (uintmax_t)client->page);
    for (uint64_t i = 0; i < MENU + PAGE_FANOUT; i++) {
        uint64_t page = i < MENU ? i : client->page * PAGE_FANOUT + i - MENU + 1;
        if (page < plan.pages)
            buf_printf(&body, "<a href=\"/%ju\">more</a>\n", (uintmax_t)page);
    }
    for (uint32_t i = 1; client->page == 0 && i <= HOST_FANOUT && client->host * HOST_FANOUT + i < plan.hosts;
         i++)
        buf_printf(&body, "<a href=\"%s\">elsewhere</a>\n",
                   web_url(&self, client->host * HOST_FANOUT + i, "/0"));
    for (uint32_t i = 0; i < plan.cross_links; i++) {
        uint64_t dice = hash_64(buf_str(&body), 0);
        buf_printf(&body, "<a href=\"%s%ju\">see also</a>\n",
                   web_url(&self, (uint32_t)dice % plan.hosts, "/"), (uintmax_t)(dice >> 32) % plan.pages);
    }
    struct str text = str_skip(buf_str(&prose), hash_64(buf_str(&body), 0) % (PROSE / 2));
    buf_add(&body, str_head(text, plan.page_bytes - MIN(body.len, plan.page_bytes)));
}

static struct evbuffer *begin_reply(const struct client *client, const char *type, uint64_t length)
{
    struct evbuffer *out = bufferevent_get_output(client->stream);
    evbuffer_add_printf(out, "HTTP/1.1 200 OK\r\nContent-Type: %s\r\nContent-Length: %ju\r\n\r\n", type,
                        (uintmax_t)length);
    return out;
}

static void send_page(evutil_socket_t fd, short what, void *context)
{
    struct client *client = context;
    (void)fd, (void)what;
    waiting -= client->is_waiting;
    client->is_waiting = false;
    write_page(client);
    evbuffer_add(begin_reply(client, "text/html", body.len), body.ptr, body.len);
    self.score->pages++;
    self.score->pages_during_large += large_count > 0;
}

static void send_more(struct bufferevent *stream, void *context)
{
    struct client *client = context;
    size_t len = MIN(client->large_left, prose.len);
    evbuffer_add_reference(bufferevent_get_output(stream), prose.ptr, len, NULL, NULL);
    client->large_left -= len;
    large_count -= client->is_large && !len;
    client->is_large = len > 0;
}

static void answer(struct client *client, struct str path)
{
    if (str_equal(path, STR("/large"))) {
        begin_reply(client, "application/octet-stream", client->large_left = plan.large_bytes);
        client->is_large = true;
        large_count++;
    } else if (!str_to_u64(str_skip(path, 1), &client->page)) {
        begin_reply(client, "text/plain", 0);
    } else {
        atomic_compare_exchange_strong(&self.score->first_page_at, &(int64_t){0}, clock_now());
        client->is_waiting = true;
        waiting++;
        self.score->most_waiting = MAX(self.score->most_waiting, waiting);
        if (plan.latency)
            event_add(client->timer, &(struct timeval){plan.latency / SECOND, plan.latency % SECOND});
        else
            send_page(-1, 0, client);
    }
}

static void on_read(struct bufferevent *stream, void *client)
{
    struct evbuffer *in = bufferevent_get_input(stream);
    struct str request = {(const char *)evbuffer_pullup(in, -1), evbuffer_get_length(in)};
    if (!str_ends(request, STR("\r\n\r\n")))
        return;
    str_cut(&request, ' ');
    answer(client, str_cut(&request, ' '));
    evbuffer_drain(in, SIZE_MAX);
}

static void on_close(struct bufferevent *stream, short what, void *context)
{
    struct client *client = context;
    (void)what;
    waiting -= client->is_waiting;
    large_count -= client->is_large;
    event_free(client->timer);
    bufferevent_free(stream);
    free(client);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *peer, int len,
                      void *base)
{
    struct sockaddr_in local = {0};
    (void)listener, (void)peer, (void)len;
    getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local});
    struct client *client = mem_zalloc(sizeof *client);
    client->host = ntohl(local.sin_addr.s_addr) - FIRST_ADDRESS;
    client->timer = mem_check(evtimer_new(base, send_page, client));
    client->stream = mem_check(bufferevent_socket_new(base, fd, BEV_OPT_CLOSE_ON_FREE));
    bufferevent_set_max_single_write(client->stream, MIB);
    bufferevent_setcb(client->stream, on_read, send_more, on_close, client);
    bufferevent_enable(client->stream, EV_READ);
}

static _Noreturn void serve(int fd)
{
    struct rlimit files;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_IGN);
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    write_prose();
    struct event_base *base = mem_check(event_base_new());
    mem_check(evconnlistener_new(base, on_accept, base, 0, 0, fd));
    _exit(event_base_dispatch(base));
}

struct web web_start(struct web_plan wanted)
{
    /* Every address of loopback, and of no other device. */
    struct sockaddr_in address = {.sin_family = AF_INET};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo") < 0 ||
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0 ||
        bind(fd, (struct sockaddr *)&address, sizeof address) < 0 || listen(fd, UINT16_MAX) < 0 ||
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) < 0)
        log_fatal("cannot listen on loopback: %s", strerror(errno));
    plan = wanted;
    self.port = ntohs(address.sin_port);
    self.score = mmap(NULL, sizeof *self.score, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if ((self.pid = fork()) == 0)
        serve(fd);
    close(fd);
    return self;
}

void web_stop(struct web *web)
{
    kill(web->pid, SIGKILL);
    waitpid(web->pid, NULL, 0);
    munmap(web->score, sizeof *web->score);
}
