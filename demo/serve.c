/* serve - the web server behind `make run`: the files of one folder, on a free port of loopback.
 * It prints its URL once it listens, and serves until it is killed. */
#include <arpa/inet.h>
#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

#define ADDRESS "127.0.0.1"

static const struct {
    const char *ending, *type;
} types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css"},
    {".svg", "image/svg+xml"},
    {".txt", "text/plain"},
};

static const char *type_of(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (str_ends(name, str_of(types[i].ending)))
            return types[i].type;
    return "application/octet-stream";
}

static void send_file(struct evhttp_request *request, const char *name, struct str contents)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type", type_of(str_of(name)));
    evbuffer_add(evhttp_request_get_output_buffer(request), contents.ptr, contents.len);
    evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

static void redirect_to_folder(struct evhttp_request *request, struct str path)
{
    struct buf location = {0};
    buf_printf(&location, "%.*s/", STR_ARG(path));
    evhttp_add_header(evhttp_request_get_output_headers(request), "Location", buf_cstr(&location));
    evhttp_send_reply(request, HTTP_MOVEPERM, "Moved Permanently", NULL);
    buf_free(&location);
}

static void answer(struct evhttp_request *request, void *unused)
{
    (void)unused;
    struct str path = str_of(evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)));
    struct buf name = {0}, contents = {0};
    buf_printf(&name, "./%.*s%s", STR_ARG(path), str_ends(path, STR("/")) ? "index.html" : "");
    bool inside = str_find(path, STR("..")) == STR_NONE;
    if (inside && file_read(buf_cstr(&name), &contents))
        send_file(request, buf_cstr(&name), buf_str(&contents));
    else if (inside && errno == EISDIR)
        redirect_to_folder(request, path);
    else
        evhttp_send_error(request, HTTP_NOTFOUND, NULL);
    buf_free(&name);
    buf_free(&contents);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        log_usage("usage: serve FOLDER");
    if (chdir(argv[1]) != 0)
        log_fatal("cannot serve %s: %s", argv[1], strerror(errno));
    signal(SIGPIPE, SIG_IGN);

    struct event_base *loop = mem_check(event_base_new());
    struct evhttp *server = mem_check(evhttp_new(loop));
    struct evhttp_bound_socket *listener = evhttp_bind_socket_with_handle(server, ADDRESS, 0);
    struct sockaddr_in address = {0};
    socklen_t size = sizeof address;
    if (!listener ||
        getsockname(evhttp_bound_socket_get_fd(listener), (struct sockaddr *)&address, &size) != 0)
        log_fatal("cannot listen on " ADDRESS ": %s", strerror(errno));
    evhttp_set_gencb(server, answer, NULL);
    printf("http://" ADDRESS ":%d/\n", ntohs(address.sin_port));
    fflush(stdout);
    return event_base_dispatch(loop) != 0;
}
