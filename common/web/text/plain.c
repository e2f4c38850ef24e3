#include "web/text/plain.h"

#include "base/utf8.h"
#include "web/text/table.h"

enum { LONGEST_INDENT = 512 }; /* white space that is not counted against a limit */

/* What is owed before the next word. The widest wins. */
enum gap { GAP_NONE, GAP_SPACE, GAP_LINE, GAP_PARAGRAPH };

struct writer {
    struct buf *out;
    struct buf next;
    enum gap gap;
    size_t tabs;    /* owed too, for the cells that have ended */
    enum gap block; /* what sets a block apart, here */
    bool in_grid;
};

static bool is_space(uint32_t c)
{
    if (c < 0x80)
        return ascii_is_space((char)c);
    return c == 0xa0 || (c >= 0x2000 && c <= 0x200a) || c == 0x2028 || c == 0x2029 || c == 0x202f ||
           c == 0x205f || c == 0x3000;
}

static bool is_invisible(uint32_t c)
{
    return c < ' ' || (c >= 0x7f && c < 0xa0) || c == 0xad || c == 0x200b || (c >= 0x2060 && c <= 0x2064) ||
           c == 0xfeff;
}

/* utf8_next(), without the cost of a call for ASCII. */
static inline uint32_t take_character(struct str *rest)
{
    if (rest->ptr[0] & 0x80)
        return utf8_next(rest);
    rest->len--;
    return (uint32_t)*rest->ptr++;
}

/* A zero-width joiner has work to do in emoji and some scripts. Site builders also fill blank lines with it.
 */
static bool joins_nothing(uint32_t c, const struct buf *before)
{
    return c == 0x200d && !(before->len && before->ptr[before->len - 1] & 0x80);
}

bool plain_take_space(struct str *rest)
{
    size_t len = 0;
    while (len < rest->len) {
        while (len < rest->len && ascii_is_space(rest->ptr[len]))
            len++;
        struct str after = str_skip(*rest, len);
        if (!after.len || !(after.ptr[0] & 0x80) || !is_space(utf8_next(&after)))
            break;
        len = rest->len - after.len;
    }
    *rest = str_skip(*rest, len);
    return len > 0;
}

void plain_take_word(struct buf *out, struct str *rest)
{
    while (rest->len) {
        size_t ascii = 0;
        while (ascii < rest->len && rest->ptr[ascii] > ' ' && rest->ptr[ascii] < 0x7f)
            ascii++;
        buf_add(out, str_head(*rest, ascii));
        struct str after = *rest = str_skip(*rest, ascii);
        uint32_t c = after.len ? take_character(&after) : ' ';
        if (is_space(c))
            return;
        if (!is_invisible(c) && !joins_nothing(c, out))
            utf8_add(out, c);
        *rest = after;
    }
}

void plain_add_line(struct buf *out, struct str text)
{
    size_t start = out->len;
    while (text.len) {
        if (plain_take_space(&text) && out->len > start && out->ptr[out->len - 1] != ' ')
            buf_add_char(out, ' ');
        plain_take_word(out, &text);
    }
    if (out->len > start && out->ptr[out->len - 1] == ' ')
        out->len--;
}

static bool gather_text(struct buf *out, const struct tree_node *parent, size_t *limit)
{
    TREE_EACH(node, parent) {
        if (node->tag == HTML_SCRIPT || node->tag == HTML_STYLE || node->tag == HTML_SVG)
            continue;
        struct str text = node->is_text ? node->source : STR("");
        struct str gap = tree_is_block(node) || node->tag == HTML_BR ? STR(" ") : STR("");
        size_t cost = 1 + (text.len > LONGEST_INDENT ? text.len : str_trim(text).len);
        if (cost > *limit)
            return false;
        *limit -= cost;
        buf_add(out, node->is_text ? text : gap);
        if (!gather_text(out, node, limit))
            return false;
        buf_add(out, gap);
    }
    return true;
}

bool plain_add_element(struct buf *out, const struct tree_node *element, size_t limit)
{
    struct buf text = {0};
    bool is_whole = gather_text(&text, element, &limit);
    plain_add_line(out, buf_str(&text));
    buf_free(&text);
    return is_whole;
}

static void add_verbatim(struct buf *out, struct str text)
{
    while (text.len) {
        uint32_t c = take_character(&text);
        if (c == '\r' && !str_starts(text, STR("\n")))
            c = '\n';
        if (c == '\n' || c == '\t' || !is_invisible(c))
            utf8_add(out, c == 0xa0 ? ' ' : c);
    }
}

static void end_line(struct buf *out)
{
    if (out->len && out->ptr[out->len - 1] != '\n')
        buf_add_char(out, '\n');
}

static bool is_line(const struct tree_node *node)
{
    return node->tag == HTML_SPAN &&
           (tree_has_class(node, STR("line")) || tree_has_class(node, STR("token-line")));
}

/* A number that stands before the block of a line, cannot be selected, or has one of the usual classes. */
static bool is_line_number(const struct tree_node *node)
{
    const struct tree_node *inner = node->first;
    while (inner && inner->first && !inner->next)
        inner = inner->first;
    if (!inner || inner->next || !inner->is_text || inner->source.len > LONGEST_INDENT ||
        !str_to_u64(str_trim(inner->source), &(uint64_t){0}))
        return false;
    return (!node->previous && !tree_is_block(node) && node->next && tree_is_block(node->next)) ||
           tree_has_class(node, STR("ln")) || tree_has_class(node, STR("linenumber")) ||
           str_find(tree_attribute(node, STR("style")), STR("user-select")) != STR_NONE;
}

/* Highlighters make lines with <br>, or with a block or a <span class=line> for each. */
static void add_lines(struct buf *out, const struct tree_node *parent)
{
    TREE_EACH(node, parent) {
        if (is_line_number(node))
            continue;
        if (node->is_text)
            add_verbatim(out, node->source);
        if (node->tag == HTML_BR)
            buf_add_char(out, '\n');
        if (tree_is_block(node))
            end_line(out);
        add_lines(out, node);
        if (tree_is_block(node) || (is_line(node) && node->next && is_line(node->next)))
            end_line(out);
    }
}

void plain_add_listing(struct buf *out, const struct tree_node *listing)
{
    size_t start = out->len, first_line = start;
    add_lines(out, listing);
    while (out->len > start && ascii_is_space(out->ptr[out->len - 1]))
        out->len--;
    for (size_t i = start; i < out->len && ascii_is_space(out->ptr[i]); i++)
        if (out->ptr[i] == '\n')
            first_line = i + 1;
    if (first_line > start)
        memmove(out->ptr + start, out->ptr + first_line, out->len - first_line);
    out->len -= first_line - start;
}

static void owe(struct writer *writer, enum gap gap)
{
    writer->gap = MAX(writer->gap, gap);
}

/* Writes `next`, if it has anything, after what is owed. */
static void flush(struct writer *writer)
{
    static const struct str gaps[] = {STR_INIT(""), STR_INIT(" "), STR_INIT("\n"), STR_INIT("\n\n")};
    if (!writer->next.len)
        return;
    if (writer->out->len && (writer->gap != GAP_SPACE || !writer->tabs))
        buf_add(writer->out, gaps[writer->gap]);
    for (; writer->tabs; writer->tabs--)
        buf_add_char(writer->out, '\t');
    buf_add(writer->out, buf_str(&writer->next));
    writer->next.len = 0;
    writer->gap = GAP_NONE;
}

static void write_words(struct writer *writer, struct str text)
{
    while (text.len) {
        if (plain_take_space(&text))
            owe(writer, GAP_SPACE);
        plain_take_word(&writer->next, &text);
        flush(writer);
    }
}

static void write_listing(struct writer *writer, const struct tree_node *listing)
{
    owe(writer, writer->block);
    plain_add_listing(&writer->next, listing);
    flush(writer);
    owe(writer, writer->block);
}

static enum gap gap_around(const struct writer *writer, const struct tree_node *node)
{
    if (!tree_is_block(node) || tree_is_cell(node))
        return GAP_NONE;
    bool is_row = node->tag == HTML_LI || node->tag == HTML_DT || node->tag == HTML_DD ||
                  node->tag == HTML_TR || node->parent->tag == HTML_TABLE;
    bool is_sublist = (node->parent->tag == HTML_LI || node->parent->tag == HTML_DD) &&
                      (node->tag == HTML_UL || node->tag == HTML_OL || node->tag == HTML_DL);
    return is_row || is_sublist ? MIN(GAP_LINE, writer->block) : writer->block;
}

static void write_node(struct writer *writer, const struct tree_node *node);

static void write_children(struct writer *writer, const struct tree_node *parent)
{
    TREE_EACH(node, parent)
        write_node(writer, node);
}

static void write_cell(struct writer *writer, const struct tree_node *cell)
{
    if (!writer->in_grid) {
        owe(writer, writer->block);
        write_children(writer, cell);
        owe(writer, writer->block);
        return;
    }
    enum gap outside = writer->block;
    writer->block = GAP_SPACE;
    write_children(writer, cell);
    writer->block = outside;
    writer->tabs++;
}

static void write_node(struct writer *writer, const struct tree_node *node)
{
    if (node->is_text) {
        write_words(writer, node->source);
    } else if (node->tag == HTML_BR) {
        owe(writer, MIN(writer->gap < GAP_LINE ? GAP_LINE : GAP_PARAGRAPH, writer->block));
    } else if (tree_is_preformatted(node)) {
        write_listing(writer, node);
    } else if (tree_is_cell(node)) {
        write_cell(writer, node);
    } else {
        bool in_grid = writer->in_grid;
        if (node->tag == HTML_TABLE)
            writer->in_grid = table_kind_of(node) == TABLE_GRID;
        owe(writer, gap_around(writer, node));
        write_children(writer, node);
        owe(writer, gap_around(writer, node));
        if (node->tag == HTML_TR)
            writer->tabs = 0;
        writer->in_grid = in_grid;
    }
}

void plain_write(struct buf *out, const struct tree_node *root)
{
    struct writer writer = {.out = out, .block = GAP_PARAGRAPH};
    write_node(&writer, root);
    buf_free(&writer.next);
    end_line(out);
}
