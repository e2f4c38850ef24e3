/* serve - listen for the dashboard's requests until a signal ends it. */
#include <errno.h>
#include <event2/listener.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/serve/server.h"

#define USUAL_HOST "127.0.0.1"
#define USUAL_PORT "8320"

enum { LONGEST_HEAD = 128 * KIB, LONGEST_BODY = 4 * KIB, IDLE_SECONDS = 60 };

struct place {
    char host[NI_MAXHOST], port[NI_MAXSERV];
    struct address address;
};

/* HOST:PORT, [IPV6]:PORT, or either half. */
static struct place read_place(const char *given)
{
    struct str host = str_of(given ? given : USUAL_HOST), port = STR(USUAL_PORT);
    size_t colon = str_find_last_char(host, ':');
    uint64_t number;
    if (str_to_u64(host, &number)) {
        port = host;
        host.len = 0;
    } else if (colon != STR_NONE && !str_ends(host, STR("]"))) {
        port = str_skip(host, colon + 1);
        host.len = colon;
    }
    bool bracketed = str_starts(host, STR("[")) && str_ends(host, STR("]"));
    if (!str_to_u64(port, &number) || number > UINT16_MAX ||
        (!bracketed && str_find_char(host, ':') != STR_NONE))
        log_usage("--listen takes an address and a port, such as " USUAL_HOST ":" USUAL_PORT
                  " or [::1]:" USUAL_PORT);
    if (bracketed)
        host = str_skip(str_head(host, host.len - 1), 1);
    struct place place = {0};
    str_copy_to(place.host, sizeof place.host, host.len ? host : STR(USUAL_HOST));
    snprintf(place.port, sizeof place.port, "%u", (unsigned)number);
    return place;
}

/* Fills in the address and the port that it got. */
static struct evconnlistener *listen_at(struct event_base *base, struct place *place)
{
    struct addrinfo *found;
    int code = getaddrinfo(place->host, place->port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code)
        log_fatal("cannot find %s: %s; choose another address with --listen", place->host,
                  gai_strerror(code));
    struct evconnlistener *listener = evconnlistener_new_bind(
        base, NULL, NULL, LEV_OPT_REUSEABLE | LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, -1,
        found->ai_addr, (int)found->ai_addrlen);
    if (!listener)
        log_fatal("cannot listen on %s, port %s: %s; choose another with --listen", place->host, place->port,
                  strerror(errno));
    getsockname(evconnlistener_get_fd(listener), found->ai_addr, &found->ai_addrlen);
    getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, place->port, sizeof place->port, NI_NUMERICSERV);
    address_from_sockaddr(found->ai_addr, &place->address);
    freeaddrinfo(found);
    return listener;
}

static void choose_token(struct guard *guard, const char *path)
{
    if (!path) {
        guard_make_token(guard);
        return;
    }
    struct buf text = {0};
    struct error error;
    if (!file_read(path, &text))
        log_usage("--token-file: cannot read %s: %s", path, strerror(errno));
    if (!guard_set_token(guard, str_trim(buf_str(&text)), &error))
        log_usage("--token-file: %s", error.text);
    buf_free(&text);
}

static void add_host(struct buf *out, const char *host)
{
    buf_printf(out, strchr(host, ':') ? "[%s]" : "%s", host);
}

/* A name from --host means that a proxy or a tunnel leads here, so others can reach even a loopback address.
 */
static void choose_names(struct guard *guard, struct buf *names, const struct place *place, const char *more)
{
    char machine[NI_MAXHOST] = "";
    guard->reading_needs_token = more || address_classify(place->address) != ADDRESS_LOOPBACK;
    if (guard->reading_needs_token)
        gethostname(machine, sizeof machine - 1);
    add_host(names, place->host);
    buf_printf(names, ",%s,%s", machine, more ? more : "");
    guard->names = buf_str(names);
}

static void announce(const struct server *server, const struct place *place)
{
    struct buf host = {0};
    bool is_everywhere = address_classify(place->address) == ADDRESS_UNROUTABLE;
    add_host(&host, is_everywhere ? "localhost" : place->host);
    printf("http://%s:%s/?token=%s\n", buf_cstr(&host), place->port, server->guard.token);
    fflush(stdout);
    fprintf(stderr, "Serving %s%s. %s needs the token in that link. Ctrl-C ends this, and not the crawl.\n",
            server->crawl.directory, is_everywhere ? " on all addresses" : "",
            server->guard.reading_needs_token ? "Even reading" : "Changing anything");
    buf_free(&host);
}

/* 0 if there is none. */
static ino_t store_identity(const struct crawl *crawl)
{
    struct stat file;
    char *path = crawl_path(crawl, "data.mdb");
    bool exists = stat(path, &file) == 0;
    free(path);
    return exists ? file.st_ino : 0;
}

/* People remove a directory and crawl afresh, with the dashboard still open. */
static void follow_directory(struct server *server)
{
    const char *directory = server->crawl.directory;
    ino_t identity = store_identity(&server->crawl);
    struct error error;
    struct store *trial = identity == server->identity ? NULL : store_open(directory, STORE_READ, &error);
    if (!trial)
        return;
    store_close(trial);
    crawl_close(&server->crawl);
    crawl_open(&server->crawl, directory, STORE_READ);
    server->identity = identity;
}

static void answer(struct evhttp_request *http, void *server)
{
    follow_directory(server);
    routes_answer(server, http);
}

static void leave_loop(int number, short events, void *base)
{
    (void)number;
    (void)events;
    event_base_loopbreak(base);
}

static struct evhttp *start_http(struct event_base *base, struct evconnlistener *listener,
                                 struct server *server)
{
    struct evhttp *http = mem_check(evhttp_new(base));
    evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST);
    evhttp_set_max_headers_size(http, LONGEST_HEAD);
    evhttp_set_max_body_size(http, LONGEST_BODY);
    evhttp_set_timeout(http, IDLE_SECONDS);
    evhttp_set_gencb(http, answer, server);
    mem_check(evhttp_bind_listener(http, listener));
    return http;
}

static void serve(struct server *server, struct event_base *base, const struct place *place)
{
    struct event *interrupt = mem_check(evsignal_new(base, SIGINT, leave_loop, base));
    struct event *terminate = mem_check(evsignal_new(base, SIGTERM, leave_loop, base));
    event_add(interrupt, NULL);
    event_add(terminate, NULL);
    signal(SIGPIPE, SIG_IGN);
    jobs_init(&server->jobs, base, server->crawl.directory);
    announce(server, place);

    event_base_dispatch(base);

    jobs_end(&server->jobs);
    report_free(&server->summary);
    report_free(&server->hosts);
    report_free(&server->shapes);
    report_free(&server->broken);
    report_free(&server->changes);
    event_free(interrupt);
    event_free(terminate);
}

static enum exit_code run(struct args *args)
{
    struct server server = {0};
    struct buf names = {0};
    struct place place = read_place(args_value(args, "listen"));
    choose_token(&server.guard, args_value(args, "token-file"));
    crawl_open(&server.crawl, args->dir, STORE_READ);
    server.identity = store_identity(&server.crawl);
    struct event_base *base = mem_check(event_base_new());
    struct evhttp *http = start_http(base, listen_at(base, &place), &server);
    choose_names(&server.guard, &names, &place, args_value(args, "host"));

    serve(&server, base, &place);

    evhttp_free(http);
    event_base_free(base);
    crawl_close(&server.crawl);
    buf_free(&names);
    return EXIT_DONE;
}

const struct command command_serve = {
    .name = "serve",
    .operands = "",
    .summary = "show a crawl in a browser, and serve its metrics to Prometheus",
    .about = "It prints the link to the dashboard, with a token. Changing anything needs that\n"
             "token. So does reading, with --host or on another address than loopback.\n"
             "The metrics are at /metrics.\n",
    .examples = "  ringcrawl serve\n"
                "  ringcrawl serve --listen 0.0.0.0:8320 --token-file /etc/ringcrawl/token\n",
    .flags =
        (const struct flag[]){
            {"listen", "ADDRESS:PORT",
             "where to listen (default: " USUAL_HOST ":" USUAL_PORT "); port 0 is any", NULL},
            {"host", "NAME,...", "further names by which browsers reach it", NULL},
            {"token-file", "FILE", "take the token from a file, instead of making a new one", NULL},
            {0}},
    .run = run,
};
