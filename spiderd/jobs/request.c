#include "spiderd/jobs/request.h"

#include "proc/modules.h"
#include "spiderd/jobs/secrets.h"
#include "store/pages.h"
#include "web/http/headers.h"
#include "web/robots/robots.h"

enum {
    LONGEST_REFERER = 4096,
    MOST_MALFORMED = 2, /* after so many such responses, a hostname gets the lenient client at once */
};

struct draft {
    struct request *request;
    const struct job *job;
    const struct secrets *secrets;
};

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

/* Adds a header that is sent, but not stored. */
static void add_secret(struct request *request, struct str name, struct str value)
{
    add_line(&request->headers, name, value);
}

/* Adds a header of our own, unless the user has given one of that name. A value that came from a server, such
 * as an ETag, may hold a line break, and is then left out. */
static void add(struct draft *draft, struct str name, struct str value)
{
    if (!value.len || users_header(draft->secrets, COUNT_OF(draft->secrets->headers), name) ||
        str_find_char(value, '\n') != STR_NONE || str_find_char(value, '\r') != STR_NONE)
        return;
    add_secret(draft->request, name, value);
    add_line(&draft->request->stored, name, value);
}

/* As a browser does: the whole URL to the same origin, only the origin to another, and nothing from https to
 * http. */
static void add_referer(struct draft *draft, struct txn *txn)
{
    const struct job *job = draft->job;
    struct url_entry from;
    if (!job_is_page(job) || !job->route.via || !urls_get(txn, job->route.via, &from) ||
        (url_is_https(&from.url) && !url_is_https(&job->url)))
        return;
    bool is_whole = url_same_origin(&from.url, &job->url) && from.url.text.len <= LONGEST_REFERER;
    add(draft, STR("Referer"), is_whole ? from.url.text : str_head(from.url.text, from.url.path + 1));
}

static void add_conditions(struct draft *draft, struct txn *txn)
{
    struct page old;
    if (draft->job->purpose != JOB_URL || !draft->job->old_page)
        return;
    pages_need(txn, draft->job->old_page, &old);
    if (old.row.status != 200 || old.row.truncation)
        return;
    add(draft, STR("If-None-Match"), headers_get(old.head, STR("ETag")));
    add(draft, STR("If-Modified-Since"), headers_get(old.head, STR("Last-Modified")));
}

/* There may be only one Cookie header, so the user's and the jar's are joined. */
static void add_cookies(struct draft *draft)
{
    struct buf joined = {0}, *value = &joined;
    const char *users = users_header(draft->secrets, COUNT_OF(draft->secrets->headers), STR("Cookie"));
    cookie_header(&draft->job->origin->hostname->domain->jar, draft->job->url.text, clock_wall(), value);
    if (users)
        buf_printf(value, "%s%.*s", value->len ? "; " : "",
                   STR_ARG(str_trim(str_of(strchr(users, ':') + 1))));
    if (value->len)
        add_secret(draft->request, STR("Cookie"), buf_str(value));
    buf_free(value);
}

static void add_users_headers(struct draft *draft)
{
    for (size_t rank = 0; rank < COUNT_OF(draft->secrets->headers); rank++) {
        const struct texts *headers = draft->secrets->headers[rank];
        for (size_t i = 0; headers && i < headers->count; i++) {
            struct str name = name_of(headers->items[i]);
            if (!str_equal_nocase(name, STR("Cookie")) && !users_header(draft->secrets, rank, name))
                add_secret(draft->request, name, str_trim(str_of(headers->items[i] + name.len + 1)));
        }
    }
}

static void remove_line(struct buf *lines, struct str name)
{
    for (struct str rest = buf_str(lines); rest.len;) {
        struct str line = str_cut(&rest, '\n'), value = line;
        if (str_equal_nocase(str_cut(&value, ':'), name)) {
            char *start = lines->ptr + (line.ptr - lines->ptr);
            memmove(start, start + line.len + 1, rest.len);
            lines->len -= line.len + 1;
            return;
        }
    }
}

/* A line with no value is not sent, and keeps curl from adding its own. */
static void set_for_module(void *context, struct str name, struct str value)
{
    struct request *request = context;
    remove_line(&request->stored, name);
    remove_line(&request->headers, name);
    add_secret(request, name, value);
}

static void write_headers(struct request *request, const struct job *job, const struct secrets *secrets)
{
    struct draft draft = {request, job, secrets};
    struct txn *txn = spider_txn(job->origin->spider);
    buf_reserve(&request->stored, 500);
    buf_reserve(&request->headers, 500);
    buf_add(&request->stored, STR("GET "));
    buf_add(&request->stored, url_path_and_query(&job->url));
    buf_add(&request->stored, STR(" HTTP/1.1\r\n"));
    add_line(&request->stored, STR("Host"), url_host(&job->url));
    add(&draft, STR("User-Agent"), str_of(origin_options(job->origin)->user_agent));
    add(&draft, STR("Accept"),
        job->route.embeds || !job_is_page(job) ? STR("*/*")
                                               : STR("text/html,application/xhtml+xml,*/*;q=0.8"));
    add(&draft, STR("Accept-Encoding"), STR("gzip, deflate, br, zstd"));
    add_referer(&draft, txn);
    add_conditions(&draft, txn);
    buf_add(&request->stored, STR("\r\n"));
    add_cookies(&draft);
    add_users_headers(&draft);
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

void request_build(struct request *request, const struct job *job, const struct fetch_endpoint *endpoint)
{
    const struct options *options = origin_options(job->origin);
    struct secrets secrets = secrets_for(job);
    *request = (struct request){.ignores_robots = options->robots == ROBOTS_IGNORE};
    write_headers(request, job, &secrets);
    request->fetch = (struct fetch_request){
        .url = job->url,
        .headers = buf_str(&request->headers),
        .user = secrets.user,
        .password = secrets.password,
        .endpoint = *endpoint,
        .tls = {.insecure = options->insecure,
                .ca_certificate = spider_options(job->origin->spider)->ca_certificate},
        .client = client_for(job),
        .key = job->owner->id,
        .timeout = options->timeout,
        .max_time = options->max_time,
        .max_size = job->purpose == JOB_URL ? options->max_page_size : ROBOTS_MAX_SIZE + 1,
        .in_memory = job->purpose != JOB_URL,
        .needs_whole = job->purpose == JOB_ROBOTS,
    };
}

void request_free(struct request *request)
{
    buf_free(&request->stored);
    buf_free(&request->headers);
}
