/* The bands of the queue, the cursor that reads them, and the queue of tasks. */
#include "store/queue_cursor.h"
#include "store/tasks.h"
#include "tests/support/test.h"

static struct txn txn;
static struct queue_cursor cursor;

static void begin(void)
{
    struct error error;
    store_write(store_open(scratch_path(""), STORE_CREATE, &error), &txn);
}

static uint64_t add(const char *host, const char *path, enum band band)
{
    struct url_entry entry = {.row.band = (uint8_t)band};
    url_split(str_of(scratch_printf("http://%s%s", host, path)), &entry.url);
    urls_want_fetch(&txn, &entry.row);
    urls_add(&txn, &entry);
    return entry.id;
}

static void move(uint64_t id, enum band band)
{
    struct url_entry entry;
    urls_need(&txn, id, &entry);
    entry.row.band = (uint8_t)band;
    urls_save(&txn, &entry);
}

static void settle_and_queue_again(uint64_t id)
{
    struct url_entry entry;
    urls_need(&txn, id, &entry);
    entry.row.settled++;
    entry.row.seq = 0;
    urls_save(&txn, &entry);
}

/* The paths of the next URLs of the first origin. */
static struct str take(int most)
{
    struct buf paths = {0};
    for (struct url_entry entry; most-- && queue_cursor_take(&txn, 1, &cursor, &entry);)
        buf_add(&paths, url_path(&entry.url));
    return scratch_take(&paths);
}

TEST(bands_go_by_urgency_and_each_in_its_order)
{
    begin();
    add("a", "/junk", BAND_JUNK);
    add("a", "/1", BAND_NORMAL);
    add("b", "/other", BAND_URGENT);
    add("a", "/unproven", BAND_UNPROVEN);
    add("a", "/2", BAND_NORMAL);
    add("a", "/preferred", BAND_PREFERRED);
    add("a", "/embed", BAND_EMBED);
    ASSERT_STR(take(3), "/embed/preferred/1");
    add("a", "/late", BAND_EMBED);
    add("a", "/urgent", BAND_URGENT);
    ASSERT_STR(take(99), "/urgent/late/2/unproven/junk");
    queue_cursor_reset(&cursor);
    ASSERT_STR(take(2), "/urgent/embed");
}

TEST(a_url_that_moves_is_handed_out_once)
{
    begin();
    uint64_t flying = add("a", "/flying", BAND_NORMAL), down = add("a", "/down", BAND_NORMAL);
    for (int i = 0; i < 20; i++)
        add("a", scratch_printf("/%d", i), BAND_NORMAL);
    uint64_t up = add("a", "/up", BAND_JUNK);
    ASSERT_STR(take(1), "/flying");
    move(down, BAND_JUNK);
    take(19);
    move(flying, BAND_EMBED);
    move(flying, BAND_URGENT);
    move(up, BAND_EMBED);
    ASSERT_STR(take(99), "/up/19/down");
    ck_assert_uint_eq(queue_length(&txn), 23);

    settle_and_queue_again(flying);
    move(flying, BAND_NORMAL);
    ASSERT_STR(take(99), "/flying");
}

TEST(the_cursor_forgets_what_has_settled)
{
    begin();
    uint64_t id = add("a", "/", BAND_NORMAL);
    for (int i = 0; i < 100; i++) {
        ASSERT_STR(take(99), "/");
        settle_and_queue_again(id);
    }
    ck_assert_uint_le(cursor.room, 4);
}

static bool is_alive(void *dead, int64_t owner)
{
    return owner != *(int64_t *)dead;
}

static struct task claim(int64_t owner, int64_t dead)
{
    struct task task = {.kind = TASK_RENDER};
    if (!tasks_next_free(&txn, &task, is_alive, &dead))
        return (struct task){0};
    tasks_claim(&txn, &task, owner);
    return task;
}

TEST(a_task_has_one_living_owner_and_counts_its_tries)
{
    begin();
    txn.totals.finished = true;
    ck_assert(tasks_add(&txn, TASK_RENDER, 20, TASK_UNCLAIMED) &&
              tasks_add(&txn, TASK_RENDER, 10, TASK_UNCLAIMED) &&
              tasks_add(&txn, TASK_STORED_HOOK, 5, TASK_UNCLAIMED) && !txn.totals.finished);
    ck_assert(claim(1, 0).page == 10 && claim(2, 0).page == 20 && claim(3, 0).page == 0);
    ck_assert(!tasks_add(&txn, TASK_RENDER, 20, TASK_UNCLAIMED) && txn.totals.tasks[TASK_RENDER] == 2);

    struct task orphan = claim(3, 2);
    ck_assert(orphan.page == 20 && orphan.row.tries == 2);

    ck_assert(tasks_remove(&txn, TASK_RENDER, 20) && !tasks_remove(&txn, TASK_RENDER, 20));
    ck_assert(txn.totals.tasks[TASK_RENDER] == 1 && txn.totals.tasks[TASK_STORED_HOOK] == 1);
}
