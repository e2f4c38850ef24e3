/* The same bytes as each of the small things that other machines send: a node's messages and reports, a
 * request to the dashboard, and a head on its way into an archive. */
#include <assert.h>

#include "archive/warc_head.h"
#include "cli/serve/guard.h"
#include "cluster/termination.h"
#include "store/message.h"

#define TOKEN "0123456789abcdef"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Its texts end what was taken, and what indexes a table is in range. No other node may order a robots.txt.
 */
static void check_message(const struct message *message, struct str taken)
{
    const struct route *route = &message->route;
    assert(message->url.len + message->referrer.url.len < taken.len);
    assert(str_ends(taken, message->referrer.url));
    assert(str_ends(str_head(taken, taken.len - message->referrer.url.len), message->url));
    assert(message->kind < MESSAGE_KINDS && message->referrer.follow <= FOLLOW_ALL);
    assert(route->step < ROUTE_ROBOTS && route->role < ROLE_ROBOTS && !route->via && !route->handed_over);

    struct message part;
    assert(!message_decode(&(struct str){taken.ptr, taken.len - 1}, &part));
}

static void read_as_messages(struct str rest)
{
    struct message message;
    struct str before = rest;
    for (; message_decode(&rest, &message); before = rest)
        check_message(&message, str_head(before, before.len - rest.len));
    assert(rest.ptr == before.ptr && rest.len == before.len);
}

static void read_as_roster(struct str roster)
{
    struct node_report report;
    for (uint32_t number = 1; termination_read_roster(roster, number, &report); number++)
        assert(termination_state_name((enum node_state)report.state));
}

/* A header on each line. */
static void read_as_request(struct str text)
{
    struct guard guard = {TOKEN, .names = STR("a.test, b.test:81")};
    struct guard_request request = {0};
    struct str rest = text, *headers[] = {&request.host,       &request.origin,        &request.fetch_site,
                                          &request.fetch_mode, &request.authorization, &request.token};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        *headers[i] = str_cut(&rest, '\n');
    assert(!guard_knows_host(&guard, &request) || request.host.len);
    assert(guard_is_foreign(&request) || !request.origin.len ||
           str_find_nocase(request.origin, request.host) != STR_NONE);
    assert(!guard_has_token(&guard, &request) || str_find(text, STR(TOKEN)) != STR_NONE);

    struct error error;
    assert(!guard_set_token(&guard, text, &error) || str_equal(text, str_of(guard.token)));
}

static void read_as_head(struct str head)
{
    struct buf out = {0};
    warc_head_request(&out, head);
    assert(str_ends(buf_str(&out), STR("\r\n\r\n")));
    out.len = 0;
    warc_head_response(&out, head, head, head);
    assert(str_ends(buf_str(&out), STR("\r\n\r\n")));
    warc_head_protocol(head);
    buf_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str bytes = {(const char *)data, size};
    read_as_messages(bytes);
    read_as_roster(bytes);
    read_as_request(bytes);
    read_as_head(bytes);
    return 0;
}
