/* extract - print the links of a file, as a crawl would find them. */
#include <errno.h>

#include "base/file.h"
#include "cli/command.h"
#include "export/output.h"
#include "web/charset/charset.h"
#include "web/links/document.h"

enum { PRINTED_AT_ONCE = 64 * KIB };

static const struct {
    const char *name, *media;
} types[] = {
    {"html", "text/html"}, {"xhtml", "application/xhtml+xml"}, {"svg", "image/svg+xml"},
    {"css", "text/css"},   {"sitemap", "application/xml"},     {"feed", "application/xml"},
};

struct extract {
    struct output output;
    size_t too_long;
};

static bool print_link(void *context, const struct reference *reference)
{
    struct extract *extract = context;
    struct url url;
    enum url_result result = reference_resolve(&extract->output.pending, reference, &url);
    if (result == URL_OK)
        buf_add_char(&extract->output.pending, '\n');
    extract->too_long += result == URL_TOO_LONG;
    if (extract->output.pending.len >= PRINTED_AT_ONCE)
        output_flush(&extract->output);
    return true;
}

/* The head that a server would have sent with the file. */
static void add_head(struct buf *head, const char *type, const char *label)
{
    size_t row = 0;
    while (row + 1 < COUNT_OF(types) && strcmp(types[row].name, type) != 0)
        row++;
    if (label && !charset_by_label(str_of(label)))
        log_usage("--charset: %s is no character set; try one such as utf-8, windows-1252 or shift_jis",
                  label);
    buf_printf(head, "HTTP/1.1 200 OK\r\nContent-Type: %s%s%.*s\r\n\r\n", types[row].media,
               label ? "; charset=" : "", STR_ARG(str_trim(str_of(label))));
}

static void read_base(struct buf *text, const char *typed, struct url *base)
{
    if (!typed)
        log_usage("extract needs --base URL, the address that the file's links are relative to");
    enum url_result result = url_from_user(text, str_of(typed), base);
    if (result != URL_OK)
        log_usage("--base: %s %s", typed, url_result_text(result));
}

static enum exit_code run(struct args *args)
{
    const char *path = args->operands[0];
    const char *type = args_has(args, "type") ? args_value(args, "type") : "html";
    struct buf base_text = {0}, head = {0}, body = {0};
    struct url base;
    read_base(&base_text, args_value(args, "base"), &base);
    add_head(&head, type, args_value(args, "charset"));
    if (!file_read(path, &body))
        log_fatal("cannot read %s: %s", path, strerror(errno));

    struct extract extract = {0};
    struct document document = {0};
    output_open(&extract.output, NULL);
    document_open(&document, &(struct document_input){&base, buf_str(&head), buf_str(&body),
                                                      .sitemap = strcmp(type, "sitemap") == 0});
    document_links(&document, print_link, &extract);
    output_close(&extract.output);
    if (document.type == DOCUMENT_OTHER && body.len)
        log_warn("%s is no %s, so it has no links; name its kind with --type", path, type);
    if (document.limit)
        log_warn("%s has %s, so some links are left out", path, document_limit_text(document.limit));
    if (extract.too_long)
        log_warn("links of more than %d bytes are left out: %s has %zu", URL_MAX, path, extract.too_long);

    document_free(&document);
    buf_free(&body);
    buf_free(&head);
    buf_free(&base_text);
    return EXIT_DONE;
}

const struct command command_extract = {
    .name = "extract",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print the links of a file",
    .about = "The http and https links, resolved as a browser does, without their fragments,\n"
             "in order and with any repeats. FILE may be - for standard input. It needs no\n"
             "crawl.\n",
    .examples = "  ringcrawl extract page.html --base https://example.com/docs/\n"
                "  ringcrawl extract sitemap.xml.gz --type sitemap --base https://example.com/\n",
    .flags = (const struct flag[]){{"base", "URL", "the address of the file; required", NULL},
                                   {"type", "TYPE", "what it is; html unless given",
                                    "html|xhtml|svg|css|sitemap|feed"},
                                   {"charset", "NAME", "its character set, as a header would name it", NULL},
                                   {0}},
    .run = run,
};
