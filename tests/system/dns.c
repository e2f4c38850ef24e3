/* Names, in namespaces of the test's own: only loopback, and name servers that are threads. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mount.h>
#include <unistd.h>

#include "tests/support/crawl.h"
#include "tests/support/namespace.h"

enum { HEADER = 12, TYPE_A = 1, LARGEST_DATAGRAM = 512, SERVER_FAILURE = 2, NO_SUCH_NAME = 3, SILENCE = -1 };

#define TEN_HOSTS "\1\1\1\1\1\1\1\1\1\1"

/* By a name's first label. Any other does not exist. */
static struct name {
    const char *label;
    const char *hosts; /* the last byte of each address in 127.0.0.0/24 */
    atomic_int trouble, queries;
    int64_t delay; /* of the IPv4 answer */
    bool drops_ipv6;
    atomic_int dropped;
} names[] = {
    {"one", "\1", .trouble = 0},
    {"two", "\2", .trouble = 0},
    {"both", "\77\1", .trouble = 0},
    {"slow", "\1", .trouble = SILENCE},
    {"broken", "\1", .trouble = SERVER_FAILURE},
    {"late", "\1", .delay = 700 * MILLISECOND},
    {"four", "\1", .drops_ipv6 = true},
    {"many", TEN_HOSTS TEN_HOSTS TEN_HOSTS TEN_HOSTS, .trouble = 0},
};

struct query {
    int fd;
    struct sockaddr_in from;
    uint8_t packet[KIB];
};

static struct name *name_of(struct str label)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_equal_nocase(label, str_of(names[i].label)))
            return &names[i];
    return NULL;
}

/* Turns a query into its answer, and returns the length of that, or 0 for none. Every name under .empty
 * exists but has no address. */
static size_t answer(uint8_t *packet, size_t room)
{
    struct str labels = str_of((char *)packet + HEADER);
    size_t question = HEADER + labels.len + 5, len = question;
    struct name *name = name_of((struct str){labels.ptr + 1, packet[HEADER]});
    int trouble = name ? name->trouble : NO_SUCH_NAME;
    bool has_addresses = name && packet[len - 3] == TYPE_A && !str_ends(labels, STR("empty"));
    if (name && name->drops_ipv6 && packet[len - 3] != TYPE_A) {
        name->dropped++;
        return 0;
    }
    if (has_addresses) {
        name->queries++;
        clock_sleep(name->delay);
    }
    packet[2] = 0x85;
    packet[3] = (uint8_t)(0x80 | trouble);
    memset(packet + 6, 0, HEADER - 6);
    for (const char *host = trouble || !has_addresses ? "" : name->hosts; *host; host++, packet[7]++) {
        uint8_t record[] = {0xc0, HEADER, 0, TYPE_A, 0, 1, 0, 0, 1, 0, 0, 4, 127, 0, 0, (uint8_t)*host};
        memcpy(packet + len, record, sizeof record);
        len += sizeof record;
    }
    if (len > room) {
        packet[2] |= 2; /* truncated */
        packet[7] = 0;
        len = question;
    }
    return trouble == SILENCE ? 0 : len;
}

static void in_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) == 0)
        pthread_detach(thread);
}

static void *answer_datagram(void *argument)
{
    struct query *query = argument;
    size_t len = answer(query->packet, LARGEST_DATAGRAM);
    if (len)
        sendto(query->fd, query->packet, len, 0, (struct sockaddr *)&query->from, sizeof query->from);
    return NULL;
}

static void *serve_datagrams(void *fd)
{
    for (;;) {
        struct query *query = scratch_alloc(sizeof *query);
        query->fd = *(int *)fd;
        if (recvfrom(query->fd, query->packet, LARGEST_DATAGRAM, 0, (struct sockaddr *)&query->from,
                     &(socklen_t){sizeof query->from}) > HEADER)
            in_thread(answer_datagram, query);
    }
    return NULL;
}

static void *serve_streams(void *fd)
{
    for (int client; (client = accept(*(int *)fd, NULL, NULL)) >= 0; close(client)) {
        uint8_t packet[KIB] = {0};
        uint16_t len;
        while (recv(client, &len, sizeof len, MSG_WAITALL) == sizeof len &&
               recv(client, packet, MIN(ntohs(len), LARGEST_DATAGRAM), MSG_WAITALL) > HEADER) {
            len = htons((uint16_t)answer(packet, sizeof packet));
            send(client, &len, sizeof len, MSG_NOSIGNAL | MSG_MORE);
            send(client, packet, ntohs(len), MSG_NOSIGNAL);
        }
    }
    return NULL;
}

/* On port 53 of 127.0.0.`host`. */
static int *open_port(int type, uint32_t host)
{
    struct sockaddr_in address = {AF_INET, htons(53), .sin_addr = {htonl(INADDR_LOOPBACK - 1 + host)}};
    int *fd = scratch_alloc(sizeof *fd);
    *fd = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(bind(*fd, (struct sockaddr *)&address, sizeof address), 0);
    ck_assert(type != SOCK_STREAM || listen(*fd, 8) == 0);
    return fd;
}

static void replace_file(const char *path, const char *text)
{
    static int count;
    const char *ours = scratch_write(scratch_printf("replacement-%d", ++count), str_of(text));
    ck_assert_int_eq(mount(ours, path, "none", MS_BIND, NULL), 0);
}

/* 127.0.0.1 is a name server, 127.0.0.2 one that never answers, and at 127.0.0.3 nothing listens. */
static void enter_own_network(void)
{
    namespace_enter_network();
    namespace_enter_mounts();
    replace_file("/etc/resolv.conf", "nameserver 127.0.0.1\noptions attempts:1\n");
    in_thread(serve_datagrams, open_port(SOCK_DGRAM, 1));
    in_thread(serve_streams, open_port(SOCK_STREAM, 1));
    open_port(SOCK_DGRAM, 2);
}

static const char *url_at(const struct site *site, const char *label)
{
    return site_expand(site, scratch_printf("http://%s.example.test:{port}/", label));
}

TEST(a_name_is_looked_up_once_and_its_next_address_tried)
{
    enter_own_network();
    struct site *site =
        SITE({"/", .body = "<a href=a></a><a href=b></a>", .headers = "Connection: close\r\n"});
    CRAWL("--retries=0", url_at(site, "both"));
    ASSERT_STR(site_paths(site), "/ /a /b");
    ck_assert_int_eq(name_of(STR("both"))->queries, 1);
}

TEST(a_slow_name_holds_up_nothing)
{
    enter_own_network();
    struct site *site = SITE({"/", .body = "<a href=a></a>"});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--connections=1", "--retry-delay=1h",
                                           url_at(site, "slow"), url_at(site, "one"));
    WAIT_UNTIL(site_hits(site, "/a") && name_of(STR("slow"))->queries);
    ASSERT_STR(crawl_outcome(crawl, url_at(site, "slow")), "queued");
}

TEST(a_name_that_fails_is_tried_again_by_the_next_run)
{
    enter_own_network();
    struct site *site = SITE({"/", .body = ""});
    struct test_crawl *crawl =
        CRAWL("--retries=0", url_at(site, "one"), url_at(site, "none"), url_at(site, "broken"));
    ASSERT_STR(crawl_outcome(crawl, url_at(site, "none")), "failed dns");
    ASSERT_STR(crawl_outcome(crawl, url_at(site, "broken")), "failed dns");
    name_of(STR("broken"))->trouble = 0;
    ASSERT_STR(crawl_outcome(CRAWL_TO_END(crawl, EXIT_DONE), url_at(site, "broken")), "fetched 200");
}

TEST(the_guard_sees_the_address_behind_a_name)
{
    enter_own_network();
    struct site *site =
        site_start((struct site_plan){ROUTES({"/", .location = "//two.example.test:{port}/"}), .hosts = 2});
    struct test_crawl *crawl = CRAWL("--deny-net=127.0.0.2", url_at(site, "one"));
    ASSERT_STR(crawl_outcome(crawl, url_at(site, "two")), "skipped address");
    ck_assert_int_eq(site_hits(site, "{2}/*"), 0);
}

TEST(names_of_one_address_share_its_places)
{
    enter_own_network();
    struct site *site = site_start(
        (struct site_plan){ROUTES({"/", .body = "<a href=a></a><a href=b></a>"}), .delay = 20 * MILLISECOND});
    CRAWL("--per-ip=1", url_at(site, "one"), url_at(site, "both"), site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "/b"), 3);
    ck_assert_int_eq(site_most_at_once(site, 1), 1);
}

TEST(a_certificate_must_have_the_name)
{
    enter_own_network();
    struct site *site = site_start((struct site_plan){.pages = 1, .tls = true});
    const char *wrong = site_expand(site, "https://one.example.test:{port}/"),
               *right = site_expand(site, "https://localhost:{port}/");
    struct test_crawl *crawl = CRAWL("--ca-certificate", site_certificate(), wrong, right);
    ASSERT_STR(crawl_outcome(crawl, wrong), "failed tls");
    ASSERT_STR(crawl_outcome(crawl, right), "fetched 200");
}

static const struct {
    const char *resolv_conf, *name;
} resolvable[] = {
    {"nameserver 127.0.0.2\nnameserver 127.0.0.1\noptions timeout:2\n", "one.example.test"},
    {"nameserver 127.0.0.3\nnameserver 127.0.0.1\n", "one.example.test"},
    {"nameserver 127.0.0.1\nsearch lan\n", "late.example.test"},
    {"nameserver 127.0.0.1\n", "many.example.test"},
    {"nameserver 127.0.0.1\nsearch lan\n", "one"},
    {"nameserver 127.0.0.1\nsearch empty lan\n", "one"},
    {"nameserver 127.0.0.1\nsearch empty\noptions ndots:5\n", "one.example.test"},
    {"nameserver 127.0.0.1\n", "one.under_score.test."},
    {"nameserver 127.0.0.2\n", "in-the-hosts-file.test"},
    {"", "one.example.test"},
};

TEST_ROWS(what_glibc_resolves_we_resolve, COUNT_OF(resolvable))
{
    enter_own_network();
    replace_file("/etc/resolv.conf", resolvable[_i].resolv_conf);
    replace_file("/etc/hosts", "127.0.0.1 localhost first.test in-the-hosts-file.test\n");
    struct site *site = SITE({"/", .body = ""});
    CRAWL("--retries=0", site_expand(site, scratch_printf("http://%s:{port}/", resolvable[_i].name)));
    ck_assert_int_eq(site_hits(site, "/"), 1);
}

/* With five attempts, c-ares would give up after its sixth query. */
TEST(a_name_server_that_drops_queries_for_ipv6_is_not_waited_for)
{
    enter_own_network();
    replace_file("/etc/resolv.conf", "nameserver 127.0.0.1\noptions timeout:1 attempts:5\n");
    struct site *site = SITE({"/", .body = ""});
    CRAWL("--retries=0", url_at(site, "four"));
    ck_assert_int_eq(site_hits(site, "/"), 1);
    ck_assert_int_lt(name_of(STR("four"))->dropped, 6);
}

TEST(a_change_of_resolv_conf_is_followed_by_lookups_in_flight)
{
    enter_own_network();
    replace_file("/etc/resolv.conf", "nameserver 127.0.0.2\noptions timeout:30 attempts:5\n");
    struct site *site = SITE({"/", .body = ""});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--retries=0", url_at(site, "one"), site_url(site, "/"));
    WAIT_UNTIL(site_hits(site, "/") == 1);
    replace_file("/etc/resolv.conf", "nameserver 127.0.0.1\n");
    ASSERT_STR(crawl_outcome(crawl_wait(crawl, EXIT_DONE), url_at(site, "one")), "fetched 200");
}
