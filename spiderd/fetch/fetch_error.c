#include "spiderd/fetch/fetch_error.h"

#include "base/human.h"
#include "web/http/coding.h"
#include "web/http/headers.h"

enum { MOST_TO_DECODE = 16 * MIB }; /* it holds up the loop */

static const struct {
    CURLcode code;
    enum reason reason;
    bool may_pass;
} codes[] = {
    {CURLE_COULDNT_RESOLVE_PROXY, REASON_DNS, true},
    {CURLE_COULDNT_RESOLVE_HOST, REASON_DNS, true},
    {CURLE_COULDNT_CONNECT, REASON_CONNECT, true},
    {CURLE_PROXY, REASON_CONNECT, true},
    {CURLE_GOT_NOTHING, REASON_CONNECT, true},
    {CURLE_SEND_ERROR, REASON_CONNECT, true},
    {CURLE_RECV_ERROR, REASON_CONNECT, true},
    {CURLE_PARTIAL_FILE, REASON_CONNECT, true},
    {CURLE_HTTP2, REASON_PROTOCOL, true},
    {CURLE_HTTP2_STREAM, REASON_PROTOCOL, true},
    {CURLE_OPERATION_TIMEDOUT, REASON_TIMEOUT, true},
    {CURLE_SSL_CONNECT_ERROR, REASON_TLS, false},
    {CURLE_PEER_FAILED_VERIFICATION, REASON_TLS, false},
    {CURLE_SSL_CIPHER, REASON_TLS, false},
    {CURLE_SSL_CLIENTCERT, REASON_TLS, false},
};

static void of_cutoff(const struct transfer *transfer, struct fetch_error *fetch_error)
{
    static const enum url_limit limits[] = {[CUTOFF_SIZE] = URL_LIMIT_PAGE_SIZE,
                                            [CUTOFF_MAX_TIME] = URL_LIMIT_MAX_TIME,
                                            [CUTOFF_SILENCE] = URL_LIMIT_TIMEOUT,
                                            [CUTOFF_HEAD] = URL_LIMIT_HEAD_SIZE};
    fetch_error->limit = limits[transfer->cutoff];
    fetch_error->reason =
        transfer->cutoff == CUTOFF_SIZE || transfer->cutoff == CUTOFF_HEAD ? REASON_PROTOCOL : REASON_TIMEOUT;
    fetch_error->may_pass =
        fetch_error->reason == REASON_TIMEOUT && (transfer->cutoff == CUTOFF_SILENCE || !transfer->head.len);
    fetch_error->truncation = transfer->cutoff == CUTOFF_SIZE ? PAGE_CUT_LENGTH : PAGE_CUT_TIME;
    if (transfer->cutoff == CUTOFF_SIZE)
        error_set(&fetch_error->detail, "the body is larger than max-page-size");
    else if (transfer->cutoff == CUTOFF_HEAD)
        error_set(&fetch_error->detail, "the headers are larger than %d KiB", FRAMING_MAX_HEAD / KIB);
    else if (transfer->cutoff == CUTOFF_MAX_TIME)
        error_set(&fetch_error->detail, "it took longer than max-time, %s",
                  human_duration(transfer->max_time).text);
    else
        error_set(&fetch_error->detail, "%s for %s", transfer->connected ? "nothing came" : "no connection",
                  human_duration(transfer->timeout).text);
}

static void of_code(const struct transfer *transfer, struct fetch_error *fetch_error)
{
    fetch_error->reason = REASON_PROTOCOL;
    fetch_error->truncation = PAGE_CUT_DISCONNECT;
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (codes[i].code == transfer->code) {
            fetch_error->reason = codes[i].reason;
            fetch_error->may_pass = codes[i].may_pass;
        }
    }
    /* A hang-up during the handshake is a reset like any other. */
    if (transfer->code == CURLE_SSL_CONNECT_ERROR &&
        (strstr(transfer->error, "SSL_ERROR_") || strstr(transfer->error, "reset") ||
         strstr(transfer->error, "eof"))) {
        fetch_error->reason = REASON_CONNECT;
        fetch_error->may_pass = true;
    }
    if (transfer->code == CURLE_OUT_OF_MEMORY && !transfer->has_head)
        fetch_error->limit = URL_LIMIT_HEAD_SIZE;
    if (transfer->code == CURLE_COULDNT_CONNECT && transfer->os_error)
        error_set(&fetch_error->detail, "%s%s", strerror((int)transfer->os_error),
                  transfer->endpoint.proxy ? " at the proxy" : "");
    else if (transfer->code == CURLE_UNSUPPORTED_PROTOCOL)
        error_set(&fetch_error->detail, "the answer is not HTTP");
    else if (transfer->code == CURLE_OUT_OF_MEMORY && !transfer->has_head)
        error_set(&fetch_error->detail, "a header is larger than %d KiB", CURL_MAX_HTTP_HEADER / KIB);
    else if (transfer->endpoint.proxy && strchr(transfer->error, '@')) /* it quotes the proxy's password */
        error_set(&fetch_error->detail, "the proxy variable is not a URL that we can use");
    else
        error_set(&fetch_error->detail, "%s",
                  *transfer->error ? transfer->error : curl_easy_strerror(transfer->code));
}

/* Whether the fault may lie in how strictly curl reads a head or a chunk, and not in the connection. */
static bool is_malformed(const struct transfer *transfer)
{
    if (transfer->is_framed || transfer->cutoff || str_starts(buf_str(&transfer->head), STR("HTTP/2 ")))
        return false;
    if (transfer->code == CURLE_WEIRD_SERVER_REPLY || transfer->code == CURLE_UNSUPPORTED_PROTOCOL)
        return true;
    /* curl also insists on the line after the last chunk. That costs a page only retries, but a host all. */
    if (transfer->code == CURLE_PARTIAL_FILE && transfer->has_head && transfer->job->purpose == JOB_ROBOTS)
        return framing_after(buf_str(&transfer->head)).state == FRAMING_CHUNK_SIZE;
    return transfer->has_head ? strstr(transfer->error, "chunked") != NULL
                              : transfer->head.len > 0 && !transfer->os_error;
}

static bool discard(void *context, struct str bytes)
{
    (void)context, (void)bytes;
    return true;
}

/* A body that ends where its connection does shows a cut only by its coding. Few are both. */
static bool ends_within_its_coding(const struct transfer *transfer)
{
    static struct coding *coding;
    struct str head = buf_str(&transfer->head), body = buf_str(&transfer->body.memory);
    if (transfer->body.spool || !str_starts(head, STR("HTTP/1")) || !coding_is_coded(head, body) ||
        framing_after(head).state != FRAMING_UNTIL_CLOSE)
        return false;
    coding = coding ? coding : coding_new();
    return coding_decode(coding, head, body, MOST_TO_DECODE, (struct sink){.write = discard}) == CODING_CUT;
}

void fetch_error_of(const struct transfer *transfer, struct fetch_error *fetch_error)
{
    fetch_error->reason = REASON_NONE;
    fetch_error->may_pass = fetch_error->is_proxys = false;
    fetch_error->truncation = PAGE_WHOLE;
    fetch_error->limit = URL_LIMIT_NONE;
    fetch_error->detail.text[0] = '\0';
    if (transfer->endpoint.proxy && transfer->has_head && headers_status(buf_str(&transfer->head)) == 407) {
        *fetch_error = (struct fetch_error){REASON_CONNECT, .is_proxys = true};
        error_set(&fetch_error->detail,
                  "the proxy answers 407; give it a login, as in http://USER:PASSWORD@HOST:PORT");
        return;
    }
    if (transfer->cutoff) {
        of_cutoff(transfer, fetch_error);
    } else if (transfer->code != CURLE_OK) {
        of_code(transfer, fetch_error);
    } else if (!transfer->has_head) {
        *fetch_error = (struct fetch_error){REASON_CONNECT, .may_pass = true};
        error_set(&fetch_error->detail, "the connection closed within the headers");
    } else if (ends_within_its_coding(transfer)) {
        *fetch_error =
            (struct fetch_error){REASON_CONNECT, .may_pass = true, .truncation = PAGE_CUT_DISCONNECT};
        error_set(&fetch_error->detail, "the compressed body ends early");
    }
    fetch_error->is_malformed = is_malformed(transfer);
    fetch_error->is_silence =
        fetch_error->may_pass && fetch_error->reason != REASON_PROTOCOL && !transfer->head.len;
}
