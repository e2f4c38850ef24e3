#include "proc/stored_hook.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "archive/reader.h"
#include "proc/modules_page.h"
#include "store/tasks.h"

/* The ring counts a page's crashes, but a lost page has no slot. Without this it could crash every new
 * writer. */
enum { MOST_TRIES = 3 };

static struct reader reader;

void stored_hook_promise(struct daemon *daemon, struct txn *txn, const struct record *record)
{
    if (record->report.kind == REPORT_PAGE)
        tasks_add(txn, TASK_STORED_HOOK, record->report.id, run_state_began(daemon->ring));
}

void stored_hook_tell(const struct record *record)
{
    if (record->report.kind != REPORT_PAGE)
        return;
    reader_open_fresh(&reader, &(struct page){.url = record->url, .head = record->head}, record->body);
    reader.max_size = record->report.max_size;
    modules_page_stored(record->url, record->head, reader_body(&reader));
}

/* The owner of a task is the ring that holds its page, named by the time at which it began. */
static bool is_our_ring(void *daemon, int64_t owner)
{
    return owner == run_state_began(((struct daemon *)daemon)->ring);
}

static bool find_lost(struct daemon *daemon, struct txn *txn, struct task *task)
{
    *task = (struct task){.kind = TASK_STORED_HOOK};
    return tasks_next_free(txn, task, is_our_ring, daemon);
}

/* False if there is none left. */
static bool tell_of_one_lost(struct daemon *daemon)
{
    struct txn txn;
    struct task task;
    store_write(daemon->crawl.store, &txn);
    bool found = find_lost(daemon, &txn, &task);
    if (found)
        tasks_claim(&txn, &task, TASK_UNCLAIMED); /* no slot holds it, so if we die the next writer must */
    bool is_sound = found && reader_open_fetch(&reader, daemon->crawl.conf, &txn, task.page, READER_BODY);
    store_end(&txn);
    if (!found)
        return false;

    struct str url = is_sound ? reader.page.url : STR("");
    workers_url(daemon->ring, url);
    if (!is_sound)
        log_event("modules do not hear of a damaged page: %s", reader.damage.text);
    else if (task.row.tries > MOST_TRIES)
        log_event("modules do not hear of %.*s, since writers keep dying on it", STR_ARG(str_head(url, KIB)));
    else
        modules_page_stored(url, reader.page.head,
                            reader.page.row.status == 304 ? STR("") : reader_body(&reader));
    store_write(daemon->crawl.store, &txn);
    tasks_remove(&txn, task.kind, task.page);
    store_end(&txn);
    return true;
}

void stored_hook_catch_up(struct daemon *daemon)
{
    struct txn txn;
    store_read(daemon->crawl.store, &txn);
    bool is_behind = find_lost(daemon, &txn, &(struct task){0});
    store_end(&txn);
    if (!is_behind)
        return;

    /* One writer at a time, or they would use up each other's tries. */
    char *path = crawl_path(&daemon->crawl, "hook.lock");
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
