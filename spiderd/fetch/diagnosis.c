#include "spiderd/fetch/diagnosis.h"

#include "base/human.h"
#include "spiderd/fetch/descriptors.h"
#include "web/http/coding.h"
#include "web/http/headers.h"

enum { MOST_TO_DECODE = 16 * MIB }; /* decoding holds up the event loop */

static const struct {
    enum reason reason;
    bool may_pass;
} faults[] = {
    [FETCH_BODY_SIZE] = {REASON_PROTOCOL, false},
    [FETCH_HEAD_SIZE] = {REASON_PROTOCOL, false},
    [FETCH_MAX_TIME] = {REASON_TIMEOUT, true},
    [FETCH_TIMEOUT] = {REASON_TIMEOUT, true},
    [FETCH_DNS] = {REASON_DNS, true},
    [FETCH_UNREACHABLE] = {REASON_CONNECT, true},
    [FETCH_PROXY_LOGIN] = {REASON_CONNECT, false},
    [FETCH_DISCONNECT] = {REASON_CONNECT, true},
    [FETCH_HEAD_CUT] = {REASON_CONNECT, true},
    [FETCH_TLS] = {REASON_TLS, false},
    [FETCH_CERTIFICATE] = {REASON_TLS, false},
    [FETCH_CLIENT_CERTIFICATE] = {REASON_TLS, false},
    [FETCH_HTTP2] = {REASON_PROTOCOL, true},
    [FETCH_PROTOCOL] = {REASON_PROTOCOL, false},
};

/* Newer versions of libcurl call a key that they cannot load a bad argument. */
static bool is_our_certificate_unusable(const struct transfer *transfer, CURLcode code)
{
    return code == CURLE_SSL_CERTPROBLEM ||
           (code == CURLE_BAD_FUNCTION_ARGUMENT && transfer->request.tls.certificate &&
            !transfer->response.error.connected);
}

static enum fetch_fault fault_of_code(const struct transfer *transfer, CURLcode code)
{
    if (transfer->handshake.wants_certificate || is_our_certificate_unusable(transfer, code))
        return FETCH_CLIENT_CERTIFICATE;
    switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
        return FETCH_DNS;
    case CURLE_COULDNT_CONNECT:
        return FETCH_UNREACHABLE;
    case CURLE_PROXY:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
        return FETCH_DISCONNECT;
    case CURLE_RECV_ERROR:
    case CURLE_PARTIAL_FILE:
        /* nghttp2 itself ends a connection when much data still comes for a stream that we have cut. */
        return transfer_is_http2(transfer) && !transfer->response.error.os_error ? FETCH_HTTP2
                                                                                 : FETCH_DISCONNECT;
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return FETCH_HTTP2;
    case CURLE_OPERATION_TIMEDOUT:
        return FETCH_TIMEOUT;
    case CURLE_SSL_CONNECT_ERROR:
        return transfer->handshake.was_refused ? FETCH_TLS : FETCH_DISCONNECT;
    case CURLE_PEER_FAILED_VERIFICATION:
        return FETCH_CERTIFICATE;
    case CURLE_SSL_CIPHER:
        return FETCH_TLS;
    case CURLE_SSL_CLIENTCERT:
        return FETCH_CLIENT_CERTIFICATE;
    case CURLE_OUT_OF_MEMORY: /* what libcurl says of one very long header */
        return transfer->response.has_head ? FETCH_PROTOCOL : FETCH_HEAD_SIZE;
    default:
        return FETCH_PROTOCOL;
    }
}

static void describe_code(const struct transfer *transfer, CURLcode code, struct fetch_error *error)
{
    bool has_proxy = transfer->request.endpoint.proxy;
    if (error->fault == FETCH_UNREACHABLE && error->os_error)
        error_set(&error->detail, "%s%s", strerror(error->os_error), has_proxy ? " at the proxy" : "");
    else if (is_our_certificate_unusable(transfer, code))
        error_set(&error->detail, "cannot use the client certificate; give --certificate and --private-key "
                                  "PEM files that belong together and have no passphrase");
    else if (error->fault == FETCH_CLIENT_CERTIFICATE)
        error_set(&error->detail, "%s",
                  transfer->request.tls.certificate
                      ? "the server does not accept the client certificate"
                      : "the server wants a client certificate; see --certificate");
    else if (code == CURLE_UNSUPPORTED_PROTOCOL)
        error_set(&error->detail, "the answer is not HTTP");
    else if (error->fault == FETCH_HEAD_SIZE)
        error_set(&error->detail, "a header is larger than %d KiB", CURL_MAX_HTTP_HEADER / KIB);
    else if (has_proxy && strchr(transfer->message, '@')) /* never show what may be the proxy's password */
        error_set(&error->detail, "the proxy variable is not a URL that we can use");
    else
        error_set(&error->detail, "%s", *transfer->message ? transfer->message : curl_easy_strerror(code));
}

static void describe_cutoff(const struct fetch_request *request, struct fetch_error *error)
{
    if (error->fault == FETCH_BODY_SIZE)
        error_set(&error->detail, "the body is larger than max-page-size");
    else if (error->fault == FETCH_HEAD_SIZE)
        error_set(&error->detail, "the headers are larger than %d KiB", FRAMING_MAX_HEAD / KIB);
    else if (error->fault == FETCH_MAX_TIME)
        error_set(&error->detail, "it took longer than max-time, %s", human_duration(request->max_time).text);
    else if (error->fault == FETCH_TIMEOUT)
        error_set(&error->detail, "%s for %s", error->connected ? "nothing came" : "no connection",
                  human_duration(request->timeout).text);
}

/* Whether the fault may lie in how strictly libcurl reads a head or a chunk, and not in the connection. */
static bool is_malformed(const struct transfer *transfer, CURLcode code)
{
    const struct fetch_response *response = &transfer->response;
    if (transfer->is_framed || transfer->cutoff || transfer_is_http2(transfer) ||
        !transfer_could_be_lenient(transfer))
        return false;
    if (code == CURLE_WEIRD_SERVER_REPLY || code == CURLE_UNSUPPORTED_PROTOCOL)
        return true;
    if (!response->has_head)
        return response->head.len > 0 && !response->error.os_error;
    /* A bad chunk is a receive error with no errno. A body that lacks only the empty line after its last
     * chunk looks like any other that was cut, so it is asked for again only if a part will not do. */
    return framing_after(buf_str(&response->head)).state == FRAMING_CHUNK_SIZE &&
           ((code == CURLE_RECV_ERROR && !response->error.os_error) ||
            (code == CURLE_PARTIAL_FILE && transfer->request.needs_whole));
}

static bool discard(void *context, struct str bytes)
{
    (void)context, (void)bytes;
    return true;
}

/* A body with no length ends when the connection closes, so a cut goes unnoticed. If it is compressed,
 * decoding it tells. Few responses are both, so this is seldom paid for. */
static bool ends_within_its_coding(const struct transfer *transfer)
{
    const struct fetch_response *response = &transfer->response;
    struct str head = buf_str(&response->head), body = buf_str(&response->body.memory);
    return !response->body.spool && str_starts(head, STR("HTTP/1")) && coding_is_coded(head, body) &&
           framing_after(head).state == FRAMING_UNTIL_CLOSE &&
           coding_decode(transfer->transfers->coding, head, body, MOST_TO_DECODE,
                         (struct sink){.write = discard}) == CODING_CUT;
}

static void ask_connection(const struct transfer *transfer, CURLcode code, struct fetch_error *error)
{
    long sent = 0, os_error = 0;
    curl_easy_getinfo(transfer->easy.curl, CURLINFO_REQUEST_SIZE, &sent);
    curl_easy_getinfo(transfer->easy.curl, CURLINFO_OS_ERRNO, &os_error);
    error->os_error = (int)os_error;
    error->connected = transfer->raw_http1 || (sent > 0 && code != CURLE_COULDNT_CONNECT);
}

static void find_fault(const struct transfer *transfer, CURLcode code, struct fetch_error *error)
{
    const struct fetch_response *response = &transfer->response;
    if (transfer->request.endpoint.proxy && response->has_head && transfer->cutoff != FETCH_CANCELLED &&
        headers_status(buf_str(&response->head)) == 407) {
        error->fault = FETCH_PROXY_LOGIN;
        error_set(&error->detail,
                  "the proxy answers 407; give it a login, as in http://USER:PASSWORD@HOST:PORT");
    } else if (transfer->cutoff) {
        error->fault = transfer->cutoff;
        describe_cutoff(&transfer->request, error);
    } else if (code != CURLE_OK) {
        error->fault = fault_of_code(transfer, code);
        describe_code(transfer, code, error);
    } else if (!response->has_head) {
        error->fault = FETCH_HEAD_CUT;
        error_set(&error->detail, "the connection closed within the headers");
    } else if (ends_within_its_coding(transfer)) {
        error->fault = FETCH_DISCONNECT;
        error_set(&error->detail, "the compressed body ends early");
    }
}

void diagnosis_make(struct transfer *transfer, CURLcode code)
{
    struct fetch_error *error = &transfer->response.error;
    bool heard = transfer->response.head.len > 0;
    error->connected = true;
    if (code != CURLE_OK || !transfer->response.has_head)
        ask_connection(transfer, code, error);
    find_fault(transfer, code, error);
    if (!error->fault)
        return;
    if (error->fault == FETCH_DNS)
        descriptors_require();
    if (error->fault == FETCH_CERTIFICATE)
        buf_add(&error->issuer_url, buf_str(&transfer->handshake.issuer_url));
    error->reason = faults[error->fault].reason;
    /* A response that was still coming at max-time would take as long again. */
    error->may_pass = faults[error->fault].may_pass && !(error->fault == FETCH_MAX_TIME && heard);
    error->is_silence = error->may_pass && error->reason != REASON_PROTOCOL && !heard;
    error->needs_http1 = error->fault == FETCH_HTTP2 && transfer->request.client == FETCH_ANY_HTTP &&
                         fetch_request_is_safe(&transfer->request);
    error->is_malformed = error->fault != FETCH_PROXY_LOGIN && is_malformed(transfer, code);
}
