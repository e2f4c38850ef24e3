#include "web/lazy.h"

enum { SHORTEST_EXTENSION = 2, LONGEST_EXTENSION = 5 };

static bool has(struct str text, char c)
{
    return str_find_char(text, c) != STR_NONE;
}

static bool has_letter(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (ascii_is_alpha(text.ptr[i]))
            return true;
    return false;
}

bool lazy_is_code(struct str value)
{
    if (str_starts(value, STR("[")) || has(value, '<'))
        return true;
    /* A query may hold JSON. */
    size_t brace = str_find_char(value, '{');
    return brace != STR_NONE &&
           !(has(str_head(value, brace), '?') && str_starts(str_skip(value, brace), STR("{\"")));
}

static bool has_extension(struct str path)
{
    size_t len = 0;
    while (len < path.len &&
           (ascii_is_alpha(path.ptr[path.len - 1 - len]) || ascii_is_digit(path.ptr[path.len - 1 - len])))
        len++;
    struct str stem = str_head(path, path.len - len), extension = str_skip(path, stem.len);
    /* One that begins with a digit is rather a measure, as in "1.5em". */
    return len >= SHORTEST_EXTENSION && len <= LONGEST_EXTENSION && stem.len > 1 &&
           str_ends(stem, STR(".")) && ascii_is_alpha(extension.ptr[0]);
}

bool lazy_looks_like_url(struct str value)
{
    struct str query = str_cut(&value, '#'), path = str_cut(&query, '?');
    if (str_starts(path, STR("/")) || str_find(path, STR("://")) != STR_NONE || has_extension(path))
        return true;
    return !has(path, ' ') && ((has(path, '/') && has_letter(path)) || has(query, '='));
}
