/* The names of an offline copy's files, and what is written into them. */
#include "export/mirror_name.h"
#include "export/mirror_page.h"
#include "tests/support/test.h"

#define BOM "\xef\xbb\xbf"

static struct url parse(const char *text)
{
    struct buf out = {0};
    struct url url;
    ck_assert_int_eq(url_resolve(&out, NULL, str_of(text), NULL, &url), URL_OK);
    url.text = scratch_take(&out);
    return url;
}

/* `head` is a media type, and perhaps a bar and a Content-Disposition. */
static struct str take(struct mirror_names *names, const char *text, const char *head)
{
    struct url url = parse(text);
    struct str disposition = str_of(head), media = str_cut(&disposition, '|');
    return scratch_copy(mirror_name_take(names, &url, (struct mirror_type){media, disposition}));
}

static const char *const namings[][3] = {
    {"http://h/", "text/html", "h/index.html"},
    {"http://h:81/a/b.HTM", "text/html", "h_81/a/b.HTM"},
    {"http://[::1]/a", "text/html", "[__1]/a.html"},
    {"http://h/list.php?page=2&to=a/b", "text/html", "h/list.php@page=2&to=a_b.html"},
    {"http://h/a.css?v=1", "text/css", "h/a@v=1.css"},
    {"http://h/a.png", "image/webp", "h/a.png.webp"},
    {"http://h/a.tar.gz", "application/gzip", "h/a.tar.gz"},
    {"http://h/a.html", "application/octet-stream", "h/a.html.bin"},
    {"http://h/get.php?id=7", "application/zip", "h/get.php@id=7.zip"},
    {"http://h/a.jar", "application/zip", "h/a.jar"},
    {"http://h/get/7", "text/csv", "h/get/7.csv"},
    {"http://h/get.php", "application/octet-stream|attachment; filename=\"a;b.Gpx\"; size=1",
     "h/get.php.Gpx"},
    {"http://h/get", "text/plain|inline;filename*=UTF-8''caf%C3%A9.csv; filename=cafe.txt", "h/get.csv"},
    {"http://h/d?2", "|attachment; filename=\"a.tar.gz\"", "h/d@2.tar.gz"},
    {"http://h/a.tar.xz?v=2", "|attachment; filename=a.tar.xz", "h/a@v=2.tar.xz"},
    {"http://h/get", "|attachment; filename=a.tar.html", "h/get.bin"},
    {"http://h/a.zip", "|attachment; filename=b.zip", "h/a.zip"},
    {"http://h/get", "image/png|attachment; filename=a.exe", "h/get.png"},
    {"http://h/get", "|attachment; filename=a.html", "h/get.bin"},
    {"http://h/get", "|attachment; filename=\"a./../b\"", "h/get.bin"},
    {"http://h/a.html", "text/plain", "h/a.html.txt"},
    {"http://h/caf%C3%A9%20noir/%FF%0A%00%E2%80%AE", "text/html", "h/café noir/____.html"},
    {"http://h/..%2F..%2Fetc/%2E%2E%5Cx", "text/html", "h/_._.._etc/_._x.html"},
    {"http://../.git//a./.htaccess", "text/plain", "__/_git/_/a_/_htaccess.txt"},
    {"http://h/AUX/nul.txt", "text/plain", "h/AU_/nu_.txt"},
};

TEST_ROWS(names_are_safe_and_fit_the_type, COUNT_OF(namings))
{
    struct mirror_names names = {0};
    ASSERT_STR(take(&names, namings[_i][0], namings[_i][1]), namings[_i][2]);
    mirror_names_free(&names);
}

/* Two URLs, and how the name of the second begins. */
static const char *const clashes[][3] = {
    {"http://h/a.html", "http://h/a", "h/a~"},
    {"http://h/a.html", "https://h/a.html", "h/a~"},
    {"http://h/d/a.html", "http://h/D/A.html", "h/D/A~"},
    {"http://h/é.html", "http://h/É.html", "h/É~"},
    {"http://h/a?b:c", "http://h/a?b/c", "h/a@b_c~"},
    {"http://h/a.html/b", "http://h/a.html", "h/a~"},
    {"http://h/a.html", "http://h/a.html/b", "h/a.html_/b.html"},
    {"http://h/a", "http://h/a/b", "h/a/b.html"},
    {"http://h/", "http://index.html/", "index.html_/index.html"},
};

TEST_ROWS(names_do_not_clash, COUNT_OF(clashes))
{
    struct mirror_names names = {0};
    mirror_name_reserve(&names, STR("index.html"));
    take(&names, clashes[_i][0], "text/html");
    ASSERT_STR(str_head(take(&names, clashes[_i][1], "text/html"), strlen(clashes[_i][2])), clashes[_i][2]);
    mirror_names_free(&names);
}

TEST(long_names_are_cut_and_stay_distinct)
{
    struct mirror_names names = {0};
    const char *start = scratch_printf("http://h/%0190d/%0900d/%0900d/%0900d/%0900d?", 1, 2, 3, 4, 5);
    struct str first = take(&names, scratch_printf("%sa", start), "text/html");
    struct str second = take(&names, scratch_printf("%sb", start), "text/html");
    ck_assert(!str_equal(first, second) && str_ends(second, STR(".html")));
    ck_assert_uint_le(second.len, MIRROR_NAME_MAX);
    while (second.len)
        ck_assert_uint_le(str_cut(&second, '/').len, 255);
    mirror_names_free(&names);
}

/* All on the host h is copied, under its own path. */
static struct str find(void *context, const struct url *url, struct buf *fragment)
{
    (void)context;
    (void)fragment;
    return str_equal(url_host(url), STR("h")) ? str_skip(url->text, url->host) : STR("");
}

static const char *const pages[][3] = {
    {"text/html", "<a href=/d/a#x><a href='../e/b'><a href=#y><a href=mailto:z>",
     BOM "<a href=a#x><a href='../e/b'><a href=#y><a href=mailto:z>"},
    {"text/html", "<a href=\"//u:p@web/a?b&amp;c#d\">", BOM "<a href=\"http://web/a?b&amp;c#d\">"},
    {"text/html", "<img srcset='/a 1x, /b 2x' style='background:url(/c)'><style>@import '/e';</style>",
     BOM "<img srcset='../a 1x, ../b 2x' style='background:url(../c)'><style>@import '../e';</style>"},
    {"text/html", "<base href=/e/f target=t><a href=a><a href=#x>",
     BOM "<base  target=t><a href=../e/a><a href=../e/f#x>"},
    {"text/html", "<link integrity='x' href=/s rel=stylesheet crossorigin><p integrity=y>",
     BOM "<link  href=../s rel=stylesheet ><p >"},
    {"text/html", "<meta content=\"default-src 'self'\" http-equiv=Content-Security-Policy>",
     BOM "<meta content=\"default-src 'self'\" >"},
    {"text/html", "<meta http-equiv=refresh content='0; url=/a'><form action=//web/q></form><form action=/q>",
     BOM
     "<meta http-equiv=refresh content='0; url=../a'><form action=http://web/q></form><form action=../q>"},
    {"text/html",
     "<iframe srcdoc='<img src=/a>'></iframe><iframe srcdoc='<base href=/e/><img src=a>'></iframe>",
     BOM "<iframe srcdoc='<img src=../a>'></iframe><iframe srcdoc='<base href=/e/><img "
         "src=http://h/e/a>'></iframe>"},
    {"text/html", "<meta charset=latin1>caf\xe9", BOM "<meta charset=\"utf-8\">café"},
    {"text/html; charset=koi8-r", "<meta http-equiv=content-type content='text/html;charset=latin1'>\xc4",
     BOM "<meta http-equiv=content-type content=\"text/html; charset=utf-8\">д"},
    {"text/html", "", ""},
    {"text/css", "a{background:url(\"/a\")}", "a{background:url(\"../a\")}"},
    {"text/css", "@charset \"latin1\";a{content:'\xe9'}", BOM "@charset \"UTF-8\";a{content:'é'}"},
    {"image/svg+xml", "<?xml version='1.0' encoding='latin1'?><svg><image href='/a'/>\xe9</svg>",
     "<?xml version='1.0' encoding='UTF-8'?><svg><image href='../a'/>é</svg>"},
    {"text/javascript; charset=latin1", "'\xe9 <a href=/a>'", "'é <a href=/a>'"},
    {"image/png", "\xe9 <a href=/a>", "\xe9 <a href=/a>"},
};

TEST_ROWS(pages_are_rewritten, COUNT_OF(pages))
{
    struct url url = parse("http://h/d/page");
    struct document document = {0};
    struct buf out = {0};
    const char *head = scratch_printf("HTTP/1.1 200 OK\r\nContent-Type: %s\r\n\r\n", pages[_i][0]);
    document_open(&document,
                  &(struct document_input){.url = &url, .head = str_of(head), .body = str_of(pages[_i][1])});
    mirror_page_write(&document, STR("h/d/page"), find, NULL, sink_to_buf(&out));
    ASSERT_STR(scratch_take(&out), pages[_i][2]);
    document_free(&document);
}
