#include "web/links/lazy.h"

enum { SHORTEST_EXTENSION = 2, LONGEST_EXTENSION = 7, GUID_LEN = 36 };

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

static bool is_guid(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (ascii_hex(text.ptr[i]) < 0 && text.ptr[i] != '-')
            return false;
    return text.len == GUID_LEN;
}

bool lazy_is_json(struct str value)
{
    return (str_starts(value, STR("[")) && str_ends(value, STR("]"))) ||
           (str_starts(value, STR("{")) && str_ends(value, STR("}")));
}

bool lazy_is_code(struct str value)
{
    if (lazy_is_json(value) || has(value, '<') || str_find(value, STR("[[")) != STR_NONE)
        return true;
    /* A URL may hold a GUID in braces, and its query JSON. */
    struct str rest = value, before = str_cut(&rest, '{');
    return before.len < value.len && !(has(before, '?') && str_starts(rest, STR("\""))) &&
           !is_guid(str_cut(&rest, '}'));
}

static bool has_extension(struct str path)
{
    size_t len = 0;
    while (len < path.len &&
           (ascii_is_alpha(path.ptr[path.len - 1 - len]) || ascii_is_digit(path.ptr[path.len - 1 - len])))
        len++;
    struct str stem = str_head(path, path.len - len), extension = str_skip(path, stem.len);
    /* A dot between digits is a decimal point, as in "1.5em", and does not begin a file extension. */
    return len >= SHORTEST_EXTENSION && len <= LONGEST_EXTENSION && stem.len > 1 &&
           str_ends(stem, STR(".")) &&
           !(ascii_is_digit(stem.ptr[stem.len - 2]) && ascii_is_digit(extension.ptr[0]));
}

bool lazy_names_image(struct str value)
{
    static const struct str endings[] = {STR_INIT(".jpg"), STR_INIT(".jpeg"), STR_INIT(".png"),
                                         STR_INIT(".gif"), STR_INIT(".webp"), STR_INIT(".avif"),
                                         STR_INIT(".svg")};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t at = str_find_nocase(value, endings[i]);
        struct str after = str_skip(str_skip(value, at), endings[i].len);
        if (at != STR_NONE && (!after.len || !ascii_is_alpha(after.ptr[0]))) /* as in "a.jpg!thumb" */
            return true;
    }
    return false;
}

bool lazy_looks_like_url(struct str value)
{
    struct str query = str_cut(&value, '#'), path = str_cut(&query, '?');
    if (str_starts(path, STR("/")) || str_find(path, STR("://")) != STR_NONE || has_extension(path) ||
        lazy_names_image(path))
        return true;
    return !has(path, ' ') && ((has(path, '/') && has_letter(path)) || has(query, '='));
}
