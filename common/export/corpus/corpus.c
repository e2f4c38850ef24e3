#include "export/corpus/corpus.h"

#include "archive/text.h"
#include "base/map.h"
#include "base/progress.h"
#include "export/changed.h"
#include "export/corpus/describe.h"
#include "export/corpus/follow.h"
#include "export/corpus/row.h"
#include "export/corpus/unique.h"
#include "export/parallel.h"

#define FOLLOW_INTERVAL (200 * MILLISECOND)

/* The private members by which a worker tells more of a page. */
#define IS_NOINDEX "noindex"
#define HAS_NO_TEXT "no text"
#define SELECTS_NOTHING "selects nothing"
#define UNIQUE_KEY "key"

struct corpus {
    struct export_job *job;
    struct corpus_writer writer;
    struct parallel *parallel;
    struct unique unique;
    struct describer describer; /* these two are each worker's own */
    struct comparison comparison;
};

static uint64_t hash_of_url(struct str text)
{
    struct buf key = {0};
    struct url url;
    if (!url_split(text, &url))
        return 0;
    url_key(&key, &url);
    uint64_t hash = hash_64(buf_str(&key), 0);
    buf_free(&key);
    return hash;
}

static void add_unique_key(struct spill *row, const struct describer *describer, const struct url *url)
{
    struct str text = buf_str(&describer->prose.text);
    struct unique_key key = {sketch_of(text), hash_64(text, 0), hash_of_url(url->text),
                             hash_of_url(buf_str(&describer->prose.metadata.fields[METADATA_CANONICAL])),
                             url->text.len};
    row_add(row, UNIQUE_KEY, ROW_PRIVATE, MAP_KEY(key));
}

/* In a worker. */
static bool make_row(void *context, struct store *store, const struct url_entry *entry, struct reader *reader,
                     struct spill *row, struct error *error)
{
    struct corpus *corpus = context;
    const struct export_job *job = corpus->job;
    if (job->changed && job->is_running && !changed_is(&corpus->comparison, job, store, entry))
        return true;
    struct document *document = reader_document(reader);
    if (!job->filter.types.len && !document_is_html(document))
        return true;
    if (text_kind_of(document) == TEXT_NONE) {
        row_add(row, HAS_NO_TEXT, ROW_PRIVATE, STR(""));
        return true;
    }
    describe_links(&corpus->describer, document);
    if (document->noindex && conf_for_host(job->conf, url_hostname(&reader->url))->robots == ROBOTS_OBEY) {
        row_add(row, IS_NOINDEX, ROW_PRIVATE, STR(""));
        return true;
    }
    if (!describe_page(&corpus->describer, store, reader, document, row, error))
        return false;
    if (corpus->describer.prose.selects_nothing)
        row_add(row, SELECTS_NOTHING, ROW_PRIVATE, STR(""));
    if (job->unique)
        add_unique_key(row, &corpus->describer, &reader->url);
    return true;
}

static void write_row(void *context, struct str row)
{
    struct corpus *corpus = context;
    corpus->writer.write(corpus->writer.context, row);
    export_count(corpus->job, row_get(row, "url"), row_get(row, "truncated").ptr);
}

static void take_row(void *context, struct str row)
{
    struct corpus *corpus = context;
    struct unique_key key;
    corpus->job->unselected += row_get_private(row, SELECTS_NOTHING).ptr != NULL;
    if (row_get_private(row, IS_NOINDEX).ptr) {
        corpus->job->noindex++;
    } else if (row_get_private(row, HAS_NO_TEXT).ptr) {
        corpus->job->textless++;
    } else if (corpus->job->unique) {
        memcpy(&key, row_get_private(row, UNIQUE_KEY).ptr, sizeof key);
        unique_add(&corpus->unique, &key, row);
    } else {
        write_row(corpus, row);
    }
}

/* All that can be told without the body. */
static bool is_candidate(struct export_job *job, struct txn *txn, const struct url_entry *entry)
{
    struct page page;
    if (!export_has_page(entry) || entry->row.status != 200 || !export_is_page(entry) ||
        !export_head(job, txn, entry, &page) || export_is_only_checked(entry, &page) ||
        !export_passes(job, &page))
        return false;
    if (!job->filter.types.len)
        return document_may_link(page.head, false);
    bool may_have_text = text_may_be_in(page.head);
    job->textless += !may_have_text;
    return may_have_text;
}

/* Ends the transaction. */
static void offer(struct corpus *corpus, struct txn *txn, const struct url_entry *entry)
{
    bool is_wanted = is_candidate(corpus->job, txn, entry);
    store_end(txn);
    if (is_wanted)
        parallel_add(corpus->parallel, entry, READER_BODY);
}

static void offer_stored(struct corpus *corpus)
{
    struct txn txn;
    progress_begin("exporting", "URLs", corpus->job->totals.last_url);
    for (struct url_entry entry = {0}; export_next_url(corpus->job, &txn, &entry);)
        offer(corpus, &txn, &entry);
}

/* The crawl is asked first, so that the last round sees all that it stored. */
static void offer_as_they_come(struct corpus *corpus)
{
    struct export_job *job = corpus->job;
    struct follow follow = {0};
    struct txn txn;
    for (bool is_running = true; is_running; clock_sleep(is_running ? FOLLOW_INTERVAL : 0)) {
        is_running = job->is_running(job->crawl);
        follow_look(&follow, job);
        for (struct url_entry entry; follow_next(&follow, job, is_running, &txn, &entry);)
            offer(corpus, &txn, &entry);
        parallel_wait(corpus->parallel);
        corpus->writer.flush(corpus->writer.context);
    }
    follow_free(&follow);
}

void corpus_run(struct export_job *job, struct corpus_writer writer)
{
    struct corpus corpus = {job, writer, .describer = {.options = job->text, .pass = job->pass}};
    corpus.parallel = parallel_new(job, make_row, take_row, &corpus);
    if (job->is_running)
        offer_as_they_come(&corpus);
    else
        offer_stored(&corpus);
    parallel_end(corpus.parallel);
    if (job->unique)
        job->duplicates = unique_end(&corpus.unique, write_row, &corpus);
}
