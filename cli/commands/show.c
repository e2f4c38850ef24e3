#include "cli/commands/show.h"

#include "archive/text.h"
#include "archive/versions.h"
#include "base/log.h"
#include "base/utf8.h"
#include "export/corpus/describe.h"
#include "export/corpus/row.h"
#include "export/output.h"
#include "report/why_rendering.h"
#include "web/http/headers.h"
#include "web/url/url_variant.h"

enum { SNIFFED_BYTES = 1024, TERMINAL_PIECE = 64 * KIB };

struct printer {
    const struct show *show;
    struct reader reader;
    struct describer describer;
    struct output output;
};

void show_from_args(struct show *show, const struct args *args)
{
    static const char *const names[] = {[SHOW_HEADERS] = "headers",
                                        [SHOW_RENDERED] = "rendered",
                                        [SHOW_TEXT] = "text",
                                        [SHOW_MARKDOWN] = "markdown",
                                        [SHOW_JSON] = "json"};
    *show = (struct show){.form = SHOW_BODY};
    for (enum show_form form = SHOW_HEADERS; form < COUNT_OF(names); form++) {
        if (args_has(args, names[form]) && show->form != SHOW_BODY)
            log_usage("give only one of --%s and --%s", names[show->form], names[form]);
        show->form = args_has(args, names[form]) ? form : show->form;
    }
    text_flags_read(&show->text, args);
    describe_check_fields(&show->text);
    if (show->form == SHOW_BODY && text_flags_given(args))
        show->form = show->text.field_count ? SHOW_JSON : SHOW_TEXT;
    if (show->text.field_count && show->form != SHOW_JSON)
        log_usage("--field adds to a row of JSON; leave out --%s", names[show->form]);
    if ((show->form == SHOW_HEADERS || show->form == SHOW_RENDERED) && text_flags_given(args))
        log_usage("--%s is for the text; leave out --%s", text_flags_given(args), names[show->form]);
}

/* A terminal gets no control characters but tabs and line feeds. */
static void print(struct printer *printer, struct str bytes)
{
    struct output *output = &printer->output;
    if (!output_is_terminal(output)) {
        output_write(output, bytes);
        return;
    }
    if (str_find_char(str_head(bytes, SNIFFED_BYTES), '\0') != STR_NONE)
        log_fatal("%.*s is not text; send it to a file or a pipe", STR_ARG(printer->reader.url.text));
    for (struct str rest = bytes; rest.len;) {
        const char *start = rest.ptr;
        uint32_t c = utf8_next(&rest);
        if (c == '\n' || c == '\t')
            buf_add_char(&output->pending, (char)c);
        else
            utf8_add_printable(&output->pending, str_between(start, rest.ptr));
        if (output->pending.len >= TERMINAL_PIECE)
            output_flush(output);
    }
    if (bytes.len && !str_ends(bytes, STR("\n")))
        buf_add_char(&output->pending, '\n');
}

static void print_body(struct printer *printer)
{
    if (output_is_terminal(&printer->output))
        print(printer, reader_body(&printer->reader));
    else
        reader_write_body(&printer->reader, output_sink(&printer->output));
}

static _Noreturn void refuse(const struct reader *reader, const char *cause)
{
    log_fatal("%.*s has no text: %s; without a flag you get its bytes", STR_ARG(reader->url.text), cause);
}

static _Noreturn void refuse_type(const struct reader *reader)
{
    struct str media = headers_content_type(reader->page.head).media;
    struct error cause;
    error_set(&cause, "it is %.*s, not HTML, PDF or text",
              STR_ARG(media.len ? media : STR("of no known type")));
    refuse(reader, cause.text);
}

/* A file that is text already, such as a style sheet, is only converted to UTF-8. */
static void print_text(struct printer *printer)
{
    struct document *document = reader_document(&printer->reader);
    struct prose *prose = &printer->describer.prose;
    enum text_kind kind = text_kind_of(document);
    struct error error;
    if (kind == TEXT_HTML || kind == TEXT_PDF) {
        if (!text_read(prose, document, &printer->show->text, false, &error))
            refuse(&printer->reader, error.text);
        print(printer, buf_str(printer->show->form == SHOW_MARKDOWN ? &prose->markdown : &prose->text));
    } else if (str_starts_nocase(headers_content_type(document->input.head).media, STR("text/"))) {
        print(printer, document_text(document));
    } else {
        refuse_type(&printer->reader);
    }
}

static void print_row(struct printer *printer, struct store *store)
{
    struct document *document = reader_document(&printer->reader);
    struct spill row = {0};
    struct error error;
    if (text_kind_of(document) == TEXT_NONE)
        refuse_type(&printer->reader);
    describe_links(&printer->describer, document);
    if (!describe_page(&printer->describer, store, &printer->reader, document, &row, &error))
        refuse(&printer->reader, error.text);
    row_add_json(&printer->output.pending, spill_view(&row));
    spill_free(&row);
}

static void explain_surprises(const struct printer *printer)
{
    const struct reader *reader = &printer->reader;
    struct str location = headers_get(reader->page.head, STR("Location")), url = reader->url.text;
    if (reader->page.row.status / 100 == 3 && location.len)
        log_warn("%.*s redirects to %.*s", STR_ARG(url), STR_ARG(location));
    if (reader->page.row.truncation || reader->is_partial)
        log_warn("%.*s is truncated; `ringcrawl why` says more", STR_ARG(url));
    else if (printer->describer.prose.truncated)
        log_warn("the text of %.*s is truncated, since the page is too large", STR_ARG(url));
    if (printer->describer.prose.selects_nothing)
        log_warn("--select matches nothing in %.*s", STR_ARG(url));
}

static _Noreturn void refuse_unrendered(struct crawl *crawl, struct txn *txn, const struct url_entry *entry)
{
    struct buf why = {0};
    why_rendering_add(&why, txn, &entry->row, conf_for_host(crawl->conf, url_hostname(&entry->url)));
    log_fatal("%.*s has not been rendered (%s); leave out --rendered, or crawl with --render always",
              STR_ARG(entry->url.text), why.len ? buf_cstr(&why) : "it is not an HTML page");
}

/* What came from the server for a hash route is its document. */
static void find_document(struct txn *txn, uint32_t pass, struct url_entry *entry)
{
    struct url document = url_without_variant(&entry->url);
    if (!urls_find(txn, &document, entry) || !versions_rewind(txn, &entry->row, pass) || !entry->row.page)
        log_fatal("%.*s has not been fetched; `ringcrawl why` says more", STR_ARG(document.text));
}

void show_page(const struct show *show, struct crawl *crawl, struct txn *txn, const struct url_entry *entry)
{
    struct printer printer = {show, .describer = {.options = &show->text, .pass = show->pass}};
    enum reader_need need = show->form == SHOW_HEADERS ? READER_HEAD : READER_BODY;
    struct url_entry source = *entry;
    if (url_names_route(entry->url.text) && (show->form == SHOW_BODY || show->form == SHOW_HEADERS))
        find_document(txn, show->pass, &source);
    if (!reader_open(&printer.reader, crawl->conf, txn, &source, need))
        reader_fail(&printer.reader, txn);
    if (!printer.reader.dom.len && (show->form == SHOW_RENDERED || url_names_route(source.url.text)))
        refuse_unrendered(crawl, txn, entry);
    bool is_cut = printer.reader.dom.len && entry->row.rendering == URL_RENDERED_IN_PART && !show->pass;
    store_end(txn);

    output_open(&printer.output, NULL);
    if (show->form == SHOW_BODY)
        print_body(&printer);
    else if (show->form == SHOW_HEADERS)
        print(&printer, printer.reader.page.head);
    else if (show->form == SHOW_RENDERED)
        print(&printer, printer.reader.dom);
    else if (show->form == SHOW_JSON)
        print_row(&printer, crawl->store);
    else
        print_text(&printer);
    output_close(&printer.output);
    if (show->form != SHOW_HEADERS)
        explain_surprises(&printer);
    if (is_cut && show->form != SHOW_BODY)
        log_warn("%.*s was rendered only in part; `ringcrawl why` says more",
                 STR_ARG(printer.reader.url.text));
    describe_free(&printer.describer);
    reader_free(&printer.reader);
}

void show_free(struct show *show)
{
    prose_options_free(&show->text);
}
