#include "cluster/termination.h"
#include "frontier/partition.h"
#include "tests/support/test.h"

/* Directories of running crawls rest on these. */
static const struct {
    const char *hostname;
    uint32_t of_3, of_1024;
} owners[] = {
    {"example.com", 1, 884},   {"www.example.com", 1, 884},   {"a.b.example.com.", 1, 884},
    {"example.co.uk", 3, 108}, {"www.example.co.uk", 3, 108}, {"other.co.uk", 1, 536},
    {"192.0.2.1", 3, 465},
};

TEST_ROWS(the_division_of_hosts_never_changes, COUNT_OF(owners))
{
    ck_assert_uint_eq(partition_owner(str_of(owners[_i].hostname), 3), owners[_i].of_3);
    ck_assert_uint_eq(partition_owner(str_of(owners[_i].hostname), 1024), owners[_i].of_1024);
}

/* As it comes out of an outbox. */
static struct str encoded_link(struct route route)
{
    struct error error;
    struct store *store = store_open(scratch_path("."), STORE_CREATE, &error);
    ck_assert_ptr_nonnull(store);
    struct txn txn;
    struct str bytes;
    uint64_t id = 0;
    uint32_t node;
    store_write(store, &txn);
    message_post(
        &txn, 2,
        &(struct message){
            MESSAGE_LINK, STR("http://a.test/"), route, {STR("http://b.test/"), 69999, 1, FOLLOW_EMBEDS}});
    ck_assert(message_next(&txn, &id, &node, &bytes) && node == 2);
    bytes = scratch_copy(bytes);
    message_remove_through(&txn, id);
    ck_assert_uint_eq(message_count(&txn), 0);
    store_end(&txn);
    store_close(store);
    return bytes;
}

TEST(a_message_arrives_as_it_was_sent)
{
    struct route route = {0,           70000, ROUTE_REDIRECT, ROLE_SITEMAP, 2, 3, .flags = ROUTE_DOWNGRADED,
                          .indexes = 4};
    struct str rest = encoded_link(route);
    struct message message;
    ck_assert(message_decode(&rest, &message) && !rest.len);
    ASSERT_STR(message.url, "http://a.test/");
    ASSERT_STR(message.referrer.url, "http://b.test/");
    ck_assert_mem_eq(&message.route, &route, sizeof route);
    ck_assert(message.referrer.depth == 69999 && message.referrer.embeds == 1 &&
              message.referrer.follow == FOLLOW_EMBEDS);
}

TEST(a_message_that_is_cut_or_makes_no_sense_is_refused)
{
    struct message message;
    struct str whole = encoded_link((struct route){.step = ROUTE_LINK}), rest;
    for (size_t len = 0; len < whole.len; len++) {
        rest = str_head(whole, len);
        ck_assert(!message_decode(&rest, &message));
    }
    rest = encoded_link((struct route){.step = 200});
    ck_assert(!message_decode(&rest, &message));
}

/* The second node of two. The first is idle, and the log ended at 9 when the latest messages were read. */
static const struct {
    struct node_report report;
    uint64_t last_for_it, log_end;
    bool is_done;
    const char *excuse;
} cases[] = {
    {{.state = NODE_RUNNING, .is_idle = true, .received = 7}, 7, 9, true, ""},
    {{.state = NODE_FINISHED, .is_idle = true, .received = 7}, 7, 9, true, ""},
    {{.state = NODE_SILENT, .is_idle = true, .received = 7}, 7, 9, true, ""},
    {{.state = NODE_RUNNING, .is_idle = true, .received = 7}, 7, 10, false, ""},
    {{.state = NODE_RUNNING, .is_idle = true, .received = 7, .mark = 10}, 7, 9, false, ""},
    {{.state = NODE_RUNNING, .received = 7}, 7, 9, false, "node 2 is still at work"},
    {{.state = NODE_SILENT, .is_idle = true, .received = 7},
     8,
     9,
     false,
     "node 2 is silent, and has work left"},
    {{.state = NODE_ABSENT}, 0, 9, false, "node 2 has not joined yet"},
};

TEST_ROWS(done_needs_every_node_idle_and_caught_up_in_a_log_that_stands_still, COUNT_OF(cases))
{
    struct termination_node nodes[] = {{.report = {.state = NODE_RUNNING, .is_idle = true}},
                                       {cases[_i].report, .last_for_it = cases[_i].last_for_it}};
    struct termination termination = {2, nodes, 9};
    struct buf excuse = {0};
    ck_assert_int_eq(termination_is_done(&termination, cases[_i].log_end), cases[_i].is_done);
    termination_explain(&termination, 1, &excuse);
    ASSERT_STR(scratch_take(&excuse), cases[_i].excuse);
}

TEST(a_node_is_silent_until_its_report_changes)
{
    struct termination_node node = {0};
    const struct node_report report = {.state = NODE_RUNNING};
    termination_hear(&node, &report, 1, MINUTE);
    ck_assert_uint_eq(node.report.state, NODE_RUNNING);
    termination_hear(&node, &report, 1, 2 * MINUTE);
    ck_assert_uint_eq(node.report.state, NODE_SILENT);
    termination_hear(&node, &report, 2, 3 * MINUTE);
    ck_assert_uint_eq(node.report.state, NODE_RUNNING);
}
