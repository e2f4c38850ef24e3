/* routes - take a request past the guard, to the answer for its path. */
#include <event2/bufferevent.h>

#include "cli/serve/reply.h"

struct endpoint {
    const char *path;
    enum { READS, CHANGES } effect;
    void (*answer)(struct call *call);
};

static void answer_page(struct call *call)
{
    assets_answer(call->http, "/index.html", HTTP_OK);
}

/* Only a request with the right token gets this far, which is all that the page wants to know. */
static void answer_token(struct call *call)
{
    reply_send(call->http, HTTP_OK, "application/json", STR("{}"));
}

static const struct endpoint routes[] = {
    {"/", READS, answer_page},
    {"/index.html", READS, answer_page},
    {"/metrics", READS, metrics_answer},
    {"/api/status", READS, live_answer_status},
    {"/api/summary", READS, summary_answer},
    {"/api/timeline", READS, live_answer_timeline},
    {"/api/why", READS, explain_answer},
    {"/api/urls", READS, search_answer},
    {"/api/hosts", READS, hosts_answer},
    {"/api/shapes", READS, shapes_answer},
    {"/api/broken", READS, broken_answer},
    {"/api/changes", READS, changes_answer},
    {"/api/diff", READS, changes_answer_diff},
    {"/api/token", CHANGES, answer_token},
    {"/api/pause", CHANGES, actions_answer_pause},
    {"/api/resume", CHANGES, actions_answer_resume},
    {"/api/stop", CHANGES, actions_answer_stop},
    {"/api/pools", CHANGES, actions_answer_pools},
    {"/api/replace", CHANGES, actions_answer_replace},
};

static const struct endpoint *find_route(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].path, path) == 0)
            return &routes[i];
    return NULL;
}

static struct str header(const struct call *call, const char *name)
{
    return str_of(evhttp_find_header(evhttp_request_get_input_headers(call->http), name));
}

static struct guard_request describe(const struct call *call)
{
    struct guard_request request = {
        .host = header(call, "Host"),
        .origin = header(call, "Origin"),
        .fetch_site = header(call, "Sec-Fetch-Site"),
        .fetch_mode = header(call, "Sec-Fetch-Mode"),
        .authorization = header(call, "Authorization"),
        .token = reply_parameter(call, "token"),
    };
    struct sockaddr_storage ours;
    int fd = bufferevent_getfd(evhttp_connection_get_bufferevent(evhttp_request_get_connection(call->http)));
    if (getsockname(fd, (struct sockaddr *)&ours, &(socklen_t){sizeof ours}) == 0)
        address_from_sockaddr((struct sockaddr *)&ours, &request.called);
    return request;
}

/* The page holds nothing of the crawl, and can ask for the token. */
static void refuse_without_token(const struct call *call, const struct endpoint *route)
{
    if (route->answer == answer_page)
        assets_answer(call->http, "/index.html", HTTP_UNAUTHORIZED);
    else
        reply_error(call->http, HTTP_UNAUTHORIZED,
                    "this needs the token that `ringcrawl serve` printed, as `Authorization: Bearer TOKEN`");
}

static void follow(struct call *call, const struct endpoint *route, const struct guard_request *request)
{
    const struct guard *guard = &call->server->guard;
    bool changes = route->effect == CHANGES;
    if ((changes || guard->reading_needs_token) && !guard_has_token(guard, request)) {
        refuse_without_token(call, route);
    } else if (changes != (evhttp_request_get_command(call->http) == EVHTTP_REQ_POST)) {
        evhttp_add_header(evhttp_request_get_output_headers(call->http), "Allow",
                          changes ? "POST" : "GET, HEAD");
        reply_error(call->http, HTTP_BADMETHOD, "%s takes %s", route->path, changes ? "POST" : "GET");
    } else {
        route->answer(call);
    }
}

void routes_answer(struct server *server, struct evhttp_request *http)
{
    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(http);
    const char *path = evhttp_uri_get_path(uri), *query = evhttp_uri_get_query(uri);
    struct call call = {.server = server, .http = http};
    bool understood = evhttp_parse_query_str(query ? query : "", &call.query) == 0 && path;
    struct guard_request request = describe(&call);
    const struct endpoint *route = understood ? find_route(path) : NULL;

    if (!guard_knows_host(&call.server->guard, &request))
        reply_error(http, HTTP_FORBIDDEN, "that Host is not a name of this dashboard; --host adds one");
    else if (guard_is_foreign(&request))
        reply_error(http, HTTP_FORBIDDEN, "pages of other origins may not use this dashboard");
    else if (!understood)
        reply_error(http, HTTP_BADREQUEST, "a query is NAME=VALUE&NAME=VALUE");
    else if (route)
        follow(&call, route, &request);
    else if (evhttp_request_get_command(http) == EVHTTP_REQ_POST || !assets_answer(http, path, HTTP_OK))
        reply_error(http, HTTP_NOTFOUND, "there is nothing at this path");
    evhttp_clear_headers(&call.query);
}
