#include "conf/input/seeds.h"
#include "conf/input/cookie_file.h"
#include "conf/input/lines.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

static struct error error;

static bool note_url(void *out, const struct url *url, struct error *unused __attribute__((unused)))
{
    buf_printf(out, "%.*s ", STR_ARG(url->text));
    return true;
}

/* As "!LINE". */
static void note_message(void *out, const char *message)
{
    ck_assert_ptr_null(strstr(message, "s3cret"));
    struct str rest = str_of(message);
    str_cut(&rest, ':');
    struct str number = str_cut(&rest, ':');
    buf_printf(out, "!%.*s ", STR_ARG(number));
}

static struct str seeds_of(const char *name, struct str contents)
{
    struct buf out = {0};
    struct seeds_reader reader = {note_url, note_message, .context = &out};
    if (!seeds_read(scratch_write(name, contents), &reader, &error))
        buf_add(&out, STR("failed"));
    return str_trim(scratch_take(&out));
}

#define A "http://a.test/"
#define B "http://b.test/x"

static const struct {
    struct str contents;
    const char *seeds;
} files[] = {
    {STR_INIT(""), ""},
    {STR_INIT("# list\n\n  " A "  # home\r\n" B), A " " B},
    {STR_INIT("\xef\xbb\xbf"
              "A.Test\rHTTP://B.TEST/x\r\x1a"),
     A " " B},
    {STR_INIT("\xff\xfe"
              "a\0.\0t\0e\0s\0t\0/\0\xe9\0\r\0\n\0"),
     A "%C3%A9"},
    {STR_INIT("\0a\0.\0t\0e\0s\0t\0\n"), A},
    {STR_INIT("a.test/\x80\xe9\xa0\n\xc2\xa0"
              "a.test/\xc3\xa9\xe2\x80\x8b"),
     "!1 " A "%E2%82%AC%C3%A9 " A "%C3%A9"},
    {STR_INIT("name,url\n\xe9," A "\nb," A "\xed\nc," A "\xee"), A " !3 " A "%C3%AD " A "%C3%AE"},
    {STR_INIT("localhost:81\n127.0.0.1/a\n[::1]\n<" A ">\n\"" B "\""),
     "http://localhost:81/ http://127.0.0.1/a http://[::1]/ " A " " B},
    {STR_INIT("not a url\n" A "\nftp://a.test/\n1.5\nann@a.test\nhttp://u:s3cret@[\n" B " y\n" A " " B),
     "!1 " A " !3 !4 !5 !6 !7 !8"},
    {STR_INIT("url\n" A ",1\n" B ",2"), A ",1 " B ",2"},
    {STR_INIT("nothing\nhere"), "!1 !2 failed"},
    {STR_INIT("PK\3\4" A), "failed"},
    {STR_INIT("My sites\n\nURL\n" A), A},

    /* Titles and headings that look like hosts. */
    {STR_INIT("Seeds.xlsx\n\n" A), "!1 " A},
    {STR_INIT("Example.com\nname,url\nx," A "\ny," B), A " " B},
    {STR_INIT("index.html,a.test\nr.pdf,b.test/x"), A " " B},
    {STR_INIT("shop.site,0.8\na.test,0.5"), "http://shop.site/ " A},
    {STR_INIT("site.name,site.url\nA,a.test\nB,b.test/x"), "!1 " A " " B},
    {STR_INIT("shop.name;shop.website\nC.com;a.test"), "!1 " A},
    {STR_INIT("1,my.site\n2,a.test"), "http://my.site/ " A},

    /* No message shows a line. */
    {STR_INIT("url,user,password\n" A ",ann,x\n,bob,s3cret\n" B ",y,bob,s3cret"), A " !3 !4"},
    {STR_INIT(A "\ns3cret\n" B " s3cret\nftp://a.test/?key=s3cret\n" A "," B ",s3cret\n" B),
     A " !2 !3 !4 !5 " B},

    /* Separators that belong to the URL, and those that may. */
    {STR_INIT(A "\n" B ",1;v=2\n" B "?to=http://c.test/,2\n" B),
     A " " B ",1;v=2 " B "?to=http://c.test/,2 " B},
    {STR_INIT(A ",1\n" B ",2"), "!1 " A ",1 " B ",2"},
    {STR_INIT(A "\n" B ", the other one\n" A), A " " B " " A},

    {STR_INIT("sep=;\n" A ";1\n" B ",y;2"), A " " B ",y"},
    {STR_INIT("Sites, March,,\n,,\nId,URL,Note\n1," A ",x\n,,\n2,\"" B ",y\",\"a \"\"b\"\", c\""),
     A " " B ",y"},
    {STR_INIT("Name;Preis;Adresse\nA, B;1,5;a.test\nC;2,5;b.test/x,y"), A " " B ",y"},
    {STR_INIT("a b\t" A "\t1\n\t" B " y\t2"), A " " B "%20y"},
    {STR_INIT("seeds.csv\nfile,mail,site\nr.pdf,ann@c.test,a.test\ns.pdf,,b.test/x"), A " " B},
    {STR_INIT("referrer,url\n" B "," A), A},
    {STR_INIT("#,url\n1," A "\n2,\n3," B ",y"), A " !3 !4"},
    {STR_INIT("url,title\n" A ",Hello, world\n" B ",y,Title"), A " !3"},
    {STR_INIT(A "," B "\n" B "," A), "!1 " A " " B},
    {STR_INIT("note,url\n\"see\nhttp://c.test/\nfirst\"," A "\nx," B), A " " B},
    {STR_INIT("id,\"full\nname\",url,price\n1,\"a\nb\"," A ",1\n2,c," B ",2"), A " " B},
    {STR_INIT("url,note\n" A ",\"open\n" B ",\"shut\""), A " " B},
    {STR_INIT(A ",\n" B ","), A " " B},
};

TEST_ROWS(reads_seeds_as_people_save_them, COUNT_OF(files))
{
    ASSERT_STR(seeds_of("seeds", files[_i].contents), files[_i].seeds);
}

TEST(takes_the_name_of_a_csv_file_as_a_sign_of_columns)
{
    ASSERT_STR(seeds_of("seeds.CSV", STR(A ",1\n" B ",2")), A " " B);
}

TEST(skips_an_endless_line)
{
    struct buf text = {0};
    buf_printf(&text, A "%0*d\n" B, 2 * LINES_MAX_LENGTH, 0);
    ASSERT_STR(seeds_of("seeds", scratch_take(&text)), "!1 " B);
}

/* Rows have an odd length, so that some line end is cut in two between reads. */
TEST_ROWS(reads_a_long_table_whole, 2)
{
    struct buf narrow = {0}, wide = {0}, expected = {0};
    buf_add(&narrow, STR("n,url\r\n"));
    for (int i = 0; i < 70000; i++) {
        buf_printf(&narrow, "1,a.test/%06d\r\n", i);
        buf_printf(&expected, A "%06d ", i);
    }
    buf_add(&narrow, STR("2,none"));
    buf_add(&expected, STR("!70002"));
    for (size_t i = 0; i < narrow.len; i++)
        buf_add(&wide, (struct str){(char[]){narrow.ptr[i], 0}, 1 + _i});
    buf_free(&narrow);
    ASSERT_STR(seeds_of("seeds", scratch_take(&wide)), scratch_take(&expected).ptr);
}

static bool refuse_url(void *context __attribute__((unused)), const struct url *url, struct error *why)
{
    return error_set(why, "no room for %.*s", STR_ARG(url->text));
}

TEST(stops_when_told_and_when_it_cannot_read)
{
    struct seeds_reader reader = {.on_url = refuse_url};
    ck_assert(!seeds_read(scratch_write("seeds", STR(A "\n" B)), &reader, &error));
    ck_assert_str_eq(error.text, "no room for " A);
    ck_assert(!seeds_read(scratch_path("gone"), &reader, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "gone: No such file"));
    ck_assert(!seeds_read(scratch_path("."), &reader, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "Is a directory"));
}

static bool note_cookie(void *out, struct str domain, struct str line,
                        struct error *unused __attribute__((unused)))
{
    struct str value = str_trim(str_skip(line, str_find_last_char(line, '\t') + 1));
    buf_printf(out, "%.*s=%.*s ", STR_ARG(domain), STR_ARG(value));
    return true;
}

TEST(reads_cookies_and_names_bad_lines)
{
    struct buf out = {0};
    struct cookie_file_reader reader = {note_cookie, note_message, .context = &out};
    const char *path = scratch_write("cookies", STR("\xef\xbb\xbf# Netscape HTTP Cookie File\r\n\r\n"
                                                    ".A.test\tTRUE\t/\tFALSE\t0\tn\t1\r\nn=s3cret\r\n"
                                                    "#HttpOnly_b.test\tFALSE\t/\tTRUE\t0\tn\t2"));
    ck_assert(cookie_file_read(path, &reader, &error));
    ASSERT_STR(scratch_take(&out), "a.test=1 !4 b.test=2 ");
    ck_assert(reader.cookies == 2 && reader.bad_lines == 1);
    ck_assert(!cookie_file_read(scratch_write("json", STR("[\n{\"name\": \"n\"}]")), &reader, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "json:1: this is JSON"));
}

static const char *const cookie_files[][2] = {
    {"\"a.test\"\t\"FALSE\"\t\"/\"\t\"FALSE\"\t0\t\"n\"\t\"v\"", "a.test=v"},
    {"\"a.test\"\tFALSE\t/\tFALSE\t0\tn\tv\t\t", "a.test=v"},
    {"a.test\tFALSE\t/\tFALSE\t0\tn\t\"v\"", "a.test=\"v\""},
    {"a.test\tFALSE\t/\tFALSE\t0\tn\t\"\"\"v\"\"\"", "a.test=\"v\""},
    {"\"# Cookies, mine\",,\n,,\nDomain,Flag,Path\na.test,FALSE,/,FALSE,0,n,\"v,w\",,", "a.test=v,w"},
    {"sep=;\n\"#HttpOnly_.a.test\";TRUE;/;FALSE;;n;<v,w>", "a.test=<v,w>"},
    {"a.test FALSE / FALSE 0 n v,w\nb.test,FALSE,/,FALSE,0,n,s3cret,w", "a.test=v,w !2"},
    {"https://A.test:81/\tFALSE\t/\tFALSE\t0\tn\tv\n[0::1] FALSE / FALSE 0 n w", "a.test=v [::1]=w"},
    {"a.test FALSE / FALSE 0 n [\"x\",\"y\",\"z\"]", "a.test=[\"x\",\"y\",\"z\"]"},
    {"b\u00fccher.test FALSE / FALSE 0 n v\n'a.test' FALSE / FALSE 0 n v\n*.a.test TRUE / FALSE 0 n v",
     "xn--bcher-kva.test=v !2 !3"},
};

TEST_ROWS(reads_cookies_as_people_save_them, COUNT_OF(cookie_files))
{
    struct buf out = {0};
    struct cookie_file_reader reader = {note_cookie, note_message, .context = &out};
    ck_assert(cookie_file_read(scratch_write("cookies", str_of(cookie_files[_i][0])), &reader, &error));
    ASSERT_STR(str_trim(scratch_take(&out)), cookie_files[_i][1]);
}
