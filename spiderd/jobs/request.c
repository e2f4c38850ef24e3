#include "spiderd/jobs/request.h"

#include "proc/modules.h"
#include "spiderd/jobs/cookies.h"
#include "spiderd/origin_cache.h"
#include "web/http/headers.h"
#include "web/http/media_list.h"

/* After so many malformed responses, a hostname gets the lenient client at once. */
enum { MOST_MALFORMED = 2 };

static struct str name_of(const char *header)
{
    struct str rest = str_of(header);
    return str_cut(&rest, ':');
}

/* The user's header of that name among the first `ranks` lists, or NULL. */
static const char *users_header(const struct secrets *secrets, size_t ranks, struct str name)
{
    for (size_t rank = 0; rank < ranks; rank++)
        for (size_t i = 0; secrets->headers[rank] && i < secrets->headers[rank]->count; i++)
            if (str_equal_nocase(name_of(secrets->headers[rank]->items[i]), name))
                return secrets->headers[rank]->items[i];
    return NULL;
}

static void add_line(struct buf *out, struct str name, struct str value)
{
    buf_add(out, name);
    buf_add(out, STR(": "));
    buf_add(out, value);
    buf_add(out, STR("\r\n"));
}

/* The line with that header, with its line break, or an empty str. */
static struct str find_line(const struct buf *lines, struct str name)
{
    for (struct str rest = buf_str(lines); rest.len;) {
        struct str line = str_cut(&rest, '\n');
        if (line.len > name.len && line.ptr[name.len] == ':' &&
            str_equal_nocase(str_head(line, name.len), name))
            return (struct str){line.ptr, line.len + 1};
    }
    return STR("");
}

bool request_add_secret(struct request *request, struct str name, struct str value)
{
    if (!value.len || find_line(&request->headers, name).len ||
        users_header(&request->secrets, COUNT_OF(request->secrets.headers), name) ||
        str_find_char(value, '\n') != STR_NONE || str_find_char(value, '\r') != STR_NONE)
        return false;
    add_line(&request->headers, name, value);
    return true;
}

void request_add_header(struct request *request, struct str name, struct str value)
{
    if (request_add_secret(request, name, value))
        add_line(&request->stored, name, value);
}

void request_make_anonymous(struct request *request)
{
    request->is_anonymous = true;
    request->secrets = (struct secrets){0};
    request->fetch.user = request->fetch.password = NULL;
    request->fetch.uses_digest = false;
    request->fetch.tls.certificate = request->fetch.tls.private_key = NULL;
}

static bool has_cookie(struct str cookies, struct str name)
{
    while (cookies.len) {
        struct str cookie = str_trim(str_cut(&cookies, ';'));
        if (str_equal(str_cut(&cookie, '='), name))
            return true;
    }
    return false;
}

static void add_missing_cookies(struct buf *value, struct str more)
{
    for (size_t known = value->len; more.len;) {
        struct str cookie = str_trim(str_cut(&more, ';')), rest = cookie;
        if (!has_cookie(str_head(buf_str(value), known), str_cut(&rest, '=')))
            buf_printf(value, "%s%.*s", value->len ? "; " : "", STR_ARG(cookie));
    }
}

/* There may be only one Cookie header, so the user's and the jar's are joined. */
static void add_cookies(struct request *request, const struct job *job)
{
    struct buf joined = {0}, *value = &joined;
    const char *users = users_header(&request->secrets, COUNT_OF(request->secrets.headers), STR("Cookie"));
    cookie_header(&origin_cached(job->origin)->cookies->jar, job->url.text, clock_wall(), value);
    if (users)
        buf_printf(value, "%s%.*s", value->len ? "; " : "",
                   STR_ARG(str_trim(str_of(strchr(users, ':') + 1))));
    add_missing_cookies(value, request->more_cookies);
    if (value->len)
        add_line(&request->headers, STR("Cookie"), buf_str(value));
    buf_free(value);
}

static void add_users_headers(struct request *request)
{
    const struct secrets *secrets = &request->secrets;
    for (size_t rank = 0; rank < COUNT_OF(secrets->headers); rank++) {
        const struct texts *headers = secrets->headers[rank];
        for (size_t i = 0; headers && i < headers->count; i++) {
            struct str name = name_of(headers->items[i]);
            if (!str_equal_nocase(name, STR("Cookie")) && !users_header(secrets, rank, name))
                add_line(&request->headers, name, str_trim(str_of(headers->items[i] + name.len + 1)));
        }
    }
}

static void remove_line(struct buf *lines, struct str name)
{
    struct str line = find_line(lines, name);
    if (!line.len)
        return;
    size_t start = (size_t)(line.ptr - lines->ptr);
    lines->len -= line.len;
    memmove(lines->ptr + start, line.ptr + line.len, lines->len - start);
}

/* A line with no value is not sent, and keeps curl from adding its own. */
static void set_for_module(void *context, struct str name, struct str value)
{
    struct request *request = context;
    remove_line(&request->stored, name);
    remove_line(&request->headers, name);
    add_line(&request->headers, name, value);
}

static void write_headers(struct request *request, const struct job *job)
{
    buf_reserve(&request->stored, 500);
    buf_reserve(&request->headers, 500);
    buf_add(&request->stored, job->method ? str_of(job->method) : STR("GET"));
    buf_add(&request->stored, STR(" "));
    buf_add(&request->stored, url_path_and_query(&job->url));
    buf_add(&request->stored, STR(" HTTP/1.1\r\n"));
    add_line(&request->stored, STR("Host"), url_host(&job->url));
    struct str agent = str_of(origin_options(job->origin)->user_agent);
    request_add_header(request, STR("User-Agent"), agent);
    if (job->kind->prepare)
        job->kind->prepare(job, request);
    if (request->is_anonymous) /* the user's own User-Agent header may have gone with the others */
        request_add_header(request, STR("User-Agent"), agent);
    request_add_header(request, STR("Accept"), STR("*/*"));
    request_add_header(request, STR("Accept-Encoding"), STR("gzip, deflate, br, zstd"));
    buf_add(&request->stored, STR("\r\n"));
    if (!request->is_anonymous)
        add_cookies(request, job);
    add_users_headers(request);
    if (modules_have.request)
        modules_request(job->url.text, set_for_module, request);
}

static enum fetch_client client_for(const struct job *job)
{
    const struct hostname *hostname = job->origin->hostname;
    if (job->lenient || hostname->malformed >= MOST_MALFORMED)
        return FETCH_LENIENT;
    return hostname->avoid_http2 ? FETCH_HTTP1 : FETCH_ANY_HTTP;
}

/* Only for a success: the type of a redirect or an error page says nothing about what the URL holds. */
static bool has_wanted_type(struct str head, struct str excluded)
{
    return headers_status(head) / 100 != 2 || !media_list_has(excluded, headers_content_type(head).media);
}

static void exclude_types(struct request *request, const struct texts *lists)
{
    for (size_t i = 0; i < lists->count; i++)
        buf_printf(&request->excluded_types, "%s,", lists->items[i]);
    request->fetch.wants_body = has_wanted_type;
    request->fetch.wants_body_argument = buf_str(&request->excluded_types);
}

bool request_was_excluded(const struct request *request, const struct fetch_response *response)
{
    return response->error.fault == FETCH_UNWANTED && request->fetch.wants_body == has_wanted_type;
}

void request_build(struct request *request, const struct job *job, const struct fetch_endpoint *endpoint)
{
    const struct options *options = origin_options(job->origin);
    *request =
        (struct request){.ignores_robots = options->robots == ROBOTS_IGNORE, .secrets = secrets_for(job)};
    request->fetch = (struct fetch_request){
        .method = job->method,
        .url = job->url,
        .user = request->secrets.user,
        .password = request->secrets.password,
        .uses_digest = request->secrets.user && job->origin->hostname->wants_digest,
        .endpoint = *endpoint,
        .tls = {.insecure = options->insecure,
                .ca_certificate = spider_options(job->spider)->ca_certificate,
                .certificate = request->secrets.certificate,
                .private_key = request->secrets.private_key},
        .client = client_for(job),
        .key = origin_cached(job->owner)->id,
        .timeout = options->timeout,
        .max_time = options->max_time,
        .max_size = options->max_page_size,
    };
    if (job_is_page(job) && options->exclude_type.count)
        exclude_types(request, &options->exclude_type);
    write_headers(request, job);
    request->fetch.headers = buf_str(&request->headers);
    if (request->stores_body)
        buf_add(&request->stored, request->fetch.body);
}

void request_free(struct request *request)
{
    buf_free(&request->stored);
    buf_free(&request->headers);
    buf_free(&request->excluded_types);
}
