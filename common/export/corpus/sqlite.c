/* sqlite - a crawl as an SQLite database: its URLs, its corpus, its links and an index for searching. */
#include <stdlib.h>

#include "archive/links.h"
#include "base/log.h"
#include "base/progress.h"
#include "export/corpus/corpus.h"
#include "export/corpus/describe.h"
#include "export/corpus/row.h"
#include "export/corpus/sql_table.h"
#include "export/output.h"
#include "export/parallel.h"
#include "report/ls_row.h"

/* The file gets its name only when it is whole, so it needs no journal. */
static const char opening[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
                              "CREATE VIRTUAL TABLE search USING fts5(url UNINDEXED, title, text)";

static const char closing[] = "CREATE INDEX urls_by_url ON urls(url);"
                              "CREATE INDEX pages_by_url ON pages(url);"
                              "CREATE INDEX links_by_source ON links(source);"
                              "CREATE INDEX links_by_target ON links(target);"
                              "COMMIT";

static const char *const url_columns[] = {"url",        "state", "status", "type",   "bytes", "truncated",
                                          "fetched_at", "depth", "via",    "reason", "rule",  NULL};

static const char *const link_columns[] = {"source", "target", "text", "kind", NULL};

struct database {
    struct export_job *job;
    sqlite3 *db;
    struct sql_table urls, pages, links;
    sqlite3_stmt *index_page;
    struct links finder; /* each worker's own */
    struct scope scope;
    struct buf text;
    struct spill row;
};

static void hide_password(struct export_job *job, json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    struct str url = text ? export_url(job, str_of(text)) : STR("");
    if (text)
        json_object_set_new(object, name, json_stringn(url.ptr, url.len));
}

static void insert_url(struct database *database, struct txn *txn, const struct url_entry *entry)
{
    database->text.len = 0;
    scope_use(&database->scope, database->job->conf);
    ls_row_add_json(&database->text, txn, &database->scope, entry);
    json_t *object = mem_check(json_loadb(database->text.ptr, database->text.len, JSON_ALLOW_NUL, NULL));
    hide_password(database->job, object, "url");
    hide_password(database->job, object, "via");
    spill_reset(&database->row);
    row_add_all(&database->row, object);
    json_decref(object);
    sql_table_insert(&database->urls, spill_view(&database->row));
}

/* In a worker: a row for each link, one after another. A target is spelled as in `urls`, so that they join.
 */
static bool find_links(void *context, struct store *store, const struct url_entry *entry,
                       struct reader *reader, struct spill *rows, struct error *error)
{
    (void)error;
    struct database *database = context;
    struct txn txn;
    links_find(&database->finder, entry, reader);
    store_read(store, &txn);
    for (struct link link; links_next(&database->finder, &link);) {
        struct url_entry known;
        struct str target =
            urls_find(&txn, &link.url, &known) ? export_url(database->job, known.url.text) : link.url.text;
        row_add(rows, "target", ROW_TEXT, target);
        row_add(rows, "source", ROW_TEXT, export_url(database->job, entry->url.text));
        if (link.text.len)
            row_add(rows, "text", ROW_TEXT, link.text);
        row_add(rows, "kind", ROW_TEXT, str_of(links_kind_name(link.kind)));
    }
    store_end(&txn);
    return true;
}

static void insert_links(void *context, struct str rows)
{
    struct database *database = context;
    struct str rest = rows;
    for (struct row_member member; row_next(&rest, &member);) {
        if (strcmp(member.name, "kind") != 0) /* which ends each row */
            continue;
        sql_table_insert(&database->links, str_head(rows, rows.len - rest.len));
        rows = rest;
    }
}

static bool is_listed(struct export_job *job, struct txn *txn, const struct url_entry *entry)
{
    struct page page;
    if (entry->row.state == URL_ELSEWHERE)
        return false;
    if (!entry->row.page)
        return export_passes_unfetched(job, entry);
    return export_head(job, txn, entry, &page) && export_passes(job, &page);
}

static void insert_urls_and_links(struct database *database)
{
    struct export_job *job = database->job;
    struct parallel *parallel = parallel_new(job, find_links, insert_links, database);
    struct txn txn;
    progress_begin("listing", "URLs", job->totals.last_url);
    for (struct url_entry entry = {0}; export_next_url(job, &txn, &entry);) {
        bool is_wanted = is_listed(job, &txn, &entry);
        if (is_wanted)
            insert_url(database, &txn, &entry);
        store_end(&txn);
        if (is_wanted && export_has_page(&entry) && links_may_have(&entry.row))
            parallel_add(parallel, &entry, READER_MARKUP);
    }
    parallel_end(parallel);
}

static void insert_page(void *context, struct str row)
{
    static const char *const searched[] = {"url", "title", "text"};
    struct database *database = context;
    sql_table_insert(&database->pages, row);
    for (int i = 0; i < (int)COUNT_OF(searched); i++) {
        struct str value = row_get(row, searched[i]);
        sql_table_check(database->db, sqlite3_bind_text64(database->index_page, i + 1, value.ptr, value.len,
                                                          SQLITE_STATIC, SQLITE_UTF8));
    }
    sql_table_check(database->db, sqlite3_step(database->index_page));
    sqlite3_reset(database->index_page);
}

void export_sqlite(struct export_job *job)
{
    struct database database = {job, .finder.with_text = true};
    struct output output;
    output_open(&output, job->path);
    char *path = output_temporary_path(&output);
    if (!path)
        log_fatal("cannot write a database to %s, which is a stream; give --out the path of a file",
                  job->path);
    int code = sqlite3_open(path, &database.db);
    sql_table_check(database.db, code);
    sql_table_check(database.db, sqlite3_exec(database.db, opening, NULL, NULL, NULL));
    sql_table_create(&database.urls, database.db, "urls", url_columns);
    sql_table_create(&database.pages, database.db, "pages", describe_members);
    sql_table_create(&database.links, database.db, "links", link_columns);
    sql_table_check(database.db, sqlite3_prepare_v2(database.db, "INSERT INTO search VALUES(?, ?, ?)", -1,
                                                    &database.index_page, NULL));

    insert_urls_and_links(&database);
    corpus_run(job, (struct corpus_writer){insert_page, .context = &database});
    sql_table_free(&database.urls);
    sql_table_free(&database.pages);
    sql_table_free(&database.links);
    sqlite3_finalize(database.index_page);
    sql_table_check(database.db, sqlite3_exec(database.db, closing, NULL, NULL, NULL));
    sql_table_check(database.db, sqlite3_close(database.db));
    output_close(&output);
    free(path);
    scope_free(&database.scope);
    buf_free(&database.text);
    spill_free(&database.row);
}
