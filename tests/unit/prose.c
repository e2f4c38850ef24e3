#include "web/text/prose.h"

#include "tests/support/test.h"

#define SENTENCE "The river rose through the night, and by the morning the lower fields were under water. "
#define STORY "<p>" SENTENCE SENTENCE SENTENCE SENTENCE "KEEP</p>"
#define LINKS(word) "<a href=/1>" word " one</a> <a href=/2>" word " two</a> <a href=/3>" word " three</a>"

static void read_with(struct prose *prose, struct str html, const struct prose_options *options)
{
    struct url url;
    ck_assert(url_split(STR("http://user:secret@a.test/d/p.html"), &url));
    prose_read(prose, &(struct prose_input){.html = html, .url = &url, .options = options});
}

static void read_page(struct prose *prose, struct str html)
{
    read_with(prose, html, NULL);
}

/* Defines a test of a table whose rows are HTML and what one field should then hold. */
#define TEST_FIELD(name, field, rows)                     \
    TEST_ROWS(name, COUNT_OF(rows))                       \
    {                                                     \
        struct prose prose = {0};                         \
        read_page(&prose, str_of((rows)[_i][0]));         \
        ASSERT_STR(buf_str(&prose.field), (rows)[_i][1]); \
        ck_assert(!prose.truncated);                      \
        prose_free(&prose);                               \
    }

static const char *const titles[][2] = {
    {"<title>\n a &#8212;\t<b> </title><title>2</title><h1>x</h1>", "a — <b>"},
    {"<svg><title>icon</title></svg><h1>A <i>b</i><a href=#a>¶</a></h1>", "A b"},
    {"<title>a\x1b[0m \xff</title>", "a[0m \ufffd"},
    {"", ""},
};
TEST_FIELD(gives_the_title, title, titles)

static const char *const texts[][2] = {
    {"<h1>A</h1>b\n <b>c</b>d&nbsp;*e*<br>f<p>g", "A\n\nb cd *e*\nf\n\ng\n"},
    {"<ul><li>a<ul><li>b</ul><li>c</ul>d", "a\nb\nc\n\nd\n"},
    {"<table><tr><th>a<th>b<tr><td><p>c<p>d<td> e<tr><td><td>f</table>g", "a\tb\nc d\te\n\tf\n\ng\n"},
    {"a<pre>\n  b\r\n\n\tc\n</pre>", "a\n\n  b\n\n\tc\n"},
    {"2<sup>31</sup> on the 1<sup>st</sup>", "2^31 on the 1st\n"},
    {"a\x01\x7f\xc2\x9b&#27;b&shy;c\xc3", "abc\ufffd\n"},
    {"<sup>3</sup>&frasl;<sub>4</sub>", "3⁄4\n"},
    {"<span>2024</span><span>By admin</span> <time>9 May</time><a href=c>3 comments</a>",
     "2024 By admin 9 May 3 comments\n"},
    {"<span class=c>T</span><span>he</span> <span>$</span><span>19</span><span>.</span><span>50</span>",
     "The $19.50\n"},
    {"<code><span>get</span><span>Name</span></code> a<nav>b</nav>c", "getName a\n\nc\n"},
    {"<span class=sr-only>19 dollars</span><span aria-hidden=true>$19</span> <b aria-hidden=true>$5</b>"
     "<span aria-hidden=true>→</span>",
     "$19 $5\n"},
    {"<h1>Tides<span>When to sail</span></h1>Made by:<b>Ann</b> <b>N<!-- -->:</b>North Harbour<b>Watch</b>",
     "Tides When to sail\n\nMade by: Ann N: North HarbourWatch\n"},
    {"<dl><dt class='sig py'><span>tide.</span><span>Table</span></dl><a>tide</a>::<a>Table</a> T: "
     "?<a>Sized</a>",
     "tide.Table\n\ntide::Table T: ?Sized\n"},
    {"a&zwj;<p>&zwj;</p>b&#x2060;c 👩&zwj;🚀", "a\n\nbc 👩\u200d🚀\n"},
    {"<script>a</script> <style>b</style>", ""},
};
TEST_FIELD(writes_plain_text, text, texts)

static const char *const notations[][2] = {
    {"2<sup>n+1</sup> 2<sup><i>n</i>-1</sup> 10<sup>-3</sup> Ca<sup>2+</sup>",
     "2^(n+1) 2^(n-1) 10^-3 Ca^2+\n"},
    {"1<sup>3</sup>/<sub>4</sub> cups, <sup>1</sup>25 g", "1 3/4 cups, ^1 25 g\n"},
    {"H<sub>2</sub>O 101<sub>2</sub> log<sub>2</sub>8", "H2O 101_2 log_2 8\n"},
    {"$1,019<sup>99</sup> 10<sup>99</sup>", "$1,019.99 10^99\n"},
    {"Calm <img src=a.png alt=&#x1f30a;><img src=b.png alt=sea>", "Calm 🌊\n"},
    {"<q>Ebb</q>, not <q>«flood»</q>", "“Ebb”, not «flood»\n"},
    {"<ruby>港<rp>(<rt>みなと<rp>)</ruby>の<ruby>船<rt>ふね</ruby>", "港の船\n"},
};
TEST_FIELD(spells_out_notation, text, notations)

static const char *const blocks[][2] = {
    {"<h1>a</h1><h3><b>b</b><br>c</h3><h2> </h2>d<hr>e", "# a\n\n### b c\n\nd\n\n---\n\ne\n"},
    {"<h2><a href=#a>a</a><a href=#a>#</a></h2>", "## a\n"},
    {"<h2>a <button>Copy</button></h2>b<hr>", "## a\n\nb\n"},
    {"a<hr><div><hr></div>b", "a\n\n---\n\nb\n"},
    {"a<br>b<br><br>c<br>", "a  \nb\n\nc\n"},
    {"<ul><li>a<ol><li>b<li><li>c</ol><li>d</ul>e", "- a\n  1. b\n  2. c\n- d\n\ne\n"},
    {"<ul><li>a</li><ul><li>b</ul></ul>", "- a\n  - b\n"},
    {"<ul><li>a<ol start=9><li>b<li><p>c<p>d<li>e</ol></ul>",
     "- a\n\n  9. b\n  10. c\n\n      d\n\n  11. e\n"},
    {"<dl><dt>a<dd>b<div><dt>c<dd>d</div></dl>", "- a\n\n  b\n\n- c\n\n  d\n"},
    {"<dl><div><dt>a<dd>b</div><div><dt class='sig py'>f(<em>*x</em>)</div></dl>",
     "- a\n\n  b\n\n- `f(*x)`\n"},
    {"<blockquote><p>a<blockquote>b</blockquote><ul><li>c</ul></blockquote>d",
     "> a\n>\n> > b\n>\n> - c\n\nd\n"},
};
TEST_FIELD(keeps_headings_lists_and_quotes, markdown, blocks)

static const char *const listings[][2] = {
    {"<pre>\n  a *b*  \n\n\t<b>&lt;c</b>\n</pre>", "```\n  a *b*  \n\n\t<c\n```\n"},
    {"<pre><code class='x language-c++'>````</code></pre>", "`````c++\n````\n`````\n"},
    {"<div class=highlight-python3><div class=highlight><pre>a", "```python3\na\n```\n"},
    {"<pre class='brush: js;'>a<br>b<div>c</div><div>d</div>", "```js\na\nb\nc\nd\n```\n"},
    {"<pre class='language-`'><span class=linenos>1</span>a<button>Copy</button>", "```\na\n```\n"},
    {"<pre><span class=line>a</span><span class=line>b</span>\n<span class=line>c</span>",
     "```\na\nb\nc\n```\n"},
    {"<pre data-language=c><div><span>1</span><div>a</div></div><div><span>2</span><div>b</div></div>",
     "```c\na\nb\n```\n"},
    {"<pre class=lang-auto><span class=ln><a>1</a></span>a\n<i style=user-select:none>2</i>b\n<span>3</span> "
     "c",
     "```\na\nb\n3 c\n```\n"},
    {"<blockquote><pre>a</pre></blockquote>", "```\na\n```\n"},
    {"<ul><li><pre>a\n\n b</pre></ul>", "- ```\n  a\n\n   b\n  ```\n"},
};
TEST_FIELD(fences_code, markdown, listings)

static const char *const phrases[][2] = {
    {"a<em> b </em><b>c <i>d</i></b> <del>e</del><b> </b>", "a *b* **c *d*** ~~e~~\n"},
    {"<i>a</i><i>b<em>c</em></i>", "*abc*\n"},
    {"a<b>(b)</b>c", "a(b)c\n"},
    {"<b>a</b><i>b</i>", "**a**b\n"},
    {"<b><p>a<p>b</p></b>", "**a**\n\n**b**\n"},
    {"<code>a <i>*b</i></code><tt>c</tt> <kbd>`</kbd>", "`a *bc` `` ` ``\n"},
    {"<code>f(<a href=t>t</a>)</code>", "`f(`[`t`](http://a.test/d/t)`)`\n"},
    {"<a href='../a(1)?b&amp;c#d e'>x</a>", "[x](http://a.test/a\\(1\\)?b&c#d%20e)\n"},
    {"<a href=x>a</a><base href=//b.test/e/><base href=/no/>", "[a](http://b.test/e/x)\n"},
    {"<a href=http://b.test/a_>http://b.test/a_</a>", "<http://b.test/a_>\n"},
    {"<a href=' javascript:x()'>a</a> <a href=mailto:m@a.test>b</a><a href=c></a>",
     "a [b](mailto:m@a.test)\n"},
    {"<a href=/><img src=i.png alt='a]\n&amp;'></a>", "[![a\\] &](http://a.test/d/i.png)](http://a.test/)\n"},
    {"<img src=data:, data-src=/i><img src=/p width=1 height=1><img src=data:,>", "![](http://a.test/i)\n"},
};
TEST_FIELD(keeps_emphasis_links_and_images, markdown, phrases)

static const char *const images[][2] = {
    {"<img src=/grey.gif data-original=/a.jpg>", "![](http://a.test/a.jpg)\n"},
    {"<img src=/grey.gif data-lazy-srcset='/a.jpg 1x, /b.jpg 2x'>", "![](http://a.test/a.jpg)\n"},
    {"<img src=/a.jpg data-src='{{url}}'>", "![](http://a.test/a.jpg)\n"},
    {"<img src=/grey.gif> <noscript><img src=/a.jpg></noscript>", "![](http://a.test/a.jpg)\n"},
    {"<amp-img src=/a.jpg><amp-img placeholder src=/grey.gif></amp-img></amp-img>",
     "![](http://a.test/a.jpg)\n"},
    {"<img src=/1x1.trans.gif srcset='/a.jpg 1x'>", "![](http://a.test/a.jpg)\n"},
    {"<img src=/blank.gif data-src-large=/a.jpg>", "![](http://a.test/a.jpg)\n"},
    {"<picture><source data-srcset=/a.webp><img src=/grey-placeholder.svg></picture>",
     "![](http://a.test/a.webp)\n"},
    {"<img src=/loading.svg?v=2><img src=/loading.jpg>", "![](http://a.test/loading.jpg)\n"},
    {"<picture><source srcset=/a.webp> <img src=data:,></picture>", "![](http://a.test/a.webp)\n"},
};
TEST_FIELD(finds_the_image_behind_a_placeholder, markdown, images)

static const char *const galleries[][2] = {
    {"<p><img src=/a><p><img src=/b><ul><li><a href=/><img src=/a></a><li><img src=/b></ul>c <img src=/a>",
     "![](http://a.test/a)\n\n![](http://a.test/b)\n\nc ![](http://a.test/a)\n"},
    {"<table><tr><th>a<th>b<tr><td><img src=/y><td><img src=/y></table>",
     "| a | b |\n| --- | --- |\n| ![](http://a.test/y) | ![](http://a.test/y) |\n"},
};
TEST_FIELD(gives_each_picture_of_a_gallery_once, markdown, galleries)

#define TEX(tex)                                                             \
    "<math><semantics><mn>9</mn><annotation encoding=application/x-tex>" tex \
    "</annotation></semantics></math>"

static const char *const formulas[][2] = {
    {"a " TEX("x_1 *\n\\pi_2 * 3") ".", "a $x_1 * \\pi_2 * 3$.\n"},
    {"<span class=katex><span>" TEX("x") "</span><span aria-hidden=true>copy</span></span>", "$x$\n"},
    {"<span class=mwe-math-element><span style=display:none><math display=block alttext='{\\displaystyle x}'>"
     "</math></span><img src=/x.svg></span>",
     "$$x$$\n"},
    {"<span class=MathJax_Preview>copy</span><script type=math/tex>x^2</script>", "$x^2$\n"},
    {"<math><msup> <mn>10</mn> <mn>4</mn> "
     "</msup><mo>+</mo><mfrac><mn>3</mn><msqrt><mn>4</mn></msqrt></mfrac></math>",
     "$10^{4}+\\frac{3}{\\sqrt{4}}$\n"},
    {"a <span class='math inline'>\\(x_1*y_2*3\\)</span><div "
     "class=arithmatex>\n\\[z\\]</div><code>\\(b\\)</code>",
     "a $x_1*y_2*3$\n\n$$z$$\n\n`\\(b\\)`\n"},
    {TEX("&lt;b>[a](b)`"), "$< b>[a] (b)'$\n"},
};
TEST_FIELD(writes_formulas_as_tex, markdown, formulas)

static const char *const streams[][2] = {
    {"a<!--$?--><template id=B:0></template><p>Loading</p><!--/$--><p>d</p>"
     "<div hidden id=S:0><p>b</p><template id=P:1></template></div><div hidden id=S:1>c</div>",
     "a\n\nb\n\nc\n\nd\n"},
    {"<p>a<div hidden id=S:0>b</div>", "a\n\nb\n"},
    {"<div hidden id=S:0><template id=B:1></template><div hidden id=S:1><template id=B:0></template>a",
     "a\n"},
};
TEST_FIELD(assembles_a_streamed_page, text, streams)

static const char *const escapes[][2] = {
    {"snake_case, 2 * 3, a[0], 1 &lt; 2, R&amp;D, C:\\dir, ~5 #1 a|b!",
     "snake_case, 2 * 3, a[0], 1 < 2, R&D, C:\\dir, ~5 #1 a|b!\n"},
    {"*a* __b__ `c` ~d~ \\.", "\\*a\\* \\_\\_b\\_\\_ \\`c\\` \\~d\\~ \\\\.\n"},
    {"&lt;script> &amp;amp; [a](b) &lt;1@a.test>", "\\<script> \\&amp; [a\\](b) \\<1@a.test>\n"},
    {"<p># a<p>- b<p>1. c<p>> d<p>[e]: f<p>-1.5", "\\# a\n\n\\- b\n\n1\\. c\n\n\\> d\n\n[e\\]: f\n\n-1.5\n"},
    {"a<br>===<br>---", "a  \n\\===  \n\\---\n"},
    {"<h1>C#</h1><h1>a #</h1>", "# C#\n\n# a \\#\n"},
    {"a!<a href=/>b]</a> <a href=/>[1]</a>", "a\\![b\\]](http://a.test/) [[1]](http://a.test/)\n"},
};
TEST_FIELD(escapes_only_what_would_take_effect, markdown, escapes)

static const char *const tables[][2] = {
    {"<table><caption>c<tr><th>a<th>b<tr><td>1|2<td><code>|</code></table>d",
     "c\n\n| a | b |\n| --- | --- |\n| 1\\|2 | `\\|` |\n\nd\n"},
    {"<table><tr><td>a<td>b<tr><td>&nbsp;<tr><td>c</table>", "| | |\n| --- | --- |\n| a | b |\n| c | |\n"},
    {"<table><tr class=header><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g</table>",
     "| a | | b |\n| --- | --- | --- |\n| c | d | e |\n| | f | g |\n"},
    {"<table><tr><th>a<th>b<tr><td><p>c<p>d<td><ul><li>e<li>f</ul></table>",
     "| a | b |\n| --- | --- |\n| c<br>d | • e<br>• f |\n"},
    {"<table><tr><th>a<th>b<tr><td>c<td><pre>d\n e</pre></table>",
     "- **a**\n\n  **b**\n\n- c\n\n  ```\n  d\n   e\n  ```\n"},
    {"<table><tr><td><h2>a</h2><td>b<tr><td>c<td>d</table>", "## a\n\nb\n\nc\n\nd\n"},
    {"<table><tr><th>a<th>b<tr><td><svg class=icon-check></svg><td><i class='fa fa-xmark' "
     "aria-hidden=true></i>"
     "<tr><td><i class=tick></i>c<td><div class=form-check><input type=checkbox></div></table>",
     "| a | b |\n| --- | --- |\n| ✓ | ✗ |\n| c | |\n"},
    {"<table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>", "a\n\nb\n\nc\n\nd\n"},
    {"<table><td><table>x<tr><th>a<th>b</table></table>", "x\n\n| a | b |\n| --- | --- |\n"},
};
TEST_FIELD(keeps_tables_and_unwraps_layouts, markdown, tables)

/* Every KEEP must come out, and no DROP. */
static const char *const pages[] = {
    "<header>DROP</header><nav>DROP</nav><p>KEEP</p><aside>DROP</aside><footer>DROP</footer>",
    "<p>DROP</p><div role=main><header><h1>KEEP</h1></header><nav>DROP</nav>KEEP</div>DROP",
    "<main hidden>DROP</main><main>KEEP, and more</main>",
    "<p>KEEP<i hidden>DROP</i><i style='color:red; DISPLAY: none !important'>DROP</i><i "
    "aria-hidden=true>DROP</i>"
    "<i class=sr-only>DROP</i><i hidden=until-found>KEEP</i><i class='hidden md:block'>KEEP</i>",
    "<p>KEEP<i class=u-srOnly>DROP</i><i class=x-visually-hidden>DROP</i><i class=not-sr-only>KEEP</i>"
    "<i class=hide>DROP</i><i class=is-hidden>DROP</i><i class='hide show-for-large'>KEEP</i>",
    "<form><p>KEEP</p><label for=a>DROP</label><select><option>DROP</select><textarea>DROP</textarea>"
    "<button>DROP</button></form><h2><button>KEEP</button></h2><template>DROP</template><noscript>DROP</"
    "noscript>",
    "<div id=cookie-banner><h2>DROP cookies</h2>" SENTENCE "DROP</div><p>KEEP</p>",
    /* A blog, a wiki and a forum. */
    "<div id=header><h1>DROP</h1></div><div class='post tag-social'><h1>KEEP</h1>" STORY
    "<div class=share-buttons>" LINKS(
        "DROP") "</div></div><div class=comments>KEEP</div>"
                "<div id=sidebar><h2>About</h2>DROP</div><div class=siteFooter>DROP</div>",
    "<div id=content><h1>KEEP<span class=mw-editsection>DROP</span></h1><div id=toc><a "
    "href=#a>DROP</a></div>" STORY "<div class=navbox>" LINKS("DROP") "</div></div><p>DROP</p>",
    "<ul class=breadcrumbs><li>" LINKS(
        "DROP") "</ul><article><header>KEEP</header>" STORY
                "</article><article><div class=post-header>KEEP</div>KEEP</article>",
    "<div>" LINKS("DROP") "</div><h1>KEEP</h1>" STORY "<h2>See also</h2><div>" LINKS("KEEP") "</div>",
    "<table><td>" LINKS("DROP") "<td>" STORY "</table><center>" LINKS("DROP") "</center>",
    "<div class=navheader><table><tr><th>DROP, a title<td><a href=/>Next</a></table></div>" STORY,
    "<div><div>KEEP</div><div class=page_toc><a href=#a>DROP the first</a><a href=#b>DROP the second</a><a "
    "href=#c>DROP</a></div></div>" STORY,
    /* Indexes. */
    "<nav>" LINKS("DROP") "</nav><ul><li>" LINKS("KEEP") "</ul><footer>DROP</footer>",
    "<nav>" LINKS("KEEP") "</nav><nav>" LINKS("KEEP") "</nav>",
    STORY "<div class=toc><dl><dt>" LINKS("KEEP") "</dl></div>",
    STORY "<div class=sharedaddy>DROP this: " LINKS("DROP") "</div>" STORY,
    /* Names that mislead. */
    "<div class=has-sidebar><p>KEEP</p><div class=sidebar>" LINKS("DROP") "</div></div>",
    "<div class=sidebar-layout>" LINKS("KEEP") "</div><footer>DROP</footer>",
    "<div class=sidebar><h1>KEEP</h1><p>KEEP, whatever the name</div><footer>DROP</footer>",
    STORY
    "<section id=the-file-menu><h2>The File menu</h2>" LINKS("KEEP") "</section><ul class=menu><li>KEEP</ul>",
    STORY "<aside>KEEP</aside><p>KEEP<aside class=footnote>" LINKS("KEEP") "</aside>",
    STORY "<blockquote>KEEP<footer>KEEP</footer></blockquote>",
    /* Closed panels. */
    "<button aria-controls=a>KEEP</button><p>KEEP<div id=a hidden>KEEP</div><p "
    "hidden>DROP<button>DROP</button>",
    "<button role=tab>KEEP</button><div role=tabpanel aria-hidden=true "
    "style=display:none><pre>KEEP</pre></div>",
    "<div class=faq><button>KEEP</button><div class=hidden>KEEP</div></div>",
    "<p>KEEP</p><button aria-haspopup=true aria-controls=m>DROP</button><ul id=m role=menu "
    "hidden><li>DROP</ul>",
    "<h3>KEEP? <i hidden>DROP</i></h3><p hidden>KEEP<h3>KEEP</h3><p hidden>DROP",
    /* Content in the wrong place. */
    STORY
    "<div><button><strong>KEEP</strong><div><p>KEEP</p></div></button></div><button><div>DROP</div></button>"
    "<button aria-haspopup=true><p>DROP</p></button>",
    "<main aria-hidden=true><p>KEEP</main><div role=dialog>DROP" SENTENCE "</div>",
    "<main><h1>KEEP</h1>" SENTENCE "</main><div>" STORY STORY "</div>",
    "<title>keep</title><header><h1>KEEP</h1>DROP</header><main><p>KEEP</main>",
    "<p>DROP" SENTENCE "</p><main><div style=display:none>" STORY "</div></main>",
    "DROP<nav><main>KEEP</main>",
    "<p>KEEP</p><header><nav>DROP</nav>" STORY STORY STORY STORY,
    "<div id=app></div><noscript>" STORY "</noscript>",
};

static size_t count_of(struct str text, struct str word)
{
    size_t count = 0;
    for (; (text = str_skip(text, str_find(text, word))).len; text = str_skip(text, word.len))
        count++;
    return count;
}

TEST_ROWS(drops_furniture_and_keeps_content, COUNT_OF(pages))
{
    struct prose prose = {0};
    struct str html = str_of(pages[_i]);
    read_page(&prose, html);
    const struct buf *outputs[] = {&prose.text, &prose.markdown};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        ck_assert_uint_eq(count_of(buf_str(outputs[i]), STR("KEEP")), count_of(html, STR("KEEP")));
        ck_assert_uint_eq(count_of(buf_str(outputs[i]), STR("DROP")), 0);
    }
    prose_free(&prose);
}

TEST(bounds_indentation)
{
    struct prose prose = {0};
    struct buf html = {0};
    for (int i = 0; i < 1000; i++)
        buf_add(&html, STR("<blockquote><ol><li>x"));
    read_with(&prose, buf_str(&html), &(struct prose_options){.whole = true});
    ck_assert_uint_eq(count_of(buf_str(&prose.markdown), STR("x")), 1000);
    ck_assert_uint_lt(prose.markdown.len, 10 * html.len);
    buf_free(&html);
    prose_free(&prose);
}

TEST(stops_at_the_limit_and_reads_on_afterwards)
{
    struct prose prose = {0};
    struct buf html = {0};
    buf_add(&html, STR("<a href=/"));
    buf_add_repeated(&html, 'x', 30000);
    buf_add_char(&html, '>');
    for (int i = 0; i < 10000; i++)
        buf_add(&html, STR("<p>a"));
    read_page(&prose, buf_str(&html));
    ck_assert(prose.truncated);
    ck_assert_uint_lt(prose.markdown.len, PROSE_MAX_MARKDOWN + MIB);

    read_page(&prose, STR("b"));
    ck_assert(!prose.truncated);
    ASSERT_STR(buf_str(&prose.markdown), "b\n");
    buf_free(&html);
    prose_free(&prose);
}
