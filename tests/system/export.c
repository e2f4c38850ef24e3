/* Exports as their readers see them, in Chromium. */
#include "tests/support/wabac.h"

#define PICTURE "<svg xmlns='http://www.w3.org/2000/svg' width='4' height='4'/>"
#define GREEN "rgb(0, 128, 0)"

static struct str text_of(struct browser *browser, const char *expression)
{
    return str_of(json_string_value(browser_evaluate(browser, scratch_printf("return '' + %s", expression))));
}

#define TEXT "document.body.innerText"
#define COLOR "getComputedStyle(document.body).color"
#define LOADED_IMAGES "[...document.images].filter(image => image.naturalWidth > 0).length"

TEST(wacz_replays_in_wabac)
{
    struct browser *browser = browser_start();
    /* The long URLs fill several blocks of the index, so that the reader must find the right one. */
    struct buf front = {0};
    buf_add(&front,
            STR("<title>Front</title><link rel=stylesheet href=s.css><img src='i?b=1&a=2'>"
                "<a href=chunked></a><a href=tagged></a><a href=old></a><a href=a//b%2C/></a>Welcome"));
    for (int i = 0; i < 200; i++)
        buf_printf(&front, "<a href=filler/%01500d></a>", i);
    struct site *site =
        SITE({"/", .bytes = scratch_take(&front), .gzip = true},
             {"/s.css", .body = "body{color:green}", .gzip = true},
             {"/i?b=1&a=2", .type = "image/svg+xml", .body = PICTURE}, {"/old", .location = "/chunked"},
             {"/chunked",
              .raw = STR("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n"
                         "6\r\n<p>In \r\n6\r\npieces\r\n0\r\n\r\n")},
             {"/tagged", .headers = "ETag: \"1\"\r\n", .body = "<p>Unchanged", .times = 1},
             {"/tagged", .status = 304}, {"/a//b%2C/", .body = "<p>Two keys"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    clock_sleep(SECOND); /* the index tells versions apart by the second */
    COMMAND(crawl, EXIT_DONE, "recrawl");
    COMMAND(crawl, EXIT_DONE, "export", "--out=site.wacz");
    site_stop(site);

    json_t *pages = wabac_load(browser, scratch_path("site.wacz"));
    ASSERT_STR(field_text(rows_find(pages, "url", site_url(site, "/")), "title"), "Front");
    wabac_show(browser, site_url(site, "/"));
    ASSERT_STR(text_of(browser, TEXT), "Welcome");
    ASSERT_STR(text_of(browser, COLOR), GREEN);
    ASSERT_STR(text_of(browser, LOADED_IMAGES), "1");
    wabac_show(browser, site_url(site, "/old"));
    ASSERT_STR(text_of(browser, TEXT), "In pieces");
    wabac_show(browser, site_url(site, "/tagged"));
    ASSERT_STR(text_of(browser, TEXT), "Unchanged");
    wabac_show(browser, site_url(site, "/a//b%2C/"));
    ASSERT_STR(text_of(browser, TEXT), "Two keys");
}

TEST(mirror_opens_with_no_failed_request)
{
    struct browser *browser = browser_start();
    struct site *site = site_start((struct site_plan){
        ROUTES(
            {"/", .body = "<title>Front</title><meta http-equiv=Content-Security-Policy "
                          "content=\"default-src https:\">"
                          "<base href=/assets/><link rel=stylesheet href='style?v=1' crossorigin "
                          "integrity=sha256-AAAA>"
                          "<img src=moved crossorigin><img srcset='{2}/Far%20away 1x'><a href=/docs></a>"},
            {"/assets/style?v=1", .type = "text/css",
             .body = "@import url(/more.php);html{background:url(picture)}"},
            {"/more.php", .type = "text/css", .body = "body{color:green}"},
            {"/assets/moved", .location = "picture"},
            {"/assets/picture", .type = "image/svg+xml", .body = PICTURE},
            {"/Far%20away", .type = "image/svg+xml", .body = PICTURE},
            {"/docs", .body = "<title>Docs</title><a href=docs/caf%C3%A9?q=a/b#part></a>"},
            {"/docs/caf%C3%A9?q=a/b", .type = "text/html; charset=shift_jis",
             .body = "<meta charset=latin1><title>\x93\xfa\x96\x7b</title><body><script src=/say></script>"},
            {"/say", .type = "text/javascript; charset=shift_jis", .body = "document.write('\x8c\xea')"}),
        .hosts = 2});
    COMMAND(CRAWL(site_url(site, "/")), EXIT_DONE, "export", "--format=mirror", "--out=copy");
    site_stop(site);

    browser_open(browser, scratch_printf("file://%s", scratch_path("copy/index.html")));
    browser_open(browser, text_of(browser, "document.links[0].href").ptr);
    ASSERT_STR(text_of(browser, "document.title"), "Front");
    ASSERT_STR(text_of(browser, COLOR), GREEN);
    ASSERT_STR(text_of(browser, LOADED_IMAGES), "2");
    browser_open(browser, text_of(browser, "document.links[0].href").ptr);
    ASSERT_STR(text_of(browser, "document.title"), "Docs");
    browser_open(browser, text_of(browser, "document.links[0].href").ptr);
    ASSERT_STR(text_of(browser, "document.title"), "日本");
    ASSERT_STR(text_of(browser, TEXT), "語");
    ASSERT_STR(browser_errors(browser), "");
}
