/* Tests of base/scan. */
#include "base/scan.h"

#include "tests/support/test.h"

TEST(a_byte_is_found_wherever_it_is_and_only_within_the_text)
{
    for (size_t len = 0; len <= 40; len++)
        for (size_t at = 0; at < len + 2; at++) {
            char bytes[64];
            memset(bytes, 'x', sizeof bytes);
            bytes[at] = at % 2 ? '&' : '\0';
            bool inside = at >= 1 && at <= len;
            ck_assert_int_eq(scan_has_any((struct str){bytes + 1, len}, STR("&\0")), inside);
        }
}
