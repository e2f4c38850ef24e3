#include "parserd/parser.h"

#include <stdlib.h>

#include "archive/body.h"
#include "parserd/outlinks.h"
#include "proc/modules_page.h"
#include "store/shelf.h"
#include "web/http/headers.h"
#include "web/links/document.h"
#include "web/robots/robots.h"

/* Links that may wait for one commit. */
enum { PENDING_LINKS = 8192 };

struct draft {
    struct sheaf sheaf;
    struct reading reading;
    uint64_t page; /* the fetch id */
    char *fields;  /* from modules, or NULL */
};

struct parser {
    struct daemon *daemon;
    uint32_t generation; /* of the rules that `harvest.seen` was filled under */
    struct harvest harvest;
    struct body body;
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
    bool obeys_robots;
    struct str head, coding_head, body;
    const struct page_row *page;
};

static void use_stored_page(struct work *work, struct txn *txn, uint64_t page)
{
    struct body *stored = &work->parser->body;
    body_load(stored, txn, page);
    work->draft->page = page;
    work->head = stored->page.head;
    work->coding_head = stored->coding_head;
    work->body = stored->raw;
    work->page = &stored->page.row;
    work->draft->reading.flags |= stored->page.row.truncation ? URL_TRUNCATED : 0;
}

/* A page keeps the options of its fetch, and a reread has today's. Only `robots = ignore` holds at once, as
 * it does for the pages that are stored. */
static void choose_options(struct work *work, const struct options *today)
{
    const struct report *report = &work->record->report;
    struct str sent = headers_get(work->record->request, STR("User-Agent"));
    work->max_size = report->kind == REPORT_REREAD ? (uint64_t)today->max_page_size : report->max_size;
    work->user_agent = sent.len ? sent : str_of(today->user_agent);
    work->obeys_robots = today->robots == ROBOTS_OBEY && !(report->flags & REPORT_IGNORES_ROBOTS);
}

/* The way is read now rather than sent along, since a shorter one may have been found meanwhile. */
static void look_up(struct work *work)
{
    struct parser *parser = work->parser;
    struct crawl *crawl = &parser->daemon->crawl;
    struct sheaf *sheaf = &work->draft->sheaf;
    struct url_entry entry;
    struct txn txn;
    store_read(crawl->store, &txn);
    crawl_refresh(crawl, &txn);
    urls_need(&txn, work->record->report.url, &entry);
    if (work->record->report.kind == REPORT_REREAD)
        use_stored_page(work, &txn, entry.row.page);
    store_end(&txn);

    if (parser->generation != crawl->generation)
        seen_free(&parser->harvest.seen);
    parser->generation = crawl->generation;
    *sheaf = (struct sheaf){.id = entry.id, .way = entry.row.way, .reach = entry.row.reach};
    url_split(work->record->url, &sheaf->url);
    harvest_begin(&parser->harvest, sheaf);
    choose_options(work, conf_for_host(crawl->conf, url_hostname(&sheaf->url)));
    work->draft->reading.way_version = entry.row.way_version;
}

static void decode(struct work *work)
{
    bool partial;
    work->body = body_decode(&work->parser->body, work->coding_head, work->body, work->max_size, &partial);
    work->draft->reading.bytes = work->body.len;
    work->draft->reading.flags |= partial ? URL_TRUNCATED : 0;
    work->draft->reading.is_over_size = partial && work->body.len == work->max_size;
}

static void take_sitemap(void *sheaf, struct str link)
{
    harvest_take(sheaf, &(struct reference){link, &((struct sheaf *)sheaf)->url, .kind = REFERENCE_SITEMAP});
}

/* Servers put nofollow on all their XML, but a sitemap is named only so that its entries are followed. */
static bool is_named_sitemap(const struct document *document)
{
    return document->input.sitemap && (document->type == DOCUMENT_SITEMAP || document->type == DOCUMENT_FEED);
}

static void extract_from_document(struct work *work)
{
    struct document *document = &work->parser->document;
    struct sheaf *sheaf = &work->draft->sheaf;
    sheaf->has_cookies = work->page->status / 100 == 3 && ((work->record->report.flags & REPORT_COOKIES) ||
                                                           headers_get(work->head, STR("Set-Cookie")).ptr);
    sheaf->times = (struct redirect_times){work->page->time, work->page->time + work->page->duration};
    document_open(document, &(struct document_input){&sheaf->url, work->head, work->body,
                                                     robots_product_token(work->user_agent),
                                                     sheaf->way.role == ROLE_SITEMAP});
    if (document_is_html(document))
        sheaf->reach = way_reach_in_html(sheaf->reach, &sheaf->way);
    document_links(document, harvest_take, sheaf);
    if (modules_have.parsed)
        work->draft->fields = modules_page_parsed(document, harvest_take, sheaf);
    sheaf->nofollow = document->nofollow && work->obeys_robots && !is_named_sitemap(document);
    work->draft->reading.flags |=
        (uint16_t)((sheaf->nofollow ? URL_NOFOLLOW : 0) | (document->noindex ? URL_NOINDEX : 0) |
                   (document->limit || sheaf->too_long ? URL_TOO_MANY_LINKS : 0));
}

/* An error page is left alone: its relative links are meant for wherever it stands in for, and lead nowhere.
 */
static void extract(struct work *work)
{
    struct sheaf *sheaf = &work->draft->sheaf;
    uint64_t found_before = work->parser->harvest.found;
    if (sheaf->way.role == ROLE_ROBOTS && work->page->status / 100 == 2)
        robots_each_sitemap(work->body, take_sitemap, sheaf);
    else if (sheaf->way.role != ROLE_ROBOTS && work->page->status < 400 && work->page->status != 304)
        extract_from_document(work);
    /* Any text may turn out to be a sitemap. */
    if (work->parser->harvest.found > found_before ||
        (work->page->status == 200 && document_may_link(work->head, true)))
        work->draft->reading.flags |= URL_HAS_LINKS;
}

static void scope(struct work *work)
{
    harvest_end(&work->draft->sheaf);
}

static const struct {
    enum step step;
    void (*run)(struct work *work);
} chain[] = {
    {STEP_DECODE, look_up},
    {STEP_DECODE, decode},
    {STEP_EXTRACT, extract},
    {STEP_SCOPE, scope},
};

static bool prepare(void *context, size_t index, const struct record *record)
{
    struct parser *parser = context;
    struct work work = {parser,
                        record,
                        &parser->drafts[index],
                        .head = record->head,
                        .coding_head = record->head,
                        .body = record->body,
                        .page = &record->page};
    *work.draft = (struct draft){.page = record->report.id};
    for (size_t i = 0; i < COUNT_OF(chain); i++) {
        workers_step(parser->daemon->ring, chain[i].step);
        chain[i].run(&work);
    }
    return parser->harvest.kept >= PENDING_LINKS;
}

static void enqueue(void *context, struct txn *txn, size_t index, const struct record *record)
{
    struct parser *parser = context;
    struct draft *draft = &parser->drafts[index];
    workers_step(parser->daemon->ring, STEP_ENQUEUE);
    if (draft->fields)
        shelf_put_fields(txn, draft->page, str_of(draft->fields));
    free(draft->fields);
    harvest_commit(&draft->sheaf, txn, &parser->daemon->crawl.rules);
    marks_parsed(txn, &record->report, &draft->reading);
}

static void committed(void *context)
{
    struct parser *parser = context;
    counters_add(parser->daemon->ring, COUNTER_links, parser->harvest.found);
    counters_add(parser->daemon->ring, COUNTER_links_offered, parser->harvest.kept);
    harvest_reset(&parser->harvest);
}

struct consumer parser_new(struct daemon *daemon)
{
    struct parser *parser = mem_zalloc(sizeof *parser);
    parser->daemon = daemon;
    return (struct consumer){1U << REPORT_PAGE | 1U << REPORT_REREAD, prepare, enqueue, committed, parser};
}

void parser_free(struct consumer *consumer)
{
    struct parser *parser = consumer->context;
    harvest_free(&parser->harvest);
    body_free(&parser->body);
    document_free(&parser->document);
    free(parser);
}
