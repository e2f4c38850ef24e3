#include "base/str.h"

size_t str_find_last_char(struct str s, char c)
{
    const char *found = s.len ? memrchr(s.ptr, c, s.len) : NULL;
    return found ? (size_t)(found - s.ptr) : STR_NONE;
}

size_t str_find(struct str s, struct str needle)
{
    if (needle.len == 0)
        return 0;
    const char *found = s.len ? memmem(s.ptr, s.len, needle.ptr, needle.len) : NULL;
    return found ? (size_t)(found - s.ptr) : STR_NONE;
}

size_t str_find_nocase(struct str s, struct str needle)
{
    if (!needle.len)
        return 0;
    const char first = ascii_lower(needle.ptr[0]);
    for (size_t at = 0; at + needle.len <= s.len; at++)
        if (ascii_lower(s.ptr[at]) == first && str_starts_nocase(str_skip(s, at), needle))
            return at;
    return STR_NONE;
}

bool str_equal_nocase(struct str a, struct str b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++)
        if (ascii_lower(a.ptr[i]) != ascii_lower(b.ptr[i]))
            return false;
    return true;
}

bool str_starts_nocase(struct str s, struct str prefix)
{
    return str_equal_nocase(str_head(s, prefix.len), prefix);
}

int str_compare(struct str a, struct str b)
{
    int order = a.len && b.len ? memcmp(a.ptr, b.ptr, MIN(a.len, b.len)) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

int str_order(const void *a, const void *b)
{
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

struct str str_trim(struct str s)
{
    while (s.len && ascii_is_space(s.ptr[0]))
        s = str_skip(s, 1);
    while (s.len && ascii_is_space(s.ptr[s.len - 1]))
        s.len--;
    return s;
}

struct str str_cut(struct str *rest, char separator)
{
    struct str before = str_head(*rest, str_find_char(*rest, separator));
    *rest = str_skip(*rest, before.len + 1);
    return before;
}

bool str_to_u64(struct str s, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < s.len; i++)
        if (!ascii_is_digit(s.ptr[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, s.ptr[i] - '0', &sum))
            return false;
    *value = sum;
    return s.len > 0;
}

char *str_dup(struct str s)
{
    return str_copy_to(mem_alloc(s.len + 1), s.len + 1, s);
}

char *str_copy_to(char *to, size_t size, struct str s)
{
    s = str_head(s, size - 1);
    if (s.len)
        memcpy(to, s.ptr, s.len);
    to[s.len] = '\0';
    return to;
}
