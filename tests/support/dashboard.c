#include "tests/support/dashboard.h"

#include <curl/curl.h>

static size_t collect(char *bytes, size_t size, size_t count, void *buf)
{
    buf_add(buf, (struct str){bytes, size * count});
    return size * count;
}

struct http_reply http_request(const char *method, const char *url, const char *const *headers,
                               const char *body)
{
    struct buf head = {0}, received = {0};
    struct curl_slist *lines = NULL;
    for (; headers && *headers; headers++)
        lines = curl_slist_append(lines, *headers);
    CURL *curl = mem_check(curl_easy_init());
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);
    if (strcmp(method, "POST") == 0)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body ? body : "");
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &head);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &received);
    CURLcode code = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(lines);
    ck_assert_msg(code == CURLE_OK, "%s %s: %s", method, url, curl_easy_strerror(code));
    return (struct http_reply){(int)status, scratch_take(&head), scratch_take(&received)};
}

struct dashboard *dashboard_start(struct test_crawl *crawl, const char *const *arguments)
{
    struct run *run =
        crawl_spawn(crawl, "ringcrawl", run_join(ARGS("serve", "--listen=127.0.0.1:0"), arguments));
    WAIT_UNTIL(run_has_ended(run) || str_ends(run->out, STR("\n")));
    ck_assert_msg(!run->ended, "serve ended: %s", run->err.ptr);

    struct str link = str_trim(run->out), rest = str_skip(link, str_find_last_char(link, ':') + 1);
    struct str port = str_cut(&rest, '/');
    str_cut(&rest, '=');
    struct dashboard *dashboard = scratch_alloc(sizeof *dashboard);
    *dashboard = (struct dashboard){
        run, scratch_copy(link).ptr, scratch_printf("http://127.0.0.1:%.*s", STR_ARG(port)),
        scratch_copy(rest).ptr, scratch_printf("Authorization: Bearer %.*s", STR_ARG(rest))};
    return dashboard;
}

struct http_reply dashboard_request(const struct dashboard *dashboard, const char *method, const char *path,
                                    const char *const *headers)
{
    return http_request(method, scratch_printf("%s%s", dashboard->origin, path), headers, NULL);
}

json_t *dashboard_json(const struct dashboard *dashboard, const char *path)
{
    struct http_reply reply = GET(dashboard, path);
    ck_assert_msg(reply.status == 200, "%s answered %d: %s", path, reply.status, reply.body.ptr);
    return json_array_get(crawl_parse_rows(reply.body), 0);
}

json_t *dashboard_report(const struct dashboard *dashboard, const char *path)
{
    WAIT_UNTIL(json_is_true(json_object_get(dashboard_json(dashboard, path), "current")));
    return json_object_get(dashboard_json(dashboard, path), "result");
}

void dashboard_stop(struct dashboard *dashboard)
{
    kill(dashboard->run->pid, SIGTERM);
    run_expect(dashboard->run, EXIT_DONE);
}
