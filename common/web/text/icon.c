#include "web/text/icon.h"

#include "base/utf8.h"
#include "web/html/entity.h"

enum { LONGEST_EMOJI = 96, LONGEST_CLASS = 256 }; /* bytes as they are written */
enum { MOST_NODES = 16 };

/* With the joiner and the variation selector, which combine them. */
static bool is_emoji(uint32_t c)
{
    return (c >= 0x1f000 && c <= 0x1faff) || (c >= 0x2600 && c <= 0x27bf) || c == 0x2b50 || c == 0x200d ||
           c == 0xfe0f;
}

struct str icon_emoji_of(struct arena *arena, const struct tree_node *image)
{
    struct buf scratch = {0};
    struct str alt = tree_attribute(image, STR("alt"));
    alt = alt.len > LONGEST_EMOJI ? STR("") : entity_view(&scratch, alt, ENTITY_IN_ATTRIBUTE);
    bool is_all_emoji = alt.len;
    for (struct str rest = alt; rest.len && is_all_emoji;)
        is_all_emoji = is_emoji(utf8_next(&rest));
    struct str emoji = is_all_emoji ? arena_copy(arena, alt) : STR("");
    buf_free(&scratch);
    return emoji;
}

/* From a word of a class, such as the last of "fa-check". */
static struct str mark_named_by(struct str classes)
{
    static const char *const marks[][2] = {{"check", "✓"}, {"checkmark", "✓"}, {"tick", "✓"},
                                           {"cross", "✗"}, {"times", "✗"},     {"xmark", "✗"}};
    while (classes.len) {
        size_t len = 0;
        while (len < classes.len && ascii_is_alpha(classes.ptr[len]))
            len++;
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            if (str_equal_nocase(str_head(classes, len), str_of(marks[i][0])))
                return str_of(marks[i][1]);
        classes = str_skip(classes, len + 1);
    }
    return STR("");
}

struct str icon_mark_in(const struct tree_node *element)
{
    struct str mark = STR("");
    size_t count = 0;
    for (const struct tree_node *node = element; (node = tree_following(node, element));) {
        if (++count > MOST_NODES || node->tag == HTML_INPUT) /* a check box may be empty */
            return STR("");
        struct str own = node->is_text
                             ? STR("")
                             : mark_named_by(str_head(tree_attribute(node, STR("class")), LONGEST_CLASS));
        mark = own.len ? own : mark;
    }
    return mark;
}
