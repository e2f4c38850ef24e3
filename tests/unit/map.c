#include "base/map.h"

#include "tests/support/test.h"

TEST(keeps_the_rest_when_entries_are_removed)
{
    static int numbers[5000];
    struct map map = {0};
    for (int i = 0; i < 5000; i++) {
        numbers[i] = i;
        map_put(&map, MAP_KEY(numbers[i]), &numbers[i]);
    }
    for (int i = 0; i < 5000; i += 3)
        map_remove(&map, MAP_KEY(i));
    for (int i = 0; i < 5000; i++)
        ck_assert_ptr_eq(map_get(&map, MAP_KEY(i)), i % 3 ? &numbers[i] : NULL);
    ck_assert_uint_eq(map.count, 3333);
    map_free(&map);
}
