/* files - the user's files: what init says of them, and extract and robots, which need no crawl. */
#include "tests/support/running.h"

#define RINGCRAWL(code, ...) RUN(code, run_program("ringcrawl"), __VA_ARGS__)
#define BASE "--base=http://a.test/b/c"

static const struct {
    const char *flag, *file, *links;
} extracts[] = {
    {NULL, "<a href=d#x><img src=/e><a href=d><a href=mailto:x><script>'<a href=no>'</script>",
     "http://a.test/b/d\nhttp://a.test/e\nhttp://a.test/b/d\n"},
    {NULL, "<base href=//other.test/><a href=d>", "http://other.test/d\n"},
    {NULL, "", ""},
    {NULL, "<meta charset=latin1><a href='\xe9?\xe9'>", "http://a.test/b/%C3%A9?%E9\n"},
    {"--charset=koi8-r", "<meta charset=latin1><a href='\xc1?\xc1'>", "http://a.test/b/%D0%B0?%C1\n"},
    {"--type=css", "@import 'x.css'; /* url(no) */ a { background: url(y.png) }",
     "http://a.test/b/x.css\nhttp://a.test/b/y.png\n"},
    {"--type=xhtml", "<html xmlns='http://www.w3.org/1999/xhtml'><script/><a href='d'/></html>",
     "http://a.test/b/d\n"},
    {"--type=svg", "<svg xmlns='http://www.w3.org/2000/svg'><image href='d'/></svg>", "http://a.test/b/d\n"},
    {"--type=sitemap", "<urlset><url><loc>http://a.test/?a&amp;b</loc></url></urlset>",
     "http://a.test/?a&b\n"},
    {"--type=sitemap", "http://a.test/1\nhttp://a.test/2\n", "http://a.test/1\nhttp://a.test/2\n"},
    {"--type=feed", "<rss><channel><item><link>http://a.test/1</link></item></channel></rss>",
     "http://a.test/1\n"},
};

TEST_ROWS(extract_prints_links, COUNT_OF(extracts))
{
    const char *path = scratch_write("file", str_of(extracts[_i].file));
    struct run *run = RINGCRAWL(EXIT_DONE, "extract", path, BASE, extracts[_i].flag);
    ASSERT_STR(run->out, extracts[_i].links);
    ASSERT_STR(run->err, "");
}

TEST(extract_reads_standard_input)
{
    struct run_plan plan = {ARGS(run_program("ringcrawl"), "extract", "-", BASE), .input = STR("<a href=d>")};
    ASSERT_STR(run_expect(run_start(plan), EXIT_DONE)->out, "http://a.test/b/d\n");
}

TEST(bad_input_is_named)
{
    const char *path = scratch_write("file", STR("<a href=d>"));
    ASSERT_CONTAINS(RINGCRAWL(EXIT_USAGE, "extract", path)->err, "--base");
    ASSERT_CONTAINS(RINGCRAWL(EXIT_USAGE, "extract", path, "--base=ftp://a.test/")->err, "ftp://a.test/");
    ASSERT_CONTAINS(RINGCRAWL(EXIT_USAGE, "extract", path, BASE, "--charset=klingon")->err, "klingon");
    ASSERT_CONTAINS(RINGCRAWL(EXIT_USAGE, "extract", path, BASE, "--type=pdf")->err, "pdf");
    ASSERT_CONTAINS(RINGCRAWL(EXIT_DONE, "extract", path, BASE, "--type=feed")->err, "is no feed");
    ASSERT_CONTAINS(RINGCRAWL(EXIT_TROUBLE, "extract", "absent", BASE)->err, "cannot read absent");
    ASSERT_CONTAINS(RINGCRAWL(EXIT_TROUBLE, "robots", "absent", "/")->err, "cannot read absent");
    ASSERT_CONTAINS(RINGCRAWL(EXIT_USAGE, "robots", path, "ftp://a.test/")->err, "ftp://a.test/");
}

static const struct {
    const char *url, *flag, *answer;
} questions[] = {
    {"http://a.test/private/a", NULL, "disallowed\nline 2: Disallow: /private/\n"},
    {"a.test/private/open?x", NULL, "allowed\nline 3: Allow: /private/open\n"},
    {"/public", NULL, "allowed\nno rule applies\n"},
    {"/public", "--user-agent=Mozilla/5.0 (compatible; Other/1)", "disallowed\nline 7: Disallow: /\n"},
    {"/%1B[2J", NULL, "disallowed\nline 4: Disallow: /[2J\n"},
};

TEST_ROWS(robots_names_the_deciding_line, COUNT_OF(questions))
{
    const char *path = scratch_write("robots.txt", STR("User-agent: ringcrawl\nDisallow: /private/ # ours\n"
                                                       "Allow: /private/open\nDisallow: /\033[2J\n\n"
                                                       "User-agent: *\nDisallow: /\n"));
    ASSERT_STR(RINGCRAWL(EXIT_DONE, "robots", path, questions[_i].url, questions[_i].flag)->out,
               questions[_i].answer);
}

TEST(a_guessed_encoding_is_named_and_no_line_is_logged)
{
    const char *config = scratch_write("conf", STR("delay = 1 # \xe9\nuser-agent = \xe9"));
    const char *cookies = scratch_write("cookies", STR("# \xe9\na.test FALSE / FALSE 0 n \xe9\ns3cret"));
    const char *seeds = scratch_write("seeds", STR("url,password\nhttp://a.test/\xed\xee,\n,s3cret"));
    struct test_crawl *crawl = crawl_new();
    struct str said =
        COMMAND(crawl, EXIT_DONE, "init", "--config", config, "--cookies", cookies, "--seeds", seeds)->err;
    ASSERT_CONTAINS(said, "conf:2: text that is not UTF-8");
    ASSERT_CONTAINS(said, "cookies:2: text that is not UTF-8");
    ASSERT_CONTAINS(said, "seeds:2: text that is not UTF-8");
    ASSERT_LACKS(said, ":1: ");
    ASSERT_CONTAINS(running_log(crawl), "seeds:3: skipped");
    ASSERT_LACKS(running_log(crawl), "s3cret");
}
