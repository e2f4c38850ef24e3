#include "spiderd/fetch/easy.h"

#include <stdio.h>

#include "base/clock.h"
#include "spiderd/fetch/descriptors.h"

static void append(struct curl_slist **list, const char *line)
{
    *list = mem_check(curl_slist_append(*list, line));
}

static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)context, (void)purpose;
    return descriptors_socket(address->family, address->socktype, address->protocol);
}

/* From 8.21, libcurl changes the case of escapes, as in /%d0%b0/ to /%D0%B0/. A server that redirects to its
 * own spelling would then never give the page. But a Digest signs libcurl's spelling, so that must be sent.
 */
static void keep_escapes(struct easy *easy, const struct fetch_request *request)
{
    const struct url *url = &request->url;
    const char *proxy = request->endpoint.proxy;
    bool is_absolute = proxy && !url_is_https(url) && !str_starts_nocase(str_of(proxy), STR("socks"));
    if (!request->uses_digest && str_find_char(url_path_and_query(url), '%') != STR_NONE)
        curl_easy_setopt(easy->curl, CURLOPT_REQUEST_TARGET, url->text.ptr + (is_absolute ? 0 : url->path));
}

static void set_route(struct easy *easy, const struct fetch_request *request)
{
    /* A name is pinned to the address that the caller has chosen, so that libcurl looks up no other. */
    const struct fetch_endpoint *endpoint = &request->endpoint;
    struct address literal;
    if (endpoint->has_address && !address_parse(url_hostname(&request->url), &literal)) {
        char address[ADDRESS_TEXT_SIZE], rule[ADDRESS_TEXT_SIZE + 8];
        snprintf(rule, sizeof rule, address_is_ipv4(endpoint->address) ? "::%s:" : "::[%s]:",
                 address_format(endpoint->address, address));
        append(&easy->connect_to, rule);
        curl_easy_setopt(easy->curl, CURLOPT_CONNECT_TO, easy->connect_to);
    }
    curl_easy_setopt(easy->curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy->curl, CURLOPT_PROXY, endpoint->proxy ? endpoint->proxy : "");
    curl_easy_setopt(easy->curl, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy->curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy->curl, CURLOPT_DNS_CACHE_TIMEOUT, endpoint->proxy ? 60L : 0L);
    curl_easy_setopt(easy->curl, CURLOPT_CONNECTTIMEOUT,
                     (long)(DAY / SECOND)); /* our own timer comes first */
}

static void set_protocol(struct easy *easy, const struct fetch_request *request)
{
    bool tries_http2 = url_is_https(&request->url) && request->client == FETCH_ANY_HTTP;
    curl_easy_setopt(easy->curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy->curl, CURLOPT_HTTP_VERSION,
                     (long)(tries_http2 ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(easy->curl, CURLOPT_PIPEWAIT, (long)tries_http2);
    curl_easy_setopt(easy->curl, CURLOPT_CONNECT_ONLY, (long)(request->client == FETCH_LENIENT));
    curl_easy_setopt(easy->curl, CURLOPT_HTTP09_ALLOWED, 1L);
    curl_easy_setopt(easy->curl, CURLOPT_HTTP_CONTENT_DECODING, 0L);
}

static void set_method(struct easy *easy, const struct fetch_request *request)
{
    if (fetch_request_has_body(request)) {
        curl_easy_setopt(easy->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        curl_easy_setopt(easy->curl, CURLOPT_POSTFIELDS, request->body.ptr);
        /* libcurl would add both. A browser sends no Expect, and no Content-Type but the one it is given. */
        append(&easy->headers, "Expect:");
        append(&easy->headers, "Content-Type:");
    }
    /* If a connection that was used before closes without an answer, libcurl sends the request again. So a
     * POST gets a connection of its own, as each request of the lenient client does anyway. */
    bool goes_alone = !fetch_request_is_safe(request) && request->client != FETCH_LENIENT;
    curl_easy_setopt(easy->curl, CURLOPT_FRESH_CONNECT, (long)goes_alone);
    curl_easy_setopt(easy->curl, CURLOPT_FORBID_REUSE, (long)goes_alone);
    if (strcmp(request->method, "HEAD") == 0)
        curl_easy_setopt(easy->curl, CURLOPT_NOBODY, 1L);
    else if (strcmp(request->method, "GET") != 0 || request->body.len)
        curl_easy_setopt(easy->curl, CURLOPT_CUSTOMREQUEST, request->method);
}

static void add_headers(struct easy *easy, struct str headers)
{
    struct buf line = {0};
    while (headers.len) {
        line.len = 0;
        buf_add(&line, str_trim(str_cut(&headers, '\n')));
        append(&easy->headers, buf_cstr(&line));
    }
    buf_free(&line);
}

/* A handle is never used twice: libcurl before 8.1 keeps a pointer to the last header of a handle's last
 * response, and frees it a second time if the next response begins with a folded line. */
void easy_open(struct easy *easy, const struct fetch_request *request)
{
    *easy = (struct easy){.curl = mem_check(curl_easy_init())};
    curl_easy_setopt(easy->curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy->curl, CURLOPT_URL, request->url.text.ptr);
    curl_easy_setopt(easy->curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy->curl, CURLOPT_USERNAME, request->user);
    curl_easy_setopt(easy->curl, CURLOPT_PASSWORD, request->user ? request->password : NULL);
    curl_easy_setopt(easy->curl, CURLOPT_HTTPAUTH,
                     CURLAUTH_BASIC | (request->uses_digest ? CURLAUTH_DIGEST : 0));
    keep_escapes(easy, request);
    set_route(easy, request);
    set_protocol(easy, request);
    add_headers(easy, request->headers);
    set_method(easy, request);
    curl_easy_setopt(easy->curl, CURLOPT_HTTPHEADER, easy->headers);
}

void easy_close(struct easy *easy)
{
    curl_easy_cleanup(easy->curl);
    curl_slist_free_all(easy->headers);
    curl_slist_free_all(easy->connect_to);
}
