#include "frontier/junk/label.h"

/* Takes a separator and what follows it: "/segment", "?name", "&name" or "=value". */
static struct str take_piece(struct str *rest, bool in_query)
{
    const char *ends = !in_query ? "/?" : rest->len && rest->ptr[0] == '=' ? "&" : "&=";
    size_t len = 1;
    while (len < rest->len && !strchr(ends, rest->ptr[len]))
        len++;
    struct str piece = str_head(*rest, len);
    *rest = str_skip(*rest, len);
    return piece;
}

/* Where the two differ in more than a value, the rest becomes **. */
static void merge(struct buf *out, struct str label, struct str text)
{
    bool is_open = str_ends(label, STR("**"));
    label.len -= is_open ? 2 : 0;
    for (bool in_query = false; label.len;) {
        in_query |= label.ptr[0] == '?';
        struct str ours = take_piece(&label, in_query), theirs = take_piece(&text, in_query);
        bool is_aligned = theirs.len && ours.ptr[0] == theirs.ptr[0];
        bool is_name = str_starts(label, STR("=")) || str_starts(text, STR("="));
        bool is_cut = is_open && !label.len;
        if (str_equal(ours, theirs)) {
            buf_add(out, ours);
            continue;
        }
        buf_add(out, str_head(ours, is_aligned));
        if (!is_aligned || is_name || is_cut) {
            is_open = true;
            break;
        }
        buf_add_char(out, '*');
    }
    if (is_open || text.len)
        buf_add(out, str_ends(buf_str(out), STR("*")) ? STR("*") : STR("**"));
}

/* The usual case, so it is tested without copying anything. */
static bool covers(struct str label, struct str text)
{
    for (bool in_query = false; label.len;) {
        if (str_equal(label, STR("**")))
            return true;
        in_query |= label.ptr[0] == '?';
        size_t len = 0;
        if (label.ptr[0] == '*') {
            while (len < text.len && !strchr(in_query ? "&" : "/?", text.ptr[len]))
                len++;
        } else if (!text.len || text.ptr[len++] != label.ptr[0]) {
            return false;
        }
        label = str_skip(label, 1);
        text = str_skip(text, len);
    }
    return !text.len;
}

bool label_widen(struct buf *out, struct str label, struct str path_and_query)
{
    if (covers(label, path_and_query))
        return false;
    merge(out, label.len ? label : path_and_query, path_and_query);
    return true;
}

void label_add_pattern(struct buf *out, struct str origin, struct str label)
{
    bool is_open = str_ends(label, STR("**")), in_query = false;
    label.len -= is_open ? 2 : 0;
    buf_add_char(out, '^');
    for (size_t i = 0; i < origin.len + label.len; i++) {
        char c = *(i < origin.len ? origin.ptr + i : label.ptr + (i - origin.len));
        in_query |= c == '?';
        if (c == '*')
            buf_add(out, in_query ? STR("[^&]*") : STR("[^/?]*"));
        else if (c == '\'') /* so that the pattern can stand between a shell's quotes */
            buf_add(out, STR("\\x27"));
        else
            buf_printf(out, strchr("\\^$.|?+()[]{}", c) ? "\\%c" : "%c", c);
    }
    if (!is_open)
        buf_add_char(out, '$');
}
