#include "proc/stored_hook.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "archive/reader.h"
#include "proc/modules_page.h"
#include "store/tasks.h"

/* With no slot to blame, this is all that keeps a page from crashing every writer that starts. */
enum { MOST_TRIES = 3 };

static struct reader reader;

void stored_hook_promise(struct daemon *daemon, struct txn *txn, const struct record *record)
{
    if (record->report.kind == REPORT_PAGE)
        tasks_put(txn, record->report.id, (struct task){.ring = run_state_began(daemon->ring)});
}

void stored_hook_tell(const struct record *record)
{
    if (record->report.kind != REPORT_PAGE)
        return;
    reader_open_fresh(&reader, &(struct page){.url = record->url, .head = record->head}, record->body);
    reader.max_size = record->report.max_size;
    modules_page_stored(record->url, record->head, reader_body(&reader));
}

static bool next_lost(struct daemon *daemon, struct txn *txn, uint64_t *page, struct task *row)
{
    while (tasks_next(txn, page, row))
        if (row->ring != run_state_began(daemon->ring))
            return true;
    return false;
}

/* False if there is none left. */
static bool tell_of_one_lost(struct daemon *daemon)
{
    struct txn txn;
    struct task row;
    uint64_t page = 0;
    store_write(daemon->crawl.store, &txn);
    bool found = next_lost(daemon, &txn, &page, &row);
    if (found) {
        tasks_put(&txn, page, (struct task){row.ring, ++row.tries});
        if (!reader_open_fetch(&reader, daemon->crawl.conf, &txn, page, READER_BODY))
            reader_fail(&reader, &txn);
    }
    store_end(&txn);
    if (!found)
        return false;

    struct str url = reader.page.url;
    workers_url(daemon->ring, url);
    if (row.tries > MOST_TRIES)
        log_event("modules do not hear of %.*s, since writers keep dying on it", STR_ARG(str_head(url, KIB)));
    else
        modules_page_stored(url, reader.page.head,
                            reader.page.row.status == 304 ? STR("") : reader_body(&reader));
    store_write(daemon->crawl.store, &txn);
    tasks_remove(&txn, page);
    store_end(&txn);
    return true;
}

void stored_hook_catch_up(struct daemon *daemon)
{
    struct txn txn;
    store_read(daemon->crawl.store, &txn);
    bool is_behind = next_lost(daemon, &txn, &(uint64_t){0}, &(struct task){0});
    store_end(&txn);
    if (!is_behind)
        return;

    /* One writer at a time, or they would use up each other's tries. */
    char *path = crawl_path(&daemon->crawl, "herald.lock");
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || flock(lock, LOCK_EX) < 0)
        log_fatal("cannot lock %s: %m; mend that and run the same command to resume", path);
    workers_step(daemon->ring, STEP_MODULE);
    while (daemon_goes_on(daemon) && tell_of_one_lost(daemon))
        continue;
    close(lock);
    free(path);
    ring_wake(daemon->ring, RING_SPIDER);
}
