#include "web/text/outline.h"

size_t outline_enter(struct outline *outline, struct str marker)
{
    size_t outer = outline->indent;
    if (outer + marker.len <= OUTLINE_MAX_INDENT) {
        memcpy(outline->prefix + outer, marker.ptr, marker.len);
        outline->indent += marker.len;
    }
    return outer;
}

void outline_leave(struct outline *outline, size_t outer)
{
    outline->indent = outer;
    outline->begun = MIN(outline->begun, outer);
}

static void add_blank_line(struct outline *outline)
{
    size_t len = outline->begun;
    while (len && outline->prefix[len - 1] == ' ')
        len--;
    buf_add(outline->out, (struct str){outline->prefix, len});
    buf_add_char(outline->out, '\n');
}

static void add_line(struct outline *outline, struct str line)
{
    buf_add(outline->out, (struct str){outline->prefix, outline->indent});
    buf_add(outline->out, line);
    buf_add_char(outline->out, '\n');
    for (; outline->begun < outline->indent; outline->begun++)
        if (outline->prefix[outline->begun] != '>')
            outline->prefix[outline->begun] = ' ';
}

void outline_add(struct outline *outline, struct str lines, size_t limit)
{
    if (!lines.len)
        return;
    if (outline->out->len && !outline->tight) {
        add_blank_line(outline);
        outline->blank_lines++;
    }
    outline->tight = false;
    while (lines.len && outline->out->len < limit) {
        struct str line = str_cut(&lines, '\n');
        if (line.len)
            add_line(outline, line);
        else
            add_blank_line(outline);
    }
}
