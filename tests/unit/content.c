/* Pages of a realistic size, in which no markup declares what is furniture. Every "Keep" must come out, and
 * no "Drop". */
#include "tests/support/test.h"
#include "web/text/prose.h"

static const char *const sentences[] = {
    "The river rose through the night, and by the morning the lower fields were under water. ",
    "Farmers moved their herds to higher ground, while the council opened the school as a shelter. ",
    "Nobody was hurt, although two roads remain closed and the bridge will need to be inspected. ",
    "Engineers say that the new bank, which was finished last spring, has saved the town itself. ",
    "More rain is expected on Friday, so people near the quay have been told to be ready to leave. ",
};

/* Copies a pattern, with a paragraph's worth of text for each "@". No two are the same. */
static void expand(struct buf *out, const char *pattern)
{
    for (size_t count = 0; *pattern; pattern++) {
        for (size_t i = 0; *pattern == '@' && i < 3; i++)
            buf_add(out, str_of(sentences[(count + i * (1 + count / 5)) % COUNT_OF(sentences)]));
        if (*pattern == '@')
            count++;
        else
            buf_add_char(out, *pattern);
    }
}

#define P "<p>@Keep it in mind.</p>"
#define ARTICLE(middle) "<h1>Keep dry: the river floods</h1><div>" P P P middle P P P "</div>"
#define TEASER(n)                                                                                   \
    "<div><a href=/" n "><img src=" n ".jpg></a><h3><a href=/" n ">Drop in on story " n "</a></h3>" \
    "<p>Drop everything and hear what happened at the harbour when the boats came in…</p></div>"
#define COMMENT(n) \
    "<li class=comment><div class=comment-author>Drop " n "</div><div><p>@Drop by.</p></div></li>"
#define POST(n)                                                                             \
    "<div class=message><div class=user><a class=username href=/u>Keep" n "</a></div><div>" \
    "<div><time>Keep 9 March</time></div><div class=message-body>@Keep at it.</div></div></div>"
#define CARD(n)                                              \
    "<div class=card><div class=user-info><a href=/u>Keep" n \
    "</a></div><div class=message-body>@Keep at it.</div></div>"

static const char *const pages[] = {
    ARTICLE(
        "<pre>Keep\n1</pre><section id=filters><h2>Keep</h2><dl><dt>--Keep<dd>Keep it short.</dl></section>"
        "<h2>See also</h2><ul><li><a href=/1>Keep one</a><li><a href=/2>Keep two</a></ul>"),
    "<div>" ARTICLE("") "</div><div><h2>Drop: elsewhere today</h2>" TEASER("1") TEASER("2")
        TEASER("3") "</div>",
    "<div>" ARTICLE("") "</div><div id=comments><h2>Comments, Drop one</h2><ol>" COMMENT("1")
        COMMENT("2") "</ol></div>",
    ARTICLE("") "<div class=author-box><img src=a.jpg><h4>About the author</h4><p>Ann Drop has written about "
                "rivers "
                "and those who live by them for twenty years.</p></div>",
    ARTICLE("<figure><img src=Keep.jpg alt=''><figcaption>The quay. Photo: Drop Ltd</figcaption></figure>"),
    ARTICLE(
        "<div class=newsletter-box><p>Drop us your email address, and sign up for our newsletter.</p></div>"),
    ARTICLE("<p>Keep</p><h2>Keep</h2><ul><li>Keep</ul><pre>Keep\n1</"
            "pre><table><tr><th>Keep<th>1<tr><td>2<td>3</table>"),
    ARTICLE("<h2>Contents: Drop</h2><nav><a href=#a>Drop</a></nav>"),
    ARTICLE("<h2>Contents: Keep</h2><ul><li>Keep two oars<li>Keep one pump</ul>"),
    ARTICLE("<p>Contents: 2 Keep<h2>Keep going</h2>"),
    "<div>" ARTICLE("") "<h2>Drop in again</h2></div>",
    "<h1>Keep dry?</h1><div>" POST("1") POST("2") POST("3") POST("4") POST("5") POST("6") "</div>",
    "<h1>Keep dry?</h1><div>" CARD("1") CARD("2") CARD("3") CARD("4") CARD("5") CARD("6") "</div>",
    "<div>" ARTICLE("") "</div><div><h3>Lesen Sie auch</h3><ul><li><a href=/1>Drop: Hochwasser am Rhein</a>"
                        "<li><a href=/2>Drop: Die Fähre bleibt im Hafen</a></ul></div>",
};

static size_t count_of(struct str text, struct str word)
{
    size_t count = 0;
    for (; (text = str_skip(text, str_find(text, word))).len; text = str_skip(text, word.len))
        count++;
    return count;
}

static void read_pattern(struct prose *prose, struct buf *html, const char *pattern)
{
    struct url url;
    ck_assert(url_split(STR("http://a.test/"), &url));
    expand(html, pattern);
    prose_read(prose, &(struct prose_input){.html = buf_str(html), .url = &url});
}

TEST_ROWS(keeps_the_content_and_nothing_around_it, COUNT_OF(pages))
{
    struct prose prose = {0};
    struct buf html = {0};
    read_pattern(&prose, &html, pages[_i]);
    ASSERT_LACKS(buf_str(&prose.markdown), "Drop");
    ck_assert_uint_eq(count_of(buf_str(&prose.markdown), STR("Keep")), count_of(buf_str(&html), STR("Keep")));
    buf_free(&html);
    prose_free(&prose);
}

static const char *const echoes[] = {
    ARTICLE("<h2>Twice</h2><h3>Twice</h3>"),
    "<h1>Dry?</h1><div>" POST("1")
        POST("2") "<div class=message><div><a class=username href=/u>Ann</a><p><time>Twice</time></div>"
                  "<div><p><time>Twice</time><div class=message-body>@</div></div></div>" POST("4")
                      POST("5") "</div>",
};

TEST_ROWS(drops_a_line_that_repeats_the_one_before, COUNT_OF(echoes))
{
    struct prose prose = {0};
    struct buf html = {0};
    read_pattern(&prose, &html, echoes[_i]);
    ck_assert_uint_eq(count_of(buf_str(&prose.text), STR("Twice")), 1);
    buf_free(&html);
    prose_free(&prose);
}
