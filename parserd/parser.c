#include "parserd/parser.h"

#include <stdlib.h>

#include "archive/reader.h"
#include "frontier/junk/learn.h"
#include "frontier/outlinks.h"
#include "frontier/rescan.h"
#include "frontier/sitemap_guess.h"
#include "proc/modules_page.h"
#include "store/derived.h"
#include "web/html/scripts.h"
#include "web/http/headers.h"
#include "web/links/document.h"
#include "web/robots/robots.h"
#include "web/url/url_variant.h"

/* Links that may wait for one commit. */
enum { PENDING_LINKS = 8192 };

/* A page with more links than these is no empty shell, which saves counting the words of most pages. */
enum { MOST_LINKS_OF_SHELL = 50 };

struct draft {
    struct page_links page_links;
    struct reading reading;
    struct sample sample;
    uint64_t page; /* the fetch id */
    char *fields;  /* from modules, or NULL */
};

struct parser {
    struct daemon *daemon;
    uint32_t generation; /* of the rules that `outlinks.seen` was filled under */
    struct outlinks outlinks;
    struct sampler sampler;
    struct reader reader;
    struct document document;
    struct draft drafts[CONSUMER_BATCH];
};

/* A page on its way through the steps. */
struct work {
    struct parser *parser;
    const struct record *record;
    struct draft *draft;
    uint64_t max_size;
    struct str user_agent;
    bool obeys_nofollow;
    struct url_entry entry;
    struct shape shape;
    struct str head, body;
    const struct page_row *page;
};

static void open_page(struct work *work, struct txn *txn, const struct url_entry *entry)
{
    struct reader *reader = &work->parser->reader;
    const struct record *record = work->record;
    if (record->report.kind == REPORT_PAGE) {
        struct page page = {record->report.id, record->page, record->url, record->request,
                            .head = record->head};
        reader_open_fresh(reader, &page, record->body);
    } else if (reader_open(reader, NULL, txn, entry, READER_BODY)) {
        work->draft->reading.flags |= reader->page.row.truncation ? URL_TRUNCATED : 0;
    } else {
        reader_pass_over(reader);
        reader_open_fresh(reader, &(struct page){.url = record->url}, STR(""));
    }
    work->draft->page = reader->page.id;
    work->head = reader->page.head;
    work->page = &reader->page.row;
}

/* A page is parsed with the options that it was fetched with, and a reparse with the current ones. A change
 * to `robots = ignore` applies at once, since its rescan only finds pages that have been parsed already. */
static void choose_options(struct work *work, const struct options *today)
{
    const struct report *report = &work->record->report;
    struct str sent = headers_get(work->record->request, STR("User-Agent"));
    work->max_size = report->kind == REPORT_REPARSE ? (uint64_t)today->max_page_size : report->max_size;
    work->user_agent = sent.len ? sent : str_of(today->user_agent);
    if (options_given(today, OPTION_nofollow))
        work->obeys_nofollow = today->nofollow == ROBOTS_OBEY;
    else
        work->obeys_nofollow = today->robots == ROBOTS_OBEY && !(report->flags & REPORT_IGNORES_ROBOTS);
}

/* The route is read from the store and not from the ring, since a shorter one may have been found during the
 * fetch. */
static void look_up(struct work *work)
{
    struct parser *parser = work->parser;
    struct crawl *crawl = &parser->daemon->crawl;
    struct page_links *page_links = &work->draft->page_links;
    struct url_entry entry;
    struct txn txn;
    store_read(crawl->store, &txn);
    crawl_refresh(crawl, &txn);
    urls_need(&txn, work->record->report.url, &entry);
    shapes_of_url(&txn, &entry.row, &work->shape);
    open_page(work, &txn, &entry);
    store_end(&txn);

    if (parser->generation != crawl->generation)
        seen_free(&parser->outlinks.seen);
    parser->generation = crawl->generation;
    *page_links = (struct page_links){.id = entry.id, .route = entry.row.route, .follow = entry.row.follow};
    url_split(work->record->url, &page_links->url);
    work->entry = (struct url_entry){entry.id, entry.row, page_links->url};
    page_links->url = url_without_variant(&page_links->url);
    page_links->conf = crawl->conf;
    outlinks_begin(&parser->outlinks, page_links);
    choose_options(work, conf_for_host(crawl->conf, url_hostname(&page_links->url)));
    work->draft->reading.route_version = entry.row.route_version;
}

static void decode(struct work *work)
{
    struct reader *reader = &work->parser->reader;
    reader->max_size = work->max_size;
    work->body = reader_body(reader);
    work->draft->reading.bytes = work->body.len;
    work->draft->reading.flags |= reader->is_partial ? URL_TRUNCATED : 0;
    work->draft->reading.is_over_size = reader->is_partial && work->body.len == work->max_size;
}

static void take_sitemap(void *page_links, struct str link)
{
    outlinks_take(page_links, &(struct reference){link, &((struct page_links *)page_links)->url,
                                                  .kind = REFERENCE_SITEMAP});
}

static void extract_from_robots_txt(struct work *work)
{
    struct page_links *page_links = &work->draft->page_links;
    uint64_t found_before = work->parser->outlinks.found;
    if (work->page->status / 100 == 2)
        robots_each_sitemap(work->body, take_sitemap, page_links);
    if (work->parser->outlinks.found == found_before &&
        sitemap_guess_is_allowed(work->page->status, work->body, work->user_agent))
        outlinks_guess_sitemap(page_links);
}

/* Servers put nofollow on all their XML, but a sitemap is named only so that its entries are followed. */
static bool is_named_sitemap(const struct document *document)
{
    return document->input.sitemap && (document->type == DOCUMENT_SITEMAP || document->type == DOCUMENT_FEED);
}

/* For the summary, which then suggests --render. */
static bool looks_scripted(const struct work *work)
{
    const struct document *document = &work->parser->document;
    return work->page->status == 200 && document_is_html(document) &&
           work->draft->page_links.follow == FOLLOW_ALL &&
           work->draft->page_links.forward.links <= MOST_LINKS_OF_SHELL &&
           scripts_is_shell(work->body, document_syntax(document));
}

static void extract_from_document(struct work *work)
{
    struct document *document = &work->parser->document;
    struct page_links *page_links = &work->draft->page_links;
    page_links->has_cookies =
        work->page->status / 100 == 3 &&
        ((work->record->report.flags & REPORT_COOKIES) || headers_get(work->head, STR("Set-Cookie")).ptr);
    page_links->times = (struct redirect_times){work->page->time, work->page->time + work->page->duration};
    document_open(document, &(struct document_input){&page_links->url, work->head, work->body,
                                                     robots_product_token(work->user_agent),
                                                     page_links->route.role == ROLE_SITEMAP});
    page_links->document = document;
    if (document_is_html(document))
        page_links->follow = route_follow_level_in_html(page_links->follow, &page_links->route);
    document_links(document, outlinks_take, page_links);
    if (looks_scripted(work))
        work->draft->reading.flags |= URL_LOOKS_SCRIPTED;
    if (modules_have.parsed)
        work->draft->fields = modules_page_parsed(document, outlinks_take, page_links);
    page_links->nofollow = document->nofollow && work->obeys_nofollow && !is_named_sitemap(document);
    work->draft->reading.flags |=
        (uint16_t)((page_links->nofollow ? URL_NOFOLLOW : 0) | (document->noindex ? URL_NOINDEX : 0) |
                   (document->limit || page_links->too_long ? URL_TOO_MANY_LINKS : 0));
}

/* An error page's links are not taken. One template answers for every missing path, so its relative links
 * would lead to ever more missing paths. */
static void extract(struct work *work)
{
    struct page_links *page_links = &work->draft->page_links;
    uint64_t found_before = work->parser->outlinks.found;
    if (page_links->route.role == ROLE_ROBOTS)
        extract_from_robots_txt(work);
    else if (work->page->status < 400 && work->page->status != 304)
        extract_from_document(work);
    /* Any text may turn out to be a sitemap. */
    if (work->parser->outlinks.found > found_before ||
        (work->page->status == 200 && document_may_link(work->head, true)))
        work->draft->reading.flags |= URL_HAS_LINKS;
}

static void scope(struct work *work)
{
    struct crawl *crawl = &work->parser->daemon->crawl;
    outlinks_judge(&work->draft->page_links, crawl->store, &crawl->rules);
    work->draft->reading.flags |= work->draft->page_links.held_back ? URL_HELD_BACK : 0;
}

static void sample(struct work *work)
{
    const struct page_links *links = &work->draft->page_links;
    const struct sample_input input = {&work->entry, &work->shape.row, work->page->status, links->document,
                                       links->canonical.text.len ? &links->canonical : NULL};
    /* An empty shell says nothing yet of the page that a renderer will make of it. */
    bool awaits_rendering =
        work->parser->daemon->crawl.conf->renders && (work->draft->reading.flags & URL_LOOKS_SCRIPTED);
    if (work->record->report.kind == REPORT_PAGE && links->route.role == ROLE_PAGE && !awaits_rendering)
        work->draft->sample = sample_take(&work->parser->sampler, work->parser->daemon->crawl.store, &input);
}

static const struct {
    enum step step;
    void (*run)(struct work *work);
} chain[] = {
    {STEP_DECODE, look_up}, {STEP_DECODE, decode}, {STEP_EXTRACT, extract},
    {STEP_SCOPE, scope},    {STEP_SCOPE, sample},
};

static bool prepare(void *context, size_t index, const struct record *record)
{
    struct parser *parser = context;
    struct work work = {parser, record, .draft = &parser->drafts[index]};
    *work.draft = (struct draft){0};
    for (size_t i = 0; i < COUNT_OF(chain); i++) {
        workers_step(parser->daemon->ring, chain[i].step);
        chain[i].run(&work);
    }
    return parser->outlinks.kept >= PENDING_LINKS;
}

static void enqueue(void *context, struct txn *txn, size_t index, const struct record *record)
{
    struct parser *parser = context;
    struct draft *draft = &parser->drafts[index];
    workers_step(parser->daemon->ring, STEP_ENQUEUE);
    if (draft->fields)
        derived_put(txn, draft->page, DERIVED_FIELDS, str_of(draft->fields));
    free(draft->fields);
    learn_from(txn, &parser->sampler, &draft->sample); /* first, since it may decide on the links */
    outlinks_commit(&draft->page_links, txn, &parser->daemon->crawl.rules);
    settle_parsed(txn, &record->report, &draft->reading);
    if (record->report.kind == REPORT_PAGE)
        rescan_cut_in_flight(txn, parser->daemon->crawl.rules.scope, record->report.url,
                             record->report.max_size);
}

static void committed(void *context)
{
    struct parser *parser = context;
    counters_add(parser->daemon->ring, COUNTER_links, parser->outlinks.found);
    counters_add(parser->daemon->ring, COUNTER_links_offered, parser->outlinks.kept);
    outlinks_reset(&parser->outlinks);
    sample_reset(&parser->sampler);
}

struct consumer parser_new(struct daemon *daemon)
{
    struct parser *parser = mem_zalloc(sizeof *parser);
    parser->daemon = daemon;
    return (struct consumer){1U << REPORT_PAGE | 1U << REPORT_REPARSE, prepare, enqueue, committed, parser};
}

void parser_free(struct consumer *consumer)
{
    struct parser *parser = consumer->context;
    outlinks_free(&parser->outlinks);
    sample_free(&parser->sampler);
    reader_free(&parser->reader);
    document_free(&parser->document);
    free(parser);
}
