/* The type, the character set and the links of whole responses. */
#include "web/links/document.h"

#include <libdeflate.h>

#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "web/charset/charset.h"
#include "web/links/extractor.h"

#define TYPED(type) "HTTP/1.1 200 OK\r\nContent-Type: " type "\r\n"
#define HTML TYPED("text/html")
#define XHTML TYPED("application/xhtml+xml")
#define SVG TYPED("image/svg+xml")
#define URLSET "<urlset><url><loc>http://h/a?b&amp;c</loc></url></urlset>"

static struct document document;

static void open_document(const char *head, struct str body, bool sitemap)
{
    static struct url url;
    ck_assert(url_split(STR("http://h/d/page"), &url));
    document_open(&document, &(struct document_input){&url, str_of(head), body, STR("ringcrawl"), sitemap});
}

/* Notes an http link as its kind's letter, a colon and its URL, less "http://h". */
static bool note(void *out, const struct reference *reference)
{
    struct buf text = {0};
    struct url url;
    if (reference_resolve(&text, reference, &url) == URL_OK)
        buf_printf(out, "%c:%.*s ", "LERFS"[reference->kind],
                   STR_ARG(str_starts(url.text, STR("http://h/")) ? url_path_and_query(&url) : url.text));
    buf_free(&text);
    return true;
}

static struct str links(void)
{
    struct buf out = {0};
    document_links(&document, note, &out);
    return str_trim(scratch_take(&out));
}

static const struct {
    const char *head;
    struct str body;
    const char *links;
} pages[] = {
#define PAGE(head, body, links)     \
    {                               \
        head, STR_INIT(body), links \
    }
    PAGE(HTML, "<A HREF=/1><a class=x href = '/2'><a title='a>b' href=\"\n /3\n3 \"><a/href=/4 href=/no>",
         "L:/1 L:/2 L:/33 L:/4"),
    PAGE(HTML, "<a href='?a=1&amp;b&copy=2'><area href=&#x2F;caf&eacute;>",
         "L:/d/page?a=1&b&copy=2 L:/caf%C3%A9"),
    PAGE(HTML, "<a href='/a\0b'><a href='/c\0'>", "L:/a%EF%BF%BDb L:/c%EF%BF%BD"),
    PAGE(HTML, "<a href><a href=#top><a name=x><img src=''><img src=#x>", "L:/d/page L:/d/page"),
    PAGE(HTML,
         "<!--<a href=1>--><script>'<a href=2>'</script><form action=3><button formaction=4><p href=5 src=6>",
         ""),
    PAGE(HTML, "<a rel=nofollow href=/1><noscript><img src=/2></noscript>", "L:/1 E:/2"),

    PAGE(HTML, "<a href=1><base target=x><BASE href=/b/><base href=/c/><a href=2>", "L:/b/1 L:/b/2"),
    PAGE(HTML,
         "<!--<base href=/a/>--><template><base href=/b/></template><svg><base href=/c/></svg><a href=1>",
         "L:/d/1"),
    PAGE(HTML, "<base href='http://['><base href=/b/><a href=1>", "L:/d/1"),
    PAGE(HTML, "<base href=javascript:0><a href=1>", "L:/d/1"),
    PAGE(HTML, "<base href=ftp://f/><a href=1><a href=http://h/2>", "L:/2"),

    PAGE(
        HTML,
        "<link href=/1 rel='Alternate\tStyleSheet'><link rel='shortcut icon' href=/2><link rel=next href=/3>",
        "E:/1 E:/2 L:/3"),
    PAGE(HTML, "<link rel=preconnect href=//a><link rel=dns-prefetch href=//b><link rel=manifest href=/1>",
         "E:/1"),
    PAGE(HTML, "<link rel=preload imagesrcset='/1 1x, /2 2x'><link rel=modulepreload href=/3>",
         "E:/1 E:/2 E:/3"),
    PAGE(HTML, "<source srcset='/a,b 1x,/c, /d (x, y) 2x,,/e,,'><image src=/f>",
         "E:/a,b E:/c E:/d E:/e E:/f"),
    PAGE(HTML,
         "<video src=/1 poster=/2><track src=/3><audio src=/4><object data=/5><embed src=/6><frame src=/7>",
         "E:/1 E:/2 E:/3 E:/4 E:/5 E:/6 E:/7"),
    PAGE(HTML,
         "<img data-url=/1.png><img data-image=/2><img data-echo=/3><img data-bg-src=/4><img data-cfsrc=/5>"
         "<img data-flickity-lazyload=/6><img data-splide-lazy=/7><img data-actualsrc=/8>"
         "<img data-image=7 data-url=none><button data-url=/no><img data-url=/cart/add>",
         "E:/1.png E:/2 E:/3 E:/4 E:/5 E:/6 E:/7 E:/8"),
    PAGE(HTML,
         "<amp-img src=/1 srcset='/2 2x'></amp-img><param value=/3 name=Movie><param name=a value=/no>"
         "<input name=movie value=/no>",
         "E:/1 E:/2 E:/3"),
    PAGE(HTML, "<input src=/1 type=IMAGE><input src=/no><td background=/2><p background=/no>", "E:/1 E:/2"),
    PAGE(HTML,
         "<img data-src=a data-srcset='/b 1x'><p data-bg='url(/c)' data-src=/d.png data-lazy=true "
         "data-original=x.y>",
         "E:/d/a E:/b E:/c E:/d.png"),
    PAGE(HTML,
         "<img data-original='1?id=3'><img data-lazy-src=url(2)><video data-src=3><div data-original=/4.jpg>"
         "<div data-bg='my 5.jpg'><div data-src=i/6><img data-lazy='7?id=3'><img data-src='/8?{\"w\":1}'>",
         "E:/d/1?id=3 E:/d/2 E:/d/3 E:/4.jpg E:/d/my%205.jpg E:/d/i/6 E:/d/7?id=3 E:/8?{%22w%22:1}"),
    PAGE(HTML,
         "<p data-background='rgba(0,0,0,0.5)' data-bg=0.5 data-src=Loading... data-lazy=16/9>"
         "<p data-bg='rgb(0 0 0 / 50%)' data-src=1.5em><input data-original=a.txt>"
         "<img data-src={{x}} data-srcset='/a_{width}.png 1x' data-original='/i?id=${id}' data-lazy=true>",
         ""),
    PAGE(HTML,
         "<img data-src=[[root]]/a.png><input data-original=a.jpg>"
         "<td data-original=N/A><td data-original=ann@example.com><a href=/1 data-original=/1>",
         "L:/1"),
    PAGE(
        HTML,
        "<img data-srcset='/1 1x, /a_{w}.png 2x, /2 3x'><div data-src=3.jpg!thumb data-bg=x.3gp><img "
        "data-src='[5] a.png'>"
        "<iframe data-src='/6?{3F2504E0-4F89-11D3-9A0C-0305E82C3301}'></iframe><img data-srcset='[\"a\", "
        "\"b\"]'>",
        "E:/1 E:/2 E:/d/3.jpg!thumb E:/d/x.3gp E:/d/[5]%20a.png E:/6?{3F2504E0-4F89-11D3-9A0C-0305E82C3301}"),
    PAGE(HTML,
         "<my-icon><svg><path></my-icon><link rel=stylesheet href=/1><iframe src=/2></iframe>"
         "<script>'<a href=/no>'</script>",
         "E:/1 E:/2"),
    PAGE(HTML, "<svg></span></div><image href=/1 /><title/></svg><a href=/2>", "E:/1 L:/2"),
    PAGE(HTML, "<style>a{content:'<!--'}</style><div><svg></div><video src=/1>", "E:/1"),
    PAGE(HTML, "<span><div><svg></span><title/></svg><a href=/1>", "L:/1"),
    PAGE(HTML, "<iframe srcdoc='<base href=/f/><img src=\"1?a&amp;amp;b\">'><a href=no></iframe><a href=2>",
         "E:/f/1?a&b L:/d/2"),
    PAGE(HTML, "<p style='background:url(&quot;/1&quot;)'><style>a{b:url(/2?&amp;)}</style><a href=/3>",
         "E:/1 E:/2?&amp; L:/3"),
    PAGE(HTML, "<p style='a:&#117;rl(/1)'><p style='a:\\75rl(/2)'><p style='a:src(\"/3\")'>",
         "E:/1 E:/2 E:/3"),
    PAGE(HTML, "<a href=/1 b c d e f g h><a href=/2 b c d e f g h i href=/0><a b c d e f g h i href=/3>",
         "L:/1 L:/2 L:/3"),
    PAGE(HTML,
         "<svg><a xlink:href=/1><use xlink:href=/no href='/2#i'/><use href=#i /><path fill='url(/3#p)'/>",
         "L:/1 E:/2 E:/3"),
    PAGE(HTML, "<svg><style>a{b:url(/1?&amp;)}<![CDATA[a{b:url(/2)}]]></style><foreignObject><img src=/3>",
         "E:/1?& E:/2 E:/3"),
    PAGE(HTML,
         "<meta content=\"0; URL='/1'\" http-equiv=Refresh><meta http-equiv=refresh content=5><meta "
         "content='0;/no'>",
         "F:/1"),

    PAGE(XHTML, "<?xml-stylesheet href='/1'?><html><script src='/2'/><textarea/><a href='/3'/></html>",
         "E:/1 E:/2 L:/3"),
    PAGE(XHTML, "<html><![CDATA[<a href='/no'>]]><A href='/no'/><a HREF='/no'/><title><a href='/1'/></title>",
         "L:/1"),
    PAGE(SVG, "<svg><image l:href='/1'/><a href='/2'/><script href='/3'/></svg>", "E:/1 L:/2 E:/3"),
    PAGE(XHTML,
         "<!DOCTYPE html [<!-- <!ENTITY b '/no'> --><!ENTITY b '&a;/b'><!ENTITY a \"/a\"><!ENTITY a '/no'>]>"
         "<html><a href='&b;/1?&amp;&c;'/><style>a{b:url(&a;)}</style><iframe srcdoc='&lt;a href=&amp;a;>'/>",
         "L:/a/b/1?&&c; E:/a L:/d/&a;"),
    PAGE(XHTML, "<html><a href='/a\r\nb\tc&#10;d'/></html>", "L:/a%20b%20cd"),
    PAGE(XHTML,
         "<html xmlns='slip'><x:a xmlns:x='urn:o' href='/no'/><p xmlns='urn:o'><base href='/no/'/><a "
         "href='/no'/></p>"
         "<a href='1'/></html>",
         "L:/d/1"),
    PAGE(SVG,
         "<!DOCTYPE svg [<!ENTITY ns 'http://www.w3.org/2000/svg'>]><svg xmlns='&ns;'><g xmlns='&ns;'><use "
         "href='/1'/></g>"
         "<link xmlns='http://www.w3.org/1999/xhtml' rel='stylesheet' href='/2'/><link href='/no'/></svg>",
         "E:/1 E:/2"),
    PAGE(TYPED("text/xml"), "<?xml-stylesheet href='/1?a&amp;b'?><data><?xml-stylesheet href='/no'?></data>",
         "E:/1?a&b"),
    PAGE(TYPED("text/xml"), "<?xml version='1.0'?><?xml-stylesheet href='/1'?>" URLSET, "E:/1 L:/a?b&c"),
    PAGE(TYPED("text/plain"), "<?xml-stylesheet href='/no'?><data/>", ""),
    PAGE("", "@import 'a.css';", "E:/d/a.css"),
    PAGE(TYPED("text/css"), "@import 'a.css'; p{b:URL( \\2f x\\).png )}", "E:/d/a.css E:/x).png"),

    PAGE(HTML "Link: <1>; rel=next, </a,b>; rel=preload, <//c>; rel=preconnect\r\nRefresh: 1;url=2\r\n",
         "<base href=/b/><a href=3>", "L:/d/1 E:/a,b F:/d/2 L:/b/3"),
    PAGE(HTML "Link: </1>; rel=preload; imagesrcset=\"/2 1x, /3 2x\", </4>\r\n", "", "E:/1 E:/2 E:/3 L:/4"),
    PAGE(TYPED("image/png") "Link: </1>; rel=canonical\r\n", "<a href=/no>", "L:/1"),
    PAGE("HTTP/1.1 302 Found\r\nLocation: ../p\xc3\xa1 g\r\n", "<a href=/no>", "R:/p%C3%A1%20g"),
    PAGE("HTTP/1.1 308 Moved\r\nLocation: /p\xe1\r\n", "", "R:/p%E1"),
    PAGE("HTTP/1.1 301 Moved\r\n", "<a href=/1>", "L:/1"),
    PAGE("HTTP/1.1 201 Created\r\nLocation: /no\r\n", "<a href=/1>", "L:/1"),

    PAGE(HTML, "<meta charset=gb2312><a href=/1><a href='/\xd0\xc2?q=\xc5\xc0'>",
         "L:/1 L:/%E6%96%B0?q=%C5%C0"),
    PAGE(HTML, "<meta charset=latin1><a href=/1><a href='/\xe9?\xe9'><a href=/2>", "L:/1 L:/%C3%A9?%E9 L:/2"),
    PAGE(HTML, "<meta charset=latin1><a href='?&eacute;'>", "L:/d/page?%E9"),
    PAGE(HTML, "<meta charset=koi8-r><a href=1><base href=/\xc1/>", "L:/%D0%B0/1"),
    PAGE(HTML, "<meta charset=utf-8><a href=/1><a href=/\xff><a href=/\xc3\xa9>",
         "L:/1 L:/%EF%BF%BD L:/%C3%A9"),
    PAGE("", "\xff\xfe<\0a\0 \0h\0r\0e\0f\0=\0?\0\xe9\0>\0", "L:/d/page?%C3%A9"),
    PAGE(TYPED("text/css"), "@charset \"shift_jis\";a{b:url(/\x83\x5c)}", "E:/%E3%82%BD"),

    PAGE(TYPED("text/xml"), URLSET, "L:/a?b&c"),
    PAGE(TYPED("text/plain"), "<sitemapindex><sitemap><loc>http://h/1</loc></sitemap></sitemapindex>",
         "S:/1"),
    PAGE(TYPED("application/atom+xml"), "<feed xml:base='/b/'><entry><link href='1'/></entry></feed>",
         "L:/b/1"),
};

TEST_ROWS(finds_links, COUNT_OF(pages))
{
    open_document(pages[_i].head, pages[_i].body, false);
    ASSERT_STR(links(), pages[_i].links);
    document_text(&document);
    ASSERT_STR(links(), pages[_i].links);
    document_free(&document);
}

#define WARNING "<br />\n<b>Warning</b>: x in <b>/a.php</b> on line <b>3</b><br />\n"

static const struct {
    const char *head;
    struct str body;
    const char *links;
} listings[] = {
    PAGE(HTML, WARNING "<?xml version='1.0'?>" URLSET, "L:/a?b&c"),
    PAGE(HTML, "Warning: [<a href='function.x'>x</a>]\n" URLSET, "L:/a?b&c"),
    PAGE("", WARNING "<rss><item><link>/1</link></item></rss>", "L:/1"),
    PAGE(HTML, "# urls\nhttp://h/1\n", "L:/1"),
    PAGE(HTML, WARNING "http://h/1\n", "L:/1"),
    PAGE(HTML, "<p>\nhttp://h/no\n<a href=/1>", "L:/1"),
    PAGE(HTML, "<html><feed><a href=/1><script src=/2></script>", "L:/1 E:/2"),

    PAGE(TYPED("text/xml; charset=windows-1251"), "<rss><link>/\xff</link></rss>", "L:/%D1%8F"),
    PAGE(TYPED("text/xml; charset=utf-8"),
         "<?xml version='1.0' encoding='ISO-8859-1'?><rss><link>/é</link></rss>", "L:/%C3%A9"),
    PAGE(TYPED("text/plain; charset=iso-8859-1"), "http://h/\xe9", "L:/%C3%A9"),
    PAGE(TYPED("text/plain; charset=iso-8859-1"), "\xef\xbb\xbfhttp://h/é", "L:/%C3%A9"),
    PAGE(TYPED("text/plain; charset=utf-16le"), "\n\0h\0t\0t\0p\0:\0/\0/\0h\0/\0\xe9\0", "L:/%C3%A9"),
};

TEST_ROWS(reads_what_is_named_as_a_sitemap, COUNT_OF(listings))
{
    open_document(listings[_i].head, listings[_i].body, true);
    ASSERT_STR(links(), listings[_i].links);
    document_free(&document);
}

TEST(knows_an_untyped_or_plain_style_sheet_by_its_path)
{
    struct url url;
    ck_assert(url_split(STR("http://h/a.css?v=1"), &url));
    document_open(&document, &(struct document_input){.url = &url, .body = STR("p{b:url(/1)}")});
    ASSERT_STR(links(), "E:/1");
    document_open(&document, &(struct document_input){.url = &url, .body = STR("<p>url(/no)<a href=/1>")});
    ASSERT_STR(links(), "L:/1");
    document_open(&document,
                  &(struct document_input){&url, STR(TYPED("text/plain")), .body = STR("p{b:url(/1)}")});
    ASSERT_STR(links(), "E:/1");
    open_document(TYPED("text/plain"), STR("@import '/no';"), false);
    ASSERT_STR(links(), "");
    document_free(&document);
}

TEST(entities_cannot_blow_up)
{
    struct buf page = {0};
    buf_add(&page, STR("<!DOCTYPE html [<!ENTITY loop '&loop;'><!ENTITY e0 ''>"));
    for (int i = 1; i < XML_MAX_ENTITY_DEPTH; i++) {
        buf_printf(&page, "<!ENTITY e%d '", i);
        for (int times = 0; times < 100; times++)
            buf_printf(&page, "&e%d;", i - 1);
        buf_add(&page, STR("'>"));
    }
    buf_add(&page, STR("]><html><a href='&loop;'/><a href='/1&e2;'/>"));
    for (int i = 0; i < 1000; i++)
        buf_printf(&page, "<a href='&e%d;'/>", XML_MAX_ENTITY_DEPTH - 1);
    buf_add(&page, STR("<a href='/2?&amp;'/></html>"));
    open_document(XHTML, scratch_take(&page), false);
    ASSERT_STR(links(), "L:/1 L:/2?&");
    ck_assert_int_eq(document.limit, DOCUMENT_LIMIT_VALUE);
    document_free(&document);
}

static const struct {
    const char *head, *body;
    bool named;
    enum document_type type;
} types[] = {
    {TYPED("TEXT/HTML; charset=x"), "plain", false, DOCUMENT_HTML},
    {TYPED("text/plain"), "<!DOCTYPE html>", false, DOCUMENT_OTHER},
    {TYPED("application/octet-stream"), "<html>", false, DOCUMENT_OTHER},
    {"", "\n <!DOCTYPE html>", false, DOCUMENT_HTML},
    {"", "\xef\xbb\xbf<p>", false, DOCUMENT_HTML},
    {"", "see <a href=x>", false, DOCUMENT_OTHER},
    {"", "", false, DOCUMENT_OTHER},
    {"", "<?xml version='1.0'?><svg/>", false, DOCUMENT_SVG},
    {TYPED("application/xml"), "<!DOCTYPE html [<!ENTITY a '><b>'>]><html/>", false, DOCUMENT_XHTML},
    {TYPED("application/xml"), "<data><a href='x'/></data>", false, DOCUMENT_OTHER},
    {HTML, "<rss version='2.0'>", false, DOCUMENT_FEED},
    {HTML, URLSET, true, DOCUMENT_SITEMAP},
    {HTML, "<p>Not found", true, DOCUMENT_HTML},
    {TYPED("text/plain"), "http://h/1\n", false, DOCUMENT_OTHER},
    {TYPED("text/plain"), "http://h/1\n", true, DOCUMENT_SITEMAP},
    {TYPED("image/png"), URLSET, true, DOCUMENT_SITEMAP},
};

TEST_ROWS(decides_type, COUNT_OF(types))
{
    open_document(types[_i].head, str_of(types[_i].body), types[_i].named);
    ck_assert_int_eq(document.type, types[_i].type);
    ck_assert(document.type == DOCUMENT_OTHER || document_may_link(str_of(types[_i].head), types[_i].named));
    document_free(&document);
}

TEST(rules_out_media_by_the_head)
{
    ck_assert(!document_may_link(STR(TYPED("video/mp4")), false));
    ck_assert(!document_may_link(STR(TYPED("text/javascript")), false));
}

TEST(unpacks_a_gzip_sitemap)
{
    char packed[256];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t len = libdeflate_gzip_compress(compressor, URLSET, sizeof URLSET - 1, packed, sizeof packed);
    libdeflate_free_compressor(compressor);
    open_document(TYPED("application/x-gzip"), (struct str){packed, len}, false);
    ASSERT_STR(links(), "L:/a?b&c");
    document_free(&document);
}

/* In a body, "%s" stands for more text than the standard's prescan reads. */
static const struct {
    const char *head, *body, *charset;
} charsets[] = {
    {TYPED("text/html; charset=koi8-r"), "\xef\xbb\xbf<meta charset=gbk>", "UTF-8"},
    {TYPED("text/html; charset=koi8-r"), "<meta charset=gbk>", "KOI8-R"},
    {TYPED("text/html; charset=nonsense"), "<meta charset=nonsense><meta charset=gbk>", "GBK"},
    {HTML, "<meta content='text/html; charset; Charset = \"big5\"' http-equiv=Content-Type>", "Big5"},
    {HTML, "<meta content='charset=big5'><!--<meta charset=gbk>--><script><meta charset=gbk></script>",
     "UTF-8"},
    {HTML, "<meta charset=utf-16>", "UTF-8"},
    {HTML, "<meta charset=x-user-defined>", "windows-1252"},
    {HTML, "<body><p><meta charset=gbk>", "GBK"},
    {HTML, "<html><head><style>%s</style><meta charset=gbk>", "GBK"},
    {HTML, "<head></head><body>%s<meta charset=gbk>", "UTF-8"},
    {HTML, "<?xml version='1.0' encoding='euc-kr'?><html>", "EUC-KR"},
    {XHTML, "<?xml version='1.0' encoding='euc-kr'?><html><meta charset='gbk'/>", "EUC-KR"},
    {TYPED("text/css"), "@charset \"gbk\";", "GBK"},
    {TYPED("text/css"), "@charset 'gbk';", "UTF-8"},
    {HTML, "<p>caf\xc3\xa9", "UTF-8"},
    {HTML, "<p>Le caf\xe9 de la gare est ferm\xe9 pour l'\xe9t\xe9.", "windows-1252"},
};

TEST_ROWS(decides_charset, COUNT_OF(charsets))
{
    struct str body = str_of(charsets[_i].body);
    size_t gap = str_find(body, STR("%s"));
    if (gap != STR_NONE)
        body = str_of(scratch_printf("%.*s%2000s%s", (int)gap, body.ptr, "", body.ptr + gap + 2));
    open_document(charsets[_i].head, body, false);
    ASSERT_STR(str_of(charset_name(document_charset(&document))), charsets[_i].charset);
    document_free(&document);
}

TEST(transcodes_only_when_it_matters)
{
    open_document(HTML, STR("<p>caf\xe9 ferm\xe9 <a href=/1>"), false);
    ASSERT_STR(links(), "L:/1");
    ck_assert_ptr_null(document.charset);
    ck_assert_uint_eq(document.utf8.len, 0);

    open_document(TYPED("text/html;charset=latin1"), STR("\x80"), false);
    ASSERT_STR(document_text(&document), "\xe2\x82\xac");

    struct str marked = STR("\xef\xbb\xbf\xc3\xa9");
    open_document(HTML, marked, false);
    ck_assert_ptr_eq(document_text(&document).ptr, marked.ptr + 3);
    document_free(&document);
}

static const struct {
    const char *head, *body;
    bool nofollow, noindex;
} orders[] = {
    {HTML, "<a href=/1><meta name=ROBOTS content='noindex, NOFOLLOW'>", true, true},
    {HTML, "<meta content=nofollow name=RingCrawl><meta name=robots content=all>", true, false},
    {HTML, "<meta name=otherbot content=none><meta name=description content=nofollow>", false, false},
    {HTML, "<iframe srcdoc='<meta name=robots content=none>'></iframe>", false, false},
    {TYPED("application/pdf") "X-Robots-Tag: noindex\r\n", "", false, true},
};

TEST_ROWS(reads_orders_for_robots, COUNT_OF(orders))
{
    open_document(orders[_i].head, str_of(orders[_i].body), false);
    document_links(&document, NULL, NULL);
    ck_assert_int_eq(document.nofollow, orders[_i].nofollow);
    ck_assert_int_eq(document.noindex, orders[_i].noindex);
    document_free(&document);
}

struct rewriter {
    struct buf out;
    const char *copied;
};

static bool rewrite(void *context, const struct reference *reference)
{
    struct rewriter *rewriter = context;
    buf_add(&rewriter->out, str_between(rewriter->copied, reference->source.ptr));
    reference_quote(&rewriter->out, reference, STR("(' )?&,"));
    rewriter->copied = reference->source.ptr + reference->source.len;
    return true;
}

static const struct {
    const char *before, *after;
} rewrites[] = {
    {"<a href=a&amp;b id=x>", "<a href=(%27%20)?&amp;, id=x>"},
    {"<img srcset='a&amp; 1x,&#32;b'>", "<img srcset='(%27%20)?&amp;%2C 1x,&#32;(%27%20)?&amp;%2C'>"},
    {"<style>a{b:url( \\61 )}</style>", "<style>a{b:url( %28%27%20%29?&,)}</style>"},
    {"<p style='a:url(&quot;&eacute;&quot;)'>", "<p style='a:url(&quot;%28%27%20%29?&amp;,&quot;)'>"},
    {"<meta http-equiv=refresh content='0;url=a'>",
     "<meta http-equiv=refresh content='0;url=(%27%20)?&amp;,'>"},
    {"<iframe srcdoc='&lt;a href=&amp;lt;&gt;'>", "<iframe srcdoc='&lt;a href=(%27%20)?&amp;amp;,&gt;'>"},
    {"<?xml ?><!DOCTYPE html [<!ENTITY a 'bcd'>]><html><img srcset='&a;/e 1x,\r\nf'/>",
     "<?xml ?><!DOCTYPE html [<!ENTITY a 'bcd'>]><html><img srcset='(%27%20)?&amp;%2C "
     "1x,\r\n(%27%20)?&amp;%2C'/>"},
    {"<meta charset=latin1>\xe9<a href='\xe9'>", "<meta charset=latin1>\xc3\xa9<a href='(%27%20)?&amp;,'>"},
};

TEST_ROWS(tells_where_to_rewrite, COUNT_OF(rewrites))
{
    struct str before = str_of(rewrites[_i].before);
    open_document(str_starts(before, STR("<?xml")) ? XHTML : HTML, before, false);
    struct str text = document_text(&document);
    struct rewriter rewriter = {.copied = text.ptr};
    document_links(&document, rewrite, &rewriter);
    buf_add(&rewriter.out, str_between(rewriter.copied, text.ptr + text.len));
    ASSERT_STR(scratch_take(&rewriter.out), rewrites[_i].after);
    document_free(&document);
}

TEST(tells_the_base)
{
    open_document(HTML, STR("<p><base href='/b/'>"), false);
    document_links(&document, NULL, NULL);
    ASSERT_STR(document.base_tag, "<base href='/b/'>");
    ASSERT_STR(document.base->text, "http://h/b/");
    document_free(&document);
}

static bool count(void *total, const struct reference *reference __attribute__((unused)))
{
    ++*(size_t *)total;
    return true;
}

static bool count_one(void *total, const struct reference *reference)
{
    return !count(total, reference);
}

TEST(stops_when_asked)
{
    size_t total = 0;
    open_document(HTML, STR("<img src=1 srcset='2, 3'><a href=\xe9>"), false);
    document_links(&document, count_one, &total);
    ck_assert_uint_eq(total, 1);
    document_free(&document);
}

/* Work that is worse than linear would not end on any of these. */
static const struct {
    const char *start, *unit;
    size_t times;
    const char *end;
    size_t links;
    enum document_limit limit;
} giants[] = {
    {"", "<a href=1>", DOCUMENT_MAX_LINKS + 1, "", DOCUMENT_MAX_LINKS, DOCUMENT_LIMIT_LINKS},
    {"", "<div class=\"a\">", 1000000, "<a href=1>", 1, DOCUMENT_LIMIT_NONE},
    {"", "<svg><g>", 300000, "<p><img src=1>", 1, DOCUMENT_LIMIT_NONE},
    {"<svg>", "<g></x><g>", 200000, "</svg><link href=1>", 1, DOCUMENT_LIMIT_NONE},
    {"", "<b><svg></i></b>", 100000, "<link href=1>", 1, DOCUMENT_LIMIT_NONE},
    {"", "a < b ", 1000000, "<a href=1>", 1, DOCUMENT_LIMIT_NONE},
    {"<link ", "a=b href=1 ", 500000, ">", 1, DOCUMENT_LIMIT_NONE},
    {"<script>", "<!--<script>", 500000, "--></script><a href=1>", 1, DOCUMENT_LIMIT_NONE},
    {"<!--", "->", 1000000, "--><a href=1>", 1, DOCUMENT_LIMIT_NONE},
    {"<img srcset='", "a&amp; 1x,", 300000, "'>", 300000, DOCUMENT_LIMIT_NONE},
    {"<style>", "image-set(", 500000, ";url(1)", 1, DOCUMENT_LIMIT_NONE},
    {"<meta charset=koi8-r>", "\xc1\xc2\xc3\xc4\xc5", 1000000, "<a href=\xc1>", 1, DOCUMENT_LIMIT_NONE},
    {"<a href='", "&amp;", EXTRACTOR_MAX_VALUE / 4, "'><a href=1>", 1, DOCUMENT_LIMIT_VALUE},
};

TEST_ROWS(takes_huge_and_deep_pages, COUNT_OF(giants))
{
    struct buf page = {0};
    buf_add(&page, str_of(giants[_i].start));
    for (size_t i = 0; i < giants[_i].times; i++)
        buf_add(&page, str_of(giants[_i].unit));
    buf_add(&page, str_of(giants[_i].end));

    size_t total = 0;
    open_document(HTML, scratch_take(&page), false);
    document_links(&document, count, &total);
    ck_assert_uint_eq(total, giants[_i].links);
    ck_assert_int_eq(document.limit, giants[_i].limit);
    document_free(&document);
}

TEST(limits_frames_within_frames)
{
    struct str page = STR("");
    for (int depth = 0; depth < 10; depth++) {
        struct buf outer = {0};
        buf_printf(&outer, "<a href=/%d><iframe srcdoc='", depth);
        for (size_t i = 0; i < page.len; i++)
            buf_printf(&outer, strchr("&'", page.ptr[i]) ? "&#%d;" : "%c", page.ptr[i]);
        buf_add(&outer, STR("'></iframe>"));
        page = scratch_take(&outer);
    }
    open_document(HTML, page, false);
    ASSERT_STR(links(), "L:/9 L:/8 L:/7 L:/6");
    ck_assert_int_eq(document.limit, DOCUMENT_LIMIT_NESTING);
    document_free(&document);
}

static bool note_traits(void *out, const struct reference *reference)
{
    bool is_instant = reference->kind == REFERENCE_REFRESH && reference->delay == 0;
    buf_add_char(out, reference->is_asset ? 'a' : is_instant ? 'i' : '-');
    return true;
}

static const struct {
    const char *head, *body, *traits;
} traits[] = {
    {HTML, "<img src=1 srcset=2 data-lazy=/3><script src=4></script><video src=5 poster=6>", "aaaaaa"},
    {HTML, "<link rel=icon href=1><input type=image src=2><p style=a:url(3) data-bg=url(4)><svg><use href=5>",
     "aaaaa"},
    {HTML, "<a href=1><frame src=2><object data=3><embed src=4><p data-src=/5><iframe src=6 data-src=7>",
     "-------"},
    {HTML, "<link rel=prefetch href=1><link rel='preload prefetch' href=2><link rel=next href=3>", "---"},
    {HTML "Link: <1>; rel=stylesheet, <2>; rel=prefetch\r\n", "", "a-"},
    {HTML "Refresh: 0;1\r\nRefresh: 10;2\r\nRefresh: 00.9;3\r\nRefresh: 0 4\r\nRefresh: 01;5\r\n", "",
     "i-ii-"},
    {HTML, "<meta http-equiv=refresh content=' 0; url=1'><meta http-equiv=refresh content='3; url=2'>", "i-"},
};

TEST_ROWS(tells_assets_and_instant_refreshes, COUNT_OF(traits))
{
    struct buf out = {0};
    open_document(traits[_i].head, str_of(traits[_i].body), false);
    document_links(&document, note_traits, &out);
    ASSERT_STR(scratch_take(&out), traits[_i].traits);
}
