/* Names, in namespaces of the test's own: only loopback, and a name server that is a thread. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/crawl.h"

enum { HEADER = 12, TYPE_A = 1, SERVER_FAILURE = 2, NO_SUCH_NAME = 3, SILENCE = -1 };

/* By a name's first label. Any other does not exist. */
static struct name {
    const char *label;
    const char *hosts; /* the last byte of each address in 127.0.0.0/24 */
    atomic_int trouble, queries;
} names[] = {
    {"one", "\1", .trouble = 0},
    {"two", "\2", .trouble = 0},
    {"both", "\77\1", .trouble = 0},
    {"slow", "\1", .trouble = SILENCE},
    {"broken", "\1", .trouble = SERVER_FAILURE},
};

static struct name *name_of(struct str label)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_equal_nocase(label, str_of(names[i].label)))
            return &names[i];
    return NULL;
}

/* Turns a query into its answer, and returns the length of that, or 0 for none. */
static size_t answer(uint8_t *packet)
{
    size_t len = HEADER + strlen((char *)packet + HEADER) + 5;
    struct name *name = name_of((struct str){(char *)packet + HEADER + 1, packet[HEADER]});
    int trouble = name ? name->trouble : NO_SUCH_NAME;
    bool wants_ipv4 = packet[len - 3] == TYPE_A;
    if (name)
        name->queries += wants_ipv4;
    packet[2] = 0x85;
    packet[3] = (uint8_t)(0x80 | trouble);
    memset(packet + 6, 0, HEADER - 6);
    for (const char *host = trouble || !wants_ipv4 ? "" : name->hosts; *host; host++, packet[7]++) {
        uint8_t record[] = {0xc0, HEADER, 0, TYPE_A, 0, 1, 0, 0, 1, 0, 0, 4, 127, 0, 0, (uint8_t)*host};
        memcpy(packet + len, record, sizeof record);
        len += sizeof record;
    }
    return trouble == SILENCE ? 0 : len;
}

static void *serve_names(void *argument)
{
    for (int fd = *(int *)argument;;) {
        uint8_t packet[KIB] = {0};
        struct sockaddr_in from;
        socklen_t size = sizeof from;
        size_t len =
            recvfrom(fd, packet, KIB / 2, 0, (struct sockaddr *)&from, &size) > HEADER ? answer(packet) : 0;
        if (len)
            sendto(fd, packet, len, 0, (struct sockaddr *)&from, size);
    }
    return NULL;
}

static void become_root(void)
{
    const char *users = scratch_printf("0 %d 1", getuid()), *groups = scratch_printf("0 %d 1", getgid());
    if (unshare(CLONE_NEWUSER) != 0)
        test_skip("this machine has no user namespaces");
    for (const char *const *step = ARGS("uid_map", users, "setgroups", "deny", "gid_map", groups); *step;
         step += 2) {
        int fd = open(scratch_printf("/proc/self/%s", step[0]), O_WRONLY | O_CLOEXEC);
        ck_assert(file_write_all(fd, str_of(step[1])) && close(fd) == 0);
    }
}

static void enter_own_network(void)
{
    static int fd;
    pthread_t thread;
    if (geteuid() != 0)
        become_root();
    if (unshare(CLONE_NEWNET | CLONE_NEWNS) != 0 ||
        mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) != 0)
        test_skip("this machine has no network namespaces");
    RUN(0, "ip", "link", "set", "lo", "up");
    const char *resolver = scratch_write("resolv.conf", STR("nameserver 127.0.0.1\noptions attempts:1\n"));
    ck_assert_int_eq(mount(resolver, "/etc/resolv.conf", "none", MS_BIND, NULL), 0);
    struct sockaddr_in address = {AF_INET, htons(53), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ck_assert(bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
              pthread_create(&thread, NULL, serve_names, &fd) == 0 && pthread_detach(thread) == 0);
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
