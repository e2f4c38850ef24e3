#include "archive/text.h"

#include "archive/pdf.h"
#include "base/utf8.h"
#include "web/http/headers.h"
#include "web/links/sniff.h"
#include "web/robots/opt_out.h"

enum { LONGEST_TITLE = 1 * KIB, LONGEST_LANGUAGE = 35 };

static const struct {
    struct str media;
    enum text_kind kind;
} kinds[] = {
    {STR_INIT("application/pdf"), TEXT_PDF},    {STR_INIT("application/x-pdf"), TEXT_PDF},
    {STR_INIT("text/markdown"), TEXT_MARKDOWN}, {STR_INIT("text/x-markdown"), TEXT_MARKDOWN},
    {STR_INIT("text/plain"), TEXT_PLAIN},
};

static enum text_kind kind_of_type(struct str head)
{
    struct str media = headers_content_type(head).media;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (str_equal_nocase(media, kinds[i].media))
            return kinds[i].kind;
    return TEXT_NONE;
}

/* Downloads often come with this type, whatever they are. */
static bool has_vague_type(struct str head)
{
    struct str media = headers_content_type(head).media;
    return sniff_is_untyped(media) || str_equal_nocase(media, STR("application/octet-stream"));
}

bool text_may_be_in(struct str head)
{
    return kind_of_type(head) != TEXT_NONE || has_vague_type(head) || document_may_link(head, false);
}

enum text_kind text_kind_of(const struct document *document)
{
    enum text_kind kind = kind_of_type(document->input.head);
    if (document_is_html(document))
        return TEXT_HTML;
    if (str_starts(document->input.body, STR("%PDF-")) &&
        (kind == TEXT_PLAIN || has_vague_type(document->input.head)))
        return TEXT_PDF;
    return kind;
}

static void read_html(struct prose *prose, struct document *document, struct str html,
                      const struct prose_options *options, bool wants_metadata)
{
    prose_read(prose, &(struct prose_input){
                          .html = html,
                          .syntax = document_syntax(document),
                          .url = document->input.url,
                          .charset = document_is_html(document) ? document_charset(document) : NULL,
                          .options = options,
                          .wants_metadata = wants_metadata,
                          .agent = document->input.agent,
                      });
}

/* Makes `text` both the text and the Markdown, with line feeds for its line ends and page breaks. */
static void take_as_it_is(struct prose *prose, struct str text)
{
    struct buf *out = &prose->text;
    out->len = prose->markdown.len = 0;
    while (text.len && out->len < PROSE_MAX_MARKDOWN) {
        uint32_t c = utf8_next(&text);
        if (c == '\f' || c == '\n' || (c == '\r' && !str_starts(text, STR("\n"))))
            buf_add_char(out, '\n');
        else if (c == '\t' || (c >= ' ' && c < 0x7f) || c >= 0xa0)
            utf8_add(out, c);
    }
    while (out->len && ascii_is_space(out->ptr[out->len - 1]))
        out->len--;
    if (out->len)
        buf_add_char(out, '\n');
    buf_add(&prose->markdown, buf_str(out));
    prose->truncated = text.len > 0;
    prose->selects_nothing = false;
}

static bool read_pdf(struct prose *prose, struct document *document, const struct prose_options *options,
                     bool wants_metadata, struct error *error)
{
    struct buf printed = {0};
    struct pdf pdf;
    bool is_read = pdf_read(&pdf, document->input.body, PROSE_MAX_MARKDOWN, &printed, error);
    if (is_read) {
        read_html(prose, document, pdf.head, options, wants_metadata);
        take_as_it_is(prose, pdf.text);
        prose->truncated |= pdf.is_cut;
    }
    buf_free(&printed);
    return is_read && (prose->text.len || error_set(error, "this PDF file has no text; it may be a scan"));
}

/* The first "# Heading" that is not in a block of code. */
static void find_markdown_title(struct prose *prose)
{
    bool is_code = false;
    for (struct str rest = buf_str(&prose->text); rest.len && !prose->title.len;) {
        struct str line = str_cut(&rest, '\n');
        is_code ^= str_starts(line, STR("```")) || str_starts(line, STR("~~~"));
        if (!is_code && str_starts(line, STR("# ")) && line.len <= LONGEST_TITLE)
            utf8_add_printable(&prose->title, str_trim(str_skip(line, 1)));
    }
    if (prose->title.len)
        buf_add(&prose->metadata.fields[METADATA_HEADLINE], buf_str(&prose->title));
}

static bool names_canonical(struct str rel)
{
    struct reference reference = {0};
    return reference_take_rel(&reference, rel) && reference.is_canonical;
}

static void find_canonical_header(struct buf *canonical, const struct document *document)
{
    struct buf resolved = {0};
    struct url url;
    for (struct str head = document->input.head, value; headers_next_named(&head, STR("Link"), &value);)
        for (struct headers_link link; !canonical->len && headers_next_link(&value, &link);)
            if (names_canonical(link.rel) &&
                url_resolve(&resolved, document->input.url, link.url, NULL, &url) == URL_OK)
                url_without_userinfo(canonical, &url, &url);
    buf_free(&resolved);
}

/* What the page says of itself outranks its headers, except that any objection counts. */
static void read_headers(struct metadata *metadata, const struct document *document)
{
    struct str head = document->input.head, languages = headers_get(head, STR("Content-Language"));
    struct str language = headers_cut_item(&languages);
    if (!metadata->fields[METADATA_LANGUAGE].len && language.len <= LONGEST_LANGUAGE)
        utf8_add_printable(&metadata->fields[METADATA_LANGUAGE], language);
    find_canonical_header(&metadata->fields[METADATA_CANONICAL], document);
    for (struct headers_field field; headers_next(&head, &field);)
        metadata->opt_out |= opt_out_of_field(field.name, field.value, document->input.agent);
}

bool text_read(struct prose *prose, struct document *document, const struct prose_options *options,
               bool wants_metadata, struct error *error)
{
    enum text_kind kind = text_kind_of(document);
    if (kind == TEXT_HTML) {
        read_html(prose, document, document_text(document), options, wants_metadata);
    } else if (kind != TEXT_PDF) {
        read_html(prose, document, STR(""), options, true); /* which clears the metadata */
        take_as_it_is(prose, document_text(document));
    } else if (!read_pdf(prose, document, options, wants_metadata, error)) {
        return false;
    }
    if (kind == TEXT_MARKDOWN)
        find_markdown_title(prose);
    if (wants_metadata)
        read_headers(&prose->metadata, document);
    return true;
}
