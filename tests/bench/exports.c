/* The cost of each export, report and upkeep command at 100,000 and at a million pages. It should be the same
 * for each page.
 *
 *     exports [warc] [wacz] [jsonl] [unique] [changed] [sqlite] ...
 *
 * The store is filled through the library, with pages of one line. A tenth of them change in a second pass.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "base/map.h"
#include "proc/crawl.h"
#include "store/pages.h"
#include "tests/bench/support/meter.h"

enum { PAGES_IN_ONE_COMMIT = 20000, PAGES_OF_A_FOLDER = 1000, CHANGED_ONE_IN = 10 };

#define HEAD STR("HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n")

static const uint64_t sizes[] = {100000, 1000000};

static const struct trial {
    const char *name;
    const char *arguments[4]; /* --out is added to an export and a backup */
} trials[] = {
    {"warc", {"export", "--format=warc"}},
    {"wacz", {"export", "--format=wacz"}},
    {"jsonl", {"export", "--format=jsonl"}},
    {"unique", {"export", "--format=jsonl", "--unique"}},
    {"changed", {"export", "--format=jsonl", "--changed"}},
    {"pass", {"export", "--format=jsonl", "--pass=1"}},
    {"follow", {"export", "--format=jsonl", "--follow"}},
    {"sqlite", {"export", "--format=sqlite"}},
    {"markdown", {"export", "--format=markdown"}},
    {"mirror", {"export", "--format=mirror"}},
    {"crawl-log", {"export", "--format=crawl-log"}},
    {"sitemap", {"export", "--format=sitemap"}},
    {"ls", {"ls", "--json"}},
    {"links", {"links"}},
    {"broken", {"links", "--broken"}},
    {"changes", {"changes", "--content"}},
    {"backup", {"backup"}},
    {"prune", {"prune", "--keep=1"}}, /* these two change the store, so they come last */
    {"forget", {"forget", "--match=/7[0-9]*/"}},
};

static void add_path(struct buf *out, uint64_t number)
{
    buf_printf(out, "/%ju/%ju", (uintmax_t)(number / PAGES_OF_A_FOLDER), (uintmax_t)number);
}

/* It links to the front page and to two others anywhere, one with a fragment. */
static void add_body(struct buf *out, uint64_t number, uint64_t count, uint32_t pass)
{
    uint64_t random = hash_64(MAP_KEY(number), 0);
    buf_printf(out,
               "<title>Page %ju</title><p id=a>Edition %u of the note on %ju. <a href=/0/0>Home</a> <a href=",
               (uintmax_t)number, pass, (uintmax_t)random);
    add_path(out, (uint32_t)random % count);
    buf_add(out, STR(">One</a> <a href="));
    add_path(out, (random >> 32) % count);
    buf_add(out, STR("#a>Another</a>"));
}

static void put_page(struct txn *txn, struct url_entry *entry, struct str body)
{
    struct page page = {++txn->totals.responses, .url = entry->url.text, .head = HEAD};
    page.row = (struct page_row){.url = entry->id,
                                 .previous = entry->row.latest,
                                 .body_of = page.id,
                                 .time = clock_wall(),
                                 .size = body.len,
                                 .digest = hash_128(body, 0),
                                 .pass = txn->totals.pass,
                                 .status = 200};
    pages_put_piece(txn, page.id, 0, body);
    pages_put(txn, &page);
    txn->totals.all_bytes += body.len;
    entry->row.page = entry->row.latest = entry->row.settled = page.id;
    entry->row.bytes = body.len;
    urls_save(txn, entry);
}

static void store_pass(struct store *store, uint64_t count, uint32_t pass)
{
    struct buf url = {0}, body = {0};
    struct txn txn;
    store_write(store, &txn);
    txn.totals.pass = pass;
    for (uint64_t number = 0; number < count; number += pass == 1 ? 1 : CHANGED_ONE_IN) {
        struct url_entry entry = {.row = {.route = {.via = 1, .depth = 1, .step = ROUTE_LINK},
                                          .status = 200,
                                          .state = URL_FETCHED,
                                          .follow = FOLLOW_ALL}};
        struct url parts;
        url.len = body.len = 0;
        buf_add(&url, STR("http://bench.test"));
        add_path(&url, number);
        url_split(buf_str(&url), &parts);
        bool is_known = pass > 1 && urls_find(&txn, &parts, &entry);
        entry.url = parts;
        if (!is_known)
            urls_add(&txn, &entry);
        add_body(&body, number, count, pass);
        put_page(&txn, &entry, buf_str(&body));
        if (number % PAGES_IN_ONE_COMMIT == 0)
            store_renew(&txn);
    }
    store_end(&txn);
    buf_free(&url);
    buf_free(&body);
}

/* In a child, or the memory that it takes would be counted as that of each program that is started later. */
static void fill(uint64_t count)
{
    struct crawl crawl;
    meter_empty_directory();
    meter_end(RINGCRAWL("init", "http://bench.test/"), 0);
    fflush(stdout);
    struct meter filler = {.began = clock_now(), .pid = fork()};
    if (filler.pid) {
        meter_end(filler, 0);
        return;
    }
    crawl_open(&crawl, meter_directory(), STORE_WRITE);
    store_pass(crawl.store, count, 1);
    store_pass(crawl.store, count, 2);
    crawl_close(&crawl);
    _exit(EXIT_DONE);
}

static struct meter measure(const struct trial *trial)
{
    struct buf out = {0};
    buf_printf(&out, "--out=%s/out/result", meter_directory());
    const char *argv[COUNT_OF(trial->arguments) + 5] = {"ringcrawl", "--dir", meter_directory()};
    size_t count = 3;
    for (const char *const *argument = trial->arguments; *argument; argument++)
        argv[count++] = *argument;
    bool writes = strcmp(trial->arguments[0], "export") == 0 || strcmp(trial->arguments[0], "backup") == 0;
    argv[count] = writes ? out.ptr : NULL;

    char *folder = str_dup(str_between(out.ptr + strlen("--out="), strrchr(out.ptr, '/')));
    meter_end(METER_START("mkdir", folder), 0);
    struct meter meter = meter_end(meter_start(argv), 0);
    meter_end(METER_START("rm", "-r", folder), 0);
    if (meter.code)
        log_fatal("%s ended with %d", trial->name, meter.code);
    free(folder);
    buf_free(&out);
    return meter;
}

int main(int argc, char **argv)
{
    double first_costs[COUNT_OF(trials)] = {0};
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        fill(sizes[size]);
        for (size_t i = 0; i < COUNT_OF(trials); i++) {
            if (!meter_is_chosen(argc, argv, trials[i].name))
                continue;
            struct meter meter = measure(&trials[i]);
            double cost = (double)meter.cpu / (double)sizes[size];
            if (size == 0)
                first_costs[i] = cost;
            printf("%-10s %8ju pages: %5.1f us of CPU each (x%.2f), %3.0f MB\n", trials[i].name,
                   (uintmax_t)sizes[size], cost, cost / first_costs[i], meter.megabytes);
        }
    }
    return 0;
}
