#include "web/http/media_list.h"

bool media_list_check(struct str list, struct str *bad)
{
    do {
        *bad = str_trim(str_cut(&list, ','));
        struct str minor = *bad, major = str_cut(&minor, '/');
        if (!major.len || !minor.len || str_find_char(minor, ';') != STR_NONE)
            return false;
    } while (list.len);
    return true;
}

static bool part_fits(struct str wanted, struct str part)
{
    return part.len && (str_equal(wanted, STR("*")) || str_equal_nocase(wanted, part));
}

bool media_list_has(struct str list, struct str media)
{
    struct str major = str_cut(&media, '/');
    while (list.len) {
        struct str item = str_trim(str_cut(&list, ','));
        if (part_fits(str_cut(&item, '/'), major) && part_fits(item, media))
            return true;
    }
    return false;
}
