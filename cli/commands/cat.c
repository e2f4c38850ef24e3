/* cat - print a stored page: its body, its headers, or its main content as text or Markdown. */
#include "archive/reader.h"
#include "archive/versions.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/commands/lookup.h"
#include "export/output.h"
#include "proc/crawl.h"
#include "web/http/headers.h"
#include "web/links/document.h"
#include "web/text/prose.h"

enum { SNIFFED_BYTES = 1024, TERMINAL_PIECE = 64 * KIB };

struct cat {
    struct buf text; /* of `url` */
    struct url url;
    struct reader reader;
    bool truncated;
    struct output output;
};

static _Noreturn void refuse_unfetched(const struct url_entry *entry)
{
    if (entry->row.state == URL_ELSEWHERE)
        log_fatal("%.*s belongs to another node; `ringcrawl why` says which", STR_ARG(entry->url.text));
    if (!entry->row.reason)
        log_fatal("%.*s is %s and has no page yet; `ringcrawl crawl` fetches it", STR_ARG(entry->url.text),
                  urls_state_name(entry->row.state));
    log_fatal("%.*s has no page: %s (%s: %s); `ringcrawl why` says more", STR_ARG(entry->url.text),
              urls_state_name(entry->row.state), reason_name(entry->row.reason),
              reason_meaning(entry->row.reason));
}

static void load(struct cat *cat, struct crawl *crawl, const char *typed, const char *pass_text)
{
    struct txn txn;
    struct url_entry entry;
    store_read(crawl->store, &txn);
    uint32_t pass = versions_parse_pass("pass", pass_text, &txn.totals);
    lookup_need(&txn, typed, &cat->text, &entry);
    cat->url = entry.url;
    if (!entry.row.page)
        refuse_unfetched(&entry);
    if (!versions_rewind(&txn, &entry.row, pass))
        log_fatal("a version of %.*s is damaged; `ringcrawl check` says more", STR_ARG(entry.url.text));
    if (!entry.row.page)
        log_fatal("%.*s had not been fetched by pass %u; try a later one", STR_ARG(entry.url.text), pass);
    if (!reader_open(&cat->reader, crawl->conf, &txn, &entry, READER_BODY))
        reader_fail(&cat->reader, &txn);
    store_end(&txn);
    cat->truncated = entry.row.flags & URL_TRUNCATED;
}

/* A terminal gets no control characters but tabs and line feeds. */
static void print(struct cat *cat, struct str bytes)
{
    struct output *output = &cat->output;
    if (!output_is_terminal(output)) {
        output_write(output, bytes);
        return;
    }
    if (str_find_char(str_head(bytes, SNIFFED_BYTES), '\0') != STR_NONE)
        log_fatal("%.*s is not text; send it to a file or a pipe", STR_ARG(cat->url.text));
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

static void print_headers(struct cat *cat)
{
    print(cat, cat->reader.page.head);
}

static void print_body(struct cat *cat)
{
    if (output_is_terminal(&cat->output))
        print(cat, reader_body(&cat->reader));
    else
        reader_write_body(&cat->reader, output_sink(&cat->output));
}

static void print_prose(struct cat *cat, bool as_markdown)
{
    struct document *document = reader_document(&cat->reader);
    struct prose prose = {0};
    struct str media = headers_content_type(cat->reader.page.head).media;
    if (document_is_html(document)) {
        prose_read(&prose, &(struct prose_input){.html = document_text(document),
                                                 document_syntax(document),
                                                 &cat->reader.url,
                                                 document_charset(document)});
        print(cat, buf_str(as_markdown ? &prose.markdown : &prose.text));
    } else if (str_starts_nocase(media, STR("text/"))) {
        print(cat, document_text(document));
    } else {
        log_fatal("%.*s is %.*s, not HTML or text; leave out --%s", STR_ARG(cat->url.text),
                  STR_ARG(media.len ? media : STR("of no known type")), as_markdown ? "markdown" : "text");
    }
    prose_free(&prose);
}

static void explain_surprises(const struct cat *cat)
{
    struct str location = headers_get(cat->reader.page.head, STR("Location"));
    if (cat->reader.page.row.status / 100 == 3 && location.len)
        log_warn("%.*s redirects to %.*s", STR_ARG(cat->url.text), STR_ARG(location));
    if (cat->truncated)
        log_warn("%.*s is truncated; `ringcrawl why` says more", STR_ARG(cat->url.text));
}

static enum exit_code run(struct args *args)
{
    bool headers = args_has(args, "headers"), text = args_has(args, "text"),
         markdown = args_has(args, "markdown");
    if (headers + text + markdown > 1)
        log_usage("give only one of --headers, --text and --markdown");

    struct crawl crawl;
    struct cat cat = {0};
    crawl_open(&crawl, args->dir, STORE_READ);
    load(&cat, &crawl, args->operands[0], args_value(args, "pass"));
    crawl_close(&crawl);

    output_open(&cat.output, NULL);
    if (headers)
        print_headers(&cat);
    else if (text || markdown)
        print_prose(&cat, markdown);
    else
        print_body(&cat);
    output_close(&cat.output);
    if (!headers)
        explain_surprises(&cat);
    reader_free(&cat.reader);
    buf_free(&cat.text);
    return EXIT_DONE;
}

const struct command command_cat = {
    .name = "cat",
    .operands = "URL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print a stored page",
    .about = "The body comes as the server meant it: without its content coding, and in its\n"
             "own character set. Control characters are left out only on a terminal.\n",
    .examples = "  ringcrawl cat https://example.com/docs/\n"
                "  ringcrawl cat --markdown example.com/docs/intro.html\n"
                "  diff <(ringcrawl cat --pass 1 example.com) <(ringcrawl cat example.com)\n",
    .flags = (const struct flag[]){{"headers", NULL, "the status line and the headers of the response", NULL},
                                   {"text", NULL, "the main content, as plain text in UTF-8", NULL},
                                   {"markdown", NULL, "the main content, as Markdown", NULL},
                                   {"pass", "N", "the page as that pass left it; the first crawl is 1", NULL},
                                   {0}},
    .run = run,
};
