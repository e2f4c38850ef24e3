/* What a seed means for the scope, as people type seeds. The site is a proxy, so that hosts can have names.
 */
#include "tests/support/crawl.h"

#define A "http://a.test"
#define B "http://b.test"
#define REFRESH(value) "<meta http-equiv=refresh content='" value "'>"
#define FRAMESET(frames) "<title>A choir</title><frameset>" frames "</frameset>"
#define LINKS "<a href=next></a><a href=/other/></a>"
#define URLSET(url) "<urlset><url><loc>" url "</loc></url><url><loc>" B "/no</loc></url></urlset>"

static const struct {
    const char *seed;
    struct site_route routes[4];
    const char *paths;
} cases[] = {
    {A "/docs",
     {{A "/docs", .location = "/docs/"}, {A "/docs/", .body = LINKS}},
     A "/docs " A "/docs/ " A "/docs/next"},
    {A "/v1.2",
     {{A "/v1.2", .location = B "/v1.2"}, {B "/v1.2", .location = "/v1.2/"}, {B "/v1.2/", .body = LINKS}},
     A "/v1.2 " B "/v1.2 " B "/v1.2/ " B "/v1.2/next"},
    {A "/docs",
     {{A "/docs", .location = "/en/docs/"}, {A "/en/docs/", .body = LINKS}},
     A "/docs " A "/en/docs/ " A "/en/docs/next"},
    {A "/three.js",
     {{A "/three.js", .location = "/three.js/"}, {A "/three.js/", .body = LINKS}},
     A "/three.js " A "/three.js/ " A "/three.js/next"},
    {A "/three.js",
     {{A "/three.js", .type = "text/html", .body = LINKS}},
     A "/next " A "/other/ " A "/three.js"},
    {A "/docs", {{A "/docs", .location = "/login"}, {A "/login", .body = LINKS}}, A "/docs " A "/login"},
    {A "/start",
     {{A "/start", .location = "/home"}, {A "/home", .body = LINKS}},
     A "/home " A "/next " A "/other/ " A "/start"},
    {A "/old/",
     {{A "/old/", .location = B "/index.html"}, {B "/index.html", .body = LINKS}},
     A "/old/ " B "/index.html " B "/next " B "/other/"},
    {A "/docs/intro", {{A "/docs/intro", .body = LINKS}}, A "/docs/intro " A "/docs/next"},
    {A "/about", {{A "/about", .body = LINKS}}, A "/about " A "/next " A "/other/"},
    {A "/wiki/",
     {{A "/wiki/", .location = "/login?to=1"},
      {A "/login?to=1", .body = LINKS "<a href=login/help></a><a href=login></a>"}},
     A "/login " A "/login/help " A "/login?to=1 " A "/wiki/"},
    {A "/",
     {{A "/", .location = B "/home"}, {B "/home", .body = LINKS}},
     A "/ " B "/home " B "/next " B "/other/"},

    {A "/d/",
     {{A "/d/",
       .body = "<a href=//www.a.test/d/x></a><a href=//www.a.test/no></a><a href=//w.a.test/d/></a>"}},
     A "/d/ http://www.a.test/d/x"},
    {"http://www.a.test/",
     {{"http://www.a.test/", .body = "<a href=//a.test/x></a>"}},
     A "/x http://www.a.test/"},

    {A "/d/",
     {{A "/d/", .body = REFRESH("10; /v2/")}, {A "/v2/", .body = LINKS}},
     A "/d/ " A "/v2/ " A "/v2/next"},
    {A "/d/",
     {{A "/d/", .headers = "Refresh: 0; " B "/v2/\r\n"}, {B "/v2/", .body = LINKS}},
     A "/d/ " B "/v2/ " B "/v2/next"},
    {A "/d/", {{A "/d/", .body = REFRESH("11; /v2/")}}, A "/d/"},
    {A "/d/",
     {{A "/d/", .body = REFRESH("0; /v2/") "<a href=1></a><a href=1></a><a href=1></a>"}},
     A "/d/ " A "/d/1"},
    {A "/d/",
     {{A "/d/", .body = "<a href=1></a>"}, {A "/d/1", .body = REFRESH("0; /v2/")}},
     A "/d/ " A "/d/1"},

    {A "/",
     {{A "/", .body = FRAMESET("<frame src=" B "/c/>")}, {B "/c/", .body = LINKS}},
     A "/ " B "/c/ " B "/c/next"},
    {A "/",
     {{A "/", .body = FRAMESET("<frame src=about:blank><frame src=" B "/c/>")}, {B "/c/", .body = LINKS}},
     A "/ " B "/c/ " B "/c/next"},
    {A "/",
     {{A "/", .body = "<frameset rows='100%,*'><frame src=" B "/c/><frame src=blank>"},
      {B "/c/", .body = LINKS}},
     A "/ " A "/blank " B "/c/ " B "/c/next"},
    {A "/",
     {{A "/", .body = "<iframe src=" B "/c/></iframe>"}, {B "/c/", .body = LINKS}},
     A "/ " B "/c/ " B "/c/next"},
    {A "/",
     {{A "/", .body = FRAMESET("<frame src=" B "/c/><frame src=m>")}, {B "/c/", .body = LINKS}},
     A "/ " A "/m " B "/c/"},
    {A "/",
     {{A "/",
       .body = "<p>We sing on Tuesdays in the old hall, which this map shows.<iframe src=" B "/c/></iframe>"},
      {B "/c/", .body = LINKS}},
     A "/ " B "/c/"},

    {A "/m/1.xml", {{A "/m/1.xml", .body = URLSET(A "/p")}, {A "/p", .body = LINKS}}, A "/m/1.xml " A "/p"},
    {A "/m/1.xml", {{A "/m/1.xml", .body = URLSET("http://www.a.test/p")}}, A "/m/1.xml http://www.a.test/p"},
    {A "/m/i.xml",
     {{A "/m/i.xml", .body = "<sitemapindex><sitemap><loc>" A "/1.xml</loc></sitemap></sitemapindex>"},
      {A "/1.xml", .body = URLSET(A "/p")}},
     A "/1.xml " A "/m/i.xml " A "/p"},
    {A "/m/feed.xml",
     {{A "/m/feed.xml", .body = "<rss><channel><item><link>" A "/p</link></item></channel></rss>"}},
     A "/m/feed.xml " A "/p"},
};

TEST_ROWS(a_seed_opens_what_its_visitor_would_see, COUNT_OF(cases))
{
    struct site *proxy = site_start((struct site_plan){.routes = cases[_i].routes});
    CRAWL("--delay=0", "--robots=ignore", "--proxy", site_url(proxy, "/"), cases[_i].seed);
    ASSERT_STR(site_paths(proxy), cases[_i].paths);
}

TEST(a_twin_gets_no_secrets)
{
    struct site *proxy = SITE({A "/", .body = "<a href=//www.a.test/></a>"});
    CRAWL("--delay=0", "--header=X-Key: 1", "--proxy", site_url(proxy, "/"), A);
    ASSERT_STR(visit_header(site_visit(proxy, A "/", 0), "X-Key"), "1");
    ASSERT_STR(visit_header(site_visit(proxy, "http://www.a.test/", 0), "X-Key"), "");
}

TEST(a_seed_that_is_forbidden_still_opens_its_folder)
{
    struct site *site = SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /d/intro\nSitemap: /s.xml"},
                             {"/s.xml", .body = URLSET("{1}/d/p")}, {"/e/", .body = ""});
    CRAWL(site_url(site, "/d/intro"), site_url(site, "/e/"));
    ASSERT_STR(site_paths(site), "/d/p /e/ /s.xml");
}
