#include "spiderd/jobs/request.h"

#include <openssl/evp.h>
#include <stdlib.h>

#include "proc/modules.h"
#include "store/pages.h"
#include "web/http/headers.h"

enum { LONGEST_REFERER = 4096 };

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

static void add_line(struct buf *out, struct str name, struct str value, struct str end)
{
    buf_add(out, name);
    buf_add(out, STR(": "));
    buf_add(out, value);
    buf_add(out, end);
}

static void add_secret(struct request *request, struct str name, struct str value)
{
    add_line(&request->text, name, value, (struct str){"", 1});
    request->count++;
}

/* One of our own, unless the user has one in its place. A value from a server may have been folded. */
static void add(struct draft *draft, struct str name, struct str value)
{
    if (!value.len || users_header(draft->secrets, COUNT_OF(draft->secrets->headers), name) ||
        str_find_char(value, '\n') != STR_NONE || str_find_char(value, '\r') != STR_NONE)
        return;
    add_secret(draft->request, name, value);
    add_line(&draft->request->stored, name, value, STR("\r\n"));
}

/* As a browser does: the page within an origin, only the origin across, and nothing from https to http. */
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
    struct buf *value = &draft->request->value;
    const char *users = users_header(draft->secrets, COUNT_OF(draft->secrets->headers), STR("Cookie"));
    value->len = 0;
    cookie_header(&draft->job->origin->hostname->domain->jar, draft->job->url.text, clock_wall(), value);
    if (users)
        buf_printf(value, "%s%.*s", value->len ? "; " : "",
                   STR_ARG(str_trim(str_of(strchr(users, ':') + 1))));
    if (value->len)
        add_secret(draft->request, STR("Cookie"), buf_str(value));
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

/* Returns whether there was such a line. */
static bool remove_line(struct buf *lines, char end, struct str name)
{
    for (struct str rest = buf_str(lines); rest.len;) {
        struct str line = str_cut(&rest, end), value = line;
        if (str_equal_nocase(str_cut(&value, ':'), name)) {
            char *start = lines->ptr + (line.ptr - lines->ptr);
            memmove(start, start + line.len + 1, rest.len);
            lines->len -= line.len + 1;
            return true;
        }
    }
    return false;
}

/* A line with no value is not sent, and keeps curl from adding its own. */
static void set_for_module(void *context, struct str name, struct str value)
{
    struct request *request = context;
    remove_line(&request->stored, '\n', name);
    request->count -= remove_line(&request->text, '\0', name);
    add_secret(request, name, value);
}

/* curl only reads the list, so it can lie in our own memory. */
static void link_lines(struct request *request)
{
    if (request->capacity < request->count)
        request->nodes =
            mem_resize(request->nodes, request->capacity = request->count, sizeof *request->nodes);
    char *line = request->text.ptr;
    for (size_t i = 0; i < request->count; i++, line += strlen(line) + 1)
        request->nodes[i] = (struct curl_slist){line, i + 1 < request->count ? &request->nodes[i + 1] : NULL};
    request->lines = request->count ? request->nodes : NULL;
}

void request_build(struct request *request, const struct job *job, const struct secrets *secrets)
{
    struct draft draft = {request, job, secrets};
    struct txn *txn = spider_txn(job->origin->spider);
    request->stored.len = request->text.len = request->count = 0;
    buf_add(&request->stored, STR("GET "));
    buf_add(&request->stored, url_path_and_query(&job->url));
    buf_add(&request->stored, STR(" HTTP/1.1\r\n"));
    add_line(&request->stored, STR("Host"), url_host(&job->url), STR("\r\n"));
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
    link_lines(request);
}

static void add_login(struct buf *out, const struct secrets *secrets)
{
    struct buf login = {0};
    buf_printf(&login, "%s:%s", secrets->user, secrets->password ? secrets->password : "");
    buf_add(out, STR("Authorization: Basic "));
    uint8_t *room = (uint8_t *)buf_reserve(out, 2 * login.len + 4);
    out->len += (size_t)EVP_EncodeBlock(room, (const uint8_t *)login.ptr, (int)login.len);
    buf_add(out, STR("\r\n"));
    buf_free(&login);
}

struct str request_text(struct request *request, const struct job *job, const struct secrets *secrets)
{
    struct buf *out = &request->value;
    out->len = 0;
    buf_printf(out, "GET %.*s HTTP/1.1\r\n", STR_ARG(url_path_and_query(&job->url)));
    if (!users_header(secrets, COUNT_OF(secrets->headers), STR("Host")))
        add_line(out, STR("Host"), url_host(&job->url), STR("\r\n"));
    if (secrets->user && !users_header(secrets, COUNT_OF(secrets->headers), STR("Authorization")))
        add_login(out, secrets);
    for (const struct curl_slist *line = request->lines; line; line = line->next)
        if (!str_ends(str_of(line->data), STR(": "))) /* as with curl, an empty one only takes ours away */
            buf_printf(out, "%s\r\n", line->data);
    buf_add(out, STR("Connection: close\r\n\r\n"));
    return buf_str(out);
}

void request_free(struct request *request)
{
    buf_free(&request->stored);
    buf_free(&request->text);
    buf_free(&request->value);
    free(request->nodes);
}
