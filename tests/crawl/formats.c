/* Stores as releases wrote them still open, whole. Each file of formats/ is `mdb_dump -a` of the same small
 * crawl, with two passes and a URL still queued. Never make one anew: a new format adds its own. */
#include <sys/stat.h>

#include "store/store.h"
#include "tests/support/crawl.h"

#define ORIGIN "http://127.0.0.1:8000"

enum { FIRST_RELEASED = 2 };

TEST_ROWS(every_released_format_opens, STORE_FORMAT - FIRST_RELEASED + 1)
{
    struct test_crawl *crawl = crawl_new();
    ck_assert_int_eq(mkdir(crawl->dir, 0700), 0);
    RUN(0, "mdb_load", "-f", run_source(scratch_printf("tests/crawl/formats/%d.dump", FIRST_RELEASED + _i)),
        crawl->dir);

    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "check")->out, "10 URLs, 14 responses");
    ASSERT_STR(crawl_cat(crawl, ORIGIN "/news"), "edition 2");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--pass=1", ORIGIN "/news")->out, "edition 1");
    ASSERT_STR(crawl_cat(crawl, ORIGIN "/packed"), "came as gzip");
    ck_assert_uint_eq(crawl_cat(crawl, ORIGIN "/long").len, 10000); /* its second answer was a 304 */
    ASSERT_STR(crawl_outcome(crawl, ORIGIN "/gone"), "fetched 404");
    ASSERT_STR(crawl_outcome(crawl, ORIGIN "/private"), "skipped robots");
    ASSERT_STR(crawl_outcome(crawl, ORIGIN "/later"), "queued");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "changes")->out, "changed " ORIGIN "/news\n");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "why", ORIGIN "/packed")->out, ORIGIN "/old\n");
    ck_assert_int_eq(field_int(crawl_status(crawl), "pass"), 2);
}
