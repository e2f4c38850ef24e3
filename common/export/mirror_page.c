/* mirror_page - two readers go through the text side by side: document_links() leads, and before each of its
 * links a second tokenizer catches up with the attributes that must change for other reasons. */
#include "export/mirror_page.h"

#include "export/mirror_name.h"
#include "web/charset/charset.h"
#include "web/html/entity.h"
#include "web/http/headers.h"
#include "web/links/css.h"

#define BYTE_ORDER_MARK STR("\xef\xbb\xbf")

struct rewriter {
    struct document *document;
    struct str path;
    mirror_finder *find;
    void *context;
    struct sink out;
    const char *copied; /* the text before this has been dealt with */

    struct html html;
    struct html_token tag; /* `attributes` are those not yet looked at */
    struct str http_equiv; /* of `tag` */

    struct buf resolved, fragment, target, quoted, decoded;
};

static void replace(struct rewriter *rewriter, struct str source, struct str text)
{
    if (source.ptr < rewriter->copied)
        return;
    sink_write(rewriter->out, str_between(rewriter->copied, source.ptr));
    sink_write(rewriter->out, text);
    rewriter->copied = source.ptr + source.len;
}

/* The <base> inside a srcdoc is not disabled, so a relative link there would resolve to the wrong place. */
static bool can_be_relative(const struct rewriter *rewriter, const struct reference *reference)
{
    return str_equal(reference->base->text, rewriter->document->base->text);
}

static void choose_target(struct rewriter *rewriter, const struct reference *reference, struct url *url)
{
    struct buf *target = &rewriter->target, *fragment = &rewriter->fragment;
    target->len = fragment->len = 0;
    buf_add_char(fragment, '#');
    if (!url_fragment(fragment, reference->text))
        fragment->len = 0;
    struct str path =
        can_be_relative(rewriter, reference) ? rewriter->find(rewriter->context, url, fragment) : STR("");
    if (!path.len)
        url_without_userinfo(target, url, url);
    else if (!fragment->len || !str_equal(path, rewriter->path) || !str_starts(reference->text, STR("#")))
        mirror_name_add_link(target, rewriter->path, path);
    buf_add(target, buf_str(fragment));
}

static void rewrite_link(struct rewriter *rewriter, const struct reference *reference)
{
    struct url url;
    rewriter->resolved.len = rewriter->quoted.len = 0;
    if (!reference->source.len || reference_resolve(&rewriter->resolved, reference, &url) != URL_OK)
        return;
    choose_target(rewriter, reference, &url);
    reference_quote(&rewriter->quoted, reference, buf_str(&rewriter->target));
    replace(rewriter, reference->source, buf_str(&rewriter->quoted));
}

/* A form's action becomes absolute, so that submitting it from the copy reaches the web. */
static void rewrite_action(struct rewriter *rewriter, struct str value)
{
    if (value.len <= URL_MAX)
        rewrite_link(rewriter, &(struct reference){
                                   .text = entity_view(&rewriter->decoded, value, ENTITY_IN_ATTRIBUTE),
                                   .base = rewriter->document->base,
                                   .source = value,
                                   .escapes = 1,
                               });
}

/* Attributes that break a local copy: a file has no origin, so `crossorigin` and a Content-Security-Policy
 * refuse it, and a rewritten file no longer matches its `integrity` hash. */
static bool is_in_the_way(const struct rewriter *rewriter, struct str name)
{
    if (rewriter->tag.tag == HTML_BASE)
        return str_equal_nocase(name, STR("href"));
    if (str_equal_nocase(name, STR("http-equiv")))
        return str_starts_nocase(rewriter->http_equiv, STR("content-security-policy"));
    return str_equal_nocase(name, STR("integrity")) || str_equal_nocase(name, STR("crossorigin"));
}

static void mend_attribute(struct rewriter *rewriter, const struct html_attribute *attribute, const char *end)
{
    struct str name = attribute->name, whole = str_between(name.ptr, end);
    bool is_meta = rewriter->tag.tag == HTML_META;
    if (is_in_the_way(rewriter, name))
        replace(rewriter, whole, STR(""));
    else if (is_meta && str_equal_nocase(name, STR("charset")))
        replace(rewriter, whole, STR("charset=\"utf-8\""));
    else if (str_equal_nocase(rewriter->http_equiv, STR("content-type")) &&
             str_equal_nocase(name, STR("content")))
        replace(rewriter, whole, STR("content=\"text/html; charset=utf-8\""));
    else if (rewriter->tag.tag == HTML_FORM && str_equal_nocase(name, STR("action")))
        rewrite_action(rewriter, attribute->value);
}

static bool next_start_tag(struct rewriter *rewriter)
{
    struct html_token token;
    while (html_next(&rewriter->html, &token)) {
        if (token.type != HTML_TOKEN_START || !token.attributes.len)
            continue;
        rewriter->tag = token;
        rewriter->http_equiv = STR("");
        if (token.tag == HTML_META)
            html_find_attribute(&token, STR("http-equiv"), &rewriter->http_equiv);
        return true;
    }
    return false;
}

/* Mends the attributes that begin before `limit`. */
static void catch_up(struct rewriter *rewriter, const char *limit)
{
    struct str *rest = &rewriter->tag.attributes;
    struct html_attribute attribute;
    while ((rest->len || next_start_tag(rewriter)) && rest->ptr < limit) {
        if (html_next_attribute(rest, &attribute))
            mend_attribute(rewriter, &attribute, rest->ptr);
        else
            rest->len = 0;
    }
}

static bool take_link(void *rewriter, const struct reference *reference)
{
    if (reference->source.ptr) {
        catch_up(rewriter, reference->source.ptr);
        rewrite_link(rewriter, reference);
    }
    return true;
}

/* The label in <?xml encoding="..."?> or in @charset, or the empty str. */
static struct str declared_label(const struct document *document, struct str text)
{
    struct str label = {0};
    if (document->type == DOCUMENT_CSS)
        return css_charset_label(text);
    size_t end = str_find(str_head(text, KIB), STR("?>"));
    if (str_starts(text, STR("<?xml ")) && end != STR_NONE)
        html_find_attribute(&(struct html_token){.attributes = str_head(text, end)}, STR("encoding"), &label);
    return label;
}

static void rewrite(struct rewriter *rewriter)
{
    struct document *document = rewriter->document;
    struct str text = document_text(document), label = declared_label(document, text);
    if (!text.len)
        return;
    /* A file has no header to name its character set, and a byte order mark outranks any <meta> tag. */
    if (document->type == DOCUMENT_HTML || (document->type == DOCUMENT_CSS && !charset_is_ascii(text)))
        sink_write(rewriter->out, BYTE_ORDER_MARK);
    rewriter->copied = text.ptr;
    if (label.len)
        replace(rewriter, label, STR("UTF-8"));
    html_start(&rewriter->html, str_head(text, document->type == DOCUMENT_CSS ? 0 : text.len),
               document_syntax(document));
    document_links(document, take_link, rewriter);
    catch_up(rewriter, text.ptr + text.len);
    sink_write(rewriter->out, str_between(rewriter->copied, text.ptr + text.len));
}

void mirror_page_write(struct document *document, struct str path, mirror_finder *find, void *context,
                       struct sink out)
{
    if (document->type == DOCUMENT_OTHER || document->type == DOCUMENT_SITEMAP ||
        document->type == DOCUMENT_FEED) {
        /* A script is read in the character set of its page, which is now UTF-8. */
        bool is_script = mirror_name_is_type(headers_content_type(document->input.head).media, STR("js"));
        sink_write(out, is_script ? document_text(document) : document->input.body);
        return;
    }
    struct rewriter rewriter = {
        .document = document, .path = path, .find = find, .context = context, .out = out};
    rewrite(&rewriter);
    buf_free(&rewriter.resolved);
    buf_free(&rewriter.fragment);
    buf_free(&rewriter.target);
    buf_free(&rewriter.quoted);
    buf_free(&rewriter.decoded);
}
