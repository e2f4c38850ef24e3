/* str - a view of bytes that something else owns. It may hold NULs and need not end in one.
 * "Space" and "case" are ASCII's. An empty str may have a NULL pointer. */
#pragma once

#include <string.h>

#include "base/mem.h"

struct str {
    const char *ptr;
    size_t len;
};

/* STR("literal"); in a static table, STR_INIT("literal"). Print with printf("%.*s", STR_ARG(s)). */
#define STR_INIT(literal)               \
    {                                   \
        "" literal, sizeof(literal) - 1 \
    }
#define STR(literal) ((struct str)STR_INIT(literal))
#define STR_ARG(s) (int)(s).len, (s).ptr ? (s).ptr : ""
#define STR_NONE ((size_t)-1)

static inline bool ascii_is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\f' || c == '\r';
}

static inline bool ascii_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_alpha(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

/* The value of a hexadecimal digit, or -1. */
static inline int ascii_hex(char c)
{
    if (ascii_is_digit(c))
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

/* NULL gives the empty str. */
static inline struct str str_of(const char *text)
{
    return (struct str){text, text ? strlen(text) : 0};
}

static inline struct str str_between(const char *start, const char *end)
{
    return (struct str){start, (size_t)(end - start)};
}

/* The first `len` bytes, or all if there are fewer. */
static inline struct str str_head(struct str s, size_t len)
{
    return (struct str){s.ptr, MIN(len, s.len)};
}

/* What follows the first `len` bytes, if anything. */
static inline struct str str_skip(struct str s, size_t len)
{
    len = MIN(len, s.len);
    return len ? (struct str){s.ptr + len, s.len - len} : s;
}

static inline bool str_equal(struct str a, struct str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool str_starts(struct str s, struct str prefix)
{
    return str_equal(str_head(s, prefix.len), prefix);
}

static inline bool str_ends(struct str s, struct str suffix)
{
    return s.len >= suffix.len && str_equal(str_skip(s, s.len - suffix.len), suffix);
}

/* The offset of the first `c`, or STR_NONE, which str_head() and str_skip() take as the end. */
static inline size_t str_find_char(struct str s, char c)
{
    const char *found = s.len ? memchr(s.ptr, c, s.len) : NULL;
    return found ? (size_t)(found - s.ptr) : STR_NONE;
}

size_t str_find_last_char(struct str s, char c);
size_t str_find(struct str s, struct str needle);
size_t str_find_nocase(struct str s, struct str needle);
bool str_equal_nocase(struct str a, struct str b);
bool str_starts_nocase(struct str s, struct str prefix);
int str_compare(struct str a, struct str b);
int str_order(const void *a, const void *b); /* the same for qsort() */
struct str str_trim(struct str s);

/* Returns what comes before the first `separator`, or all of `*rest`, and leaves what follows in `*rest`. */
struct str str_cut(struct str *rest, char separator);

/* Decimal digits only. False if there are none, or anything else, or too many. */
bool str_to_u64(struct str s, uint64_t *value);

/* A C string for free(). */
char *str_dup(struct str s);

/* Copies as much as fits, with a NUL after it, and returns `to`. */
char *str_copy_to(char *to, size_t size, struct str s);
