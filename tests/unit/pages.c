/* Bodies come back as they went in, whatever their size and however well they pack. */
#include "store/pages.h"

#include <sys/mman.h>

#include "store/table.h"
#include "tests/support/test.h"

static const size_t sizes[] = {1,     2,     7,     8,     257,    258,    259,    4095,       4096,
                               32769, 65534, 65535, 65536, 131070, 131071, 999999, PAGES_PIECE};

/* From one byte again and again to pure noise. */
static void fill(char *bytes, size_t len, int texture)
{
    static const unsigned masks[] = {0, 0, 1, 15, 255};
    for (size_t i = 0; i < len; i++)
        bytes[i] = (char)(texture == 1 ? 0xff : hash_64(STR(""), i) & masks[texture]);
}

TEST_ROWS(a_piece_unpacks_to_what_was_packed, 5)
{
    /* A spooled body ends where its mapping does, so nothing may be read past it. */
    char *room = mmap(NULL, 2 * PAGES_PIECE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(room + PAGES_PIECE, PAGES_PIECE, PROT_NONE), 0);
    struct error error;
    struct store *store = store_open(scratch_path(""), STORE_CREATE, &error);
    struct packer *packer = packer_new();
    struct txn txn;
    store_write(store, &txn);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *piece = room + PAGES_PIECE - sizes[i];
        struct buf packed = {0}, read = {0};
        fill(piece, sizes[i], _i);
        packer_pack(packer, (struct str){piece, sizes[i]}, &packed);
        pages_put_piece(&txn, i, 0, buf_str(&packed));
        struct page page = {i, .row = {.size = sizes[i],
                                       .digest = hash_128((struct str){piece, sizes[i]}, 0),
                                       .packing = PAGE_DEFLATE}};
        ck_assert(pages_read_body(&txn, packer, &page, sink_to_buf(&read)));
        ck_assert_msg(str_equal(buf_str(&read), (struct str){piece, sizes[i]}), "%zu bytes differ", sizes[i]);
        ck_assert_uint_le(packed.len, _i < 4 && sizes[i] > 4000 ? sizes[i] * 3 / 4 : sizes[i] + 200);
        buf_free(&packed);
        buf_free(&read);
    }
    store_end(&txn);
    packer_free(packer);
    store_close(store);
}

/* Around the sizes at which a piece gets a tail, and each over the last, as after a writer's death. */
TEST(a_piece_replaces_the_last_one_with_its_tail)
{
    static char bytes[3 * 4096];
    struct error error;
    struct store *store = store_open(scratch_path(""), STORE_CREATE, &error);
    struct txn txn;
    store_write(store, &txn);
    fill(bytes, sizeof bytes, 4);
    for (size_t size = 4000; size < sizeof bytes; size++) {
        struct buf read = {0};
        pages_put_piece(&txn, 1, 0, (struct str){bytes, size});
        struct page page = {1, .row = {.size = size, .digest = hash_128((struct str){bytes, size}, 0)}};
        ck_assert(pages_read_body(&txn, NULL, &page, sink_to_buf(&read)));
        ck_assert_msg(str_equal(buf_str(&read), (struct str){bytes, size}), "%zu bytes differ", size);
        buf_free(&read);
    }
    pages_put_piece(&txn, 1, 0, (struct str){bytes, 5000});
    ck_assert_uint_eq(table_count(&txn, TABLE_BODIES), 2);
    pages_remove_pieces(&txn, 1);
    ck_assert_uint_eq(table_count(&txn, TABLE_BODIES), 0);
    store_end(&txn);
    store_close(store);
}
