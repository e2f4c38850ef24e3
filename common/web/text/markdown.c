#include "web/text/markdown.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/set.h"
#include "web/html/entity.h"
#include "web/text/escape.h"
#include "web/text/listing.h"
#include "web/text/measure.h"
#include "web/text/outline.h"
#include "web/text/phrase.h"
#include "web/text/table.h"

enum { LARGEST_ORDINAL = 999999999 }; /* CommonMark's */

/* The list that is being written. */
struct items {
    bool is_ordered;
    uint64_t ordinal;
    size_t count;
    size_t blank_lines; /* the outline's, when its latest item had begun */
};

struct writer {
    struct outline outline;
    struct phrase phrase;
    enum phrase_place place; /* outside a paragraph, blocks are only lines of the phrase */
    struct target *target;
    struct buf block, scratch;
    struct set images; /* the hashes of the URLs of those since the last text */
    size_t limit;
    bool is_full;
};

typedef void element_writer(struct writer *writer, const struct tree_node *element);
static element_writer write_node;

static bool is_full(struct writer *writer)
{
    writer->is_full |=
        writer->outline.out->len + writer->block.len + writer->phrase.bytes.len >= writer->limit;
    return writer->is_full;
}

static void write_children(struct writer *writer, const struct tree_node *parent)
{
    TREE_EACH(node, parent)
        write_node(writer, node);
}

static void flush_block(struct writer *writer)
{
    outline_add(&writer->outline, buf_str(&writer->block), writer->limit);
    writer->block.len = 0;
}

static void end_paragraph(struct writer *writer)
{
    if (writer->place != PHRASE_IN_PARAGRAPH) {
        phrase_add_break(&writer->phrase);
        return;
    }
    phrase_write(&writer->phrase, &writer->block, PHRASE_IN_PARAGRAPH);
    flush_block(writer);
}

static void write_block(struct writer *writer, const struct tree_node *element)
{
    end_paragraph(writer);
    write_children(writer, element);
    end_paragraph(writer);
}

static void write_in_style(struct writer *writer, const struct tree_node *element, enum phrase_style style,
                           struct str url)
{
    bool began = phrase_begin(&writer->phrase, style, url);
    write_children(writer, element);
    if (began)
        phrase_end(&writer->phrase, style);
}

static void write_emphasis(struct writer *writer, const struct tree_node *element)
{
    write_in_style(writer, element, PHRASE_EMPHASIS, STR(""));
}

static void write_strong(struct writer *writer, const struct tree_node *element)
{
    if (writer->place == PHRASE_IN_HEADING)
        write_children(writer, element);
    else
        write_in_style(writer, element, PHRASE_STRONG, STR(""));
}

static void write_struck(struct writer *writer, const struct tree_node *element)
{
    write_in_style(writer, element, PHRASE_STRUCK, STR(""));
}

static void write_code(struct writer *writer, const struct tree_node *element)
{
    write_in_style(writer, element, PHRASE_CODE, STR(""));
}

static void write_link(struct writer *writer, const struct tree_node *link)
{
    struct str url = measure_is_empty(link) ? STR("") : target_of_link(writer->target, link);
    if (!url.len || (writer->place == PHRASE_IN_HEADING && target_is_here(writer->target, url)))
        write_children(writer, link);
    else
        write_in_style(writer, link, PHRASE_LINK, url);
}

/* A gallery has each picture again as a thumbnail, for small screens, or to loop a carousel. */
static bool is_repeated(struct writer *writer, struct str url)
{
    return writer->place != PHRASE_IN_CELL && !set_add(&writer->images, hash_64(url, 0));
}

static void write_image(struct writer *writer, const struct tree_node *image)
{
    bool is_image = image->tag == HTML_IMG || str_starts(tree_attribute(image, STR("type")), STR("image/"));
    struct str url = is_image ? target_of_image(writer->target, image) : STR("");
    struct str description = tree_attribute(image, STR("alt"));
    if (url.len && !is_repeated(writer, url))
        phrase_add_image(&writer->phrase, entity_view(&writer->scratch, description, ENTITY_IN_ATTRIBUTE),
                         url);
    write_children(writer, image);
}

static void write_formula(struct writer *writer, const struct tree_node *formula)
{
    if (formula->first)
        phrase_add_formula(&writer->phrase, formula->first->source);
}

static void write_break(struct writer *writer, const struct tree_node *element)
{
    if (writer->phrase.line_break)
        end_paragraph(writer);
    else
        phrase_add_break(&writer->phrase);
    write_children(writer, element); /* in XML it can have some */
}

static bool ends_in_rule(const struct buf *out)
{
    return str_ends(buf_str(out), STR("\n\n---\n"));
}

static void write_rule(struct writer *writer, const struct tree_node *rule)
{
    end_paragraph(writer);
    /* At the top it would begin front matter, and after an item's marker it would swallow that. */
    if (writer->outline.out->len && writer->outline.begun == writer->outline.indent &&
        !ends_in_rule(writer->outline.out)) {
        writer->outline.tight = false;
        outline_add(&writer->outline, STR("---"), writer->limit);
    }
    write_block(writer, rule);
}

static void write_line(struct writer *writer, const struct tree_node *element, enum phrase_place place,
                       struct buf *out)
{
    writer->place = place;
    write_children(writer, element);
    phrase_write(&writer->phrase, out, place);
    writer->place = PHRASE_IN_PARAGRAPH;
}

static void write_heading(struct writer *writer, const struct tree_node *heading)
{
    /* One that was never closed holds the rest of the page. */
    if (heading->holds & (HOLDS_LISTING | HOLDS_LIST | HOLDS_TABLE)) {
        write_block(writer, heading);
        return;
    }
    end_paragraph(writer);
    size_t level = tree_heading_level(heading);
    buf_add_repeated(&writer->block, '#', level);
    buf_add_char(&writer->block, ' ');
    write_line(writer, heading, PHRASE_IN_HEADING, &writer->block);
    if (writer->block.len == level + 1)
        writer->block.len = 0;
    flush_block(writer);
}

static void write_listing(struct writer *writer, const struct tree_node *listing)
{
    end_paragraph(writer);
    listing_write(&writer->block, listing);
    flush_block(writer);
}

static void write_quote(struct writer *writer, const struct tree_node *quote)
{
    /* Around nothing but code or a table, it is there to indent. */
    bool only_indents = false;
    TREE_EACH(node, quote)
        only_indents |= node->text == quote->text && (tree_is_preformatted(node) || node->tag == HTML_TABLE);
    end_paragraph(writer);
    size_t outer = outline_enter(&writer->outline, only_indents ? STR("") : STR("> "));
    write_block(writer, quote);
    outline_leave(&writer->outline, outer);
}

/* Items are set apart by a blank line only after one that has a blank line in it. */
static size_t enter_item(struct writer *writer, struct items *list, const struct tree_node *item)
{
    struct outline *outline = &writer->outline;
    char marker[16] = "- ";
    uint64_t value;
    if (str_to_u64(tree_attribute(item, STR("value")), &value))
        list->ordinal = value;
    if (list->is_ordered)
        snprintf(marker, sizeof marker, "%u. ", (unsigned)MIN(list->ordinal, LARGEST_ORDINAL));
    bool may_interrupt = !list->is_ordered || list->ordinal == 1; /* a paragraph, by CommonMark's rules */
    list->ordinal += !measure_is_empty(item);
    if (list->count)
        outline->tight = outline->blank_lines == list->blank_lines;
    else if (!may_interrupt && outline->begun == outline->indent)
        outline->tight = false;
    list->blank_lines = outline->blank_lines + (outline->out->len && !outline->tight);
    return outline_enter(outline, str_of(marker));
}

static void leave_item(struct writer *writer, struct items *list, size_t outer)
{
    end_paragraph(writer);
    list->count += writer->outline.begun > outer;
    outline_leave(&writer->outline, outer);
}

static bool is_list(const struct tree_node *node)
{
    return node->tag == HTML_UL || node->tag == HTML_OL || node->tag == HTML_MENU || node->tag == HTML_DIR ||
           node->tag == HTML_DL;
}

/* Whether a child of a list begins an item. If not, it belongs to the item before it, if there is one. */
static bool begins_item(const struct tree_node *node)
{
    return node->tag == HTML_LI || node->tag == HTML_DT;
}

static void write_term(struct writer *writer, const struct tree_node *term)
{
    struct str classes = tree_attribute(term, STR("class"));
    end_paragraph(writer);
    /* Sphinx marks a function's signature thus, and leaves the fixed width to its style sheet. */
    if (str_equal(tree_next_name(&classes), STR("sig")))
        write_code(writer, term);
    else
        write_children(writer, term);
    end_paragraph(writer);
}

static void write_items(struct writer *writer, const struct tree_node *parent, struct items *list)
{
    size_t outer = STR_NONE;
    TREE_EACH(node, parent) {
        bool is_group = node->tag == HTML_DIV && parent->tag == HTML_DL;
        if (begins_item(node) || is_group) {
            end_paragraph(writer);
            if (outer != STR_NONE)
                leave_item(writer, list, outer);
            outer = is_group ? STR_NONE : enter_item(writer, list, node);
        }
        if (is_group)
            write_items(writer, node, list);
        else if (node->tag == HTML_LI)
            write_block(writer, node);
        else
            write_node(writer, node);
    }
    if (outer != STR_NONE)
        leave_item(writer, list, outer);
}

static void write_list(struct writer *writer, const struct tree_node *element)
{
    struct items list = {.is_ordered = element->tag == HTML_OL};
    if (!str_to_u64(tree_attribute(element, STR("start")), &list.ordinal))
        list.ordinal = 1;
    end_paragraph(writer);
    /* A list may follow its parent item's first paragraph at once. */
    const struct tree_node *parent = element->parent;
    if (writer->outline.indent && writer->outline.begun == writer->outline.indent &&
        (parent->tag == HTML_LI || is_list(parent) ||
         (parent->tag == HTML_DD && parent->text == element->text)))
        writer->outline.tight = true;
    size_t written = writer->outline.out->len;
    write_items(writer, element, &list);
    end_paragraph(writer);
    if (writer->outline.out->len > written || writer->outline.begun == writer->outline.indent)
        writer->outline.tight = false;
}

/* An item outside a list, or wrapped in something within one. */
static void write_stray_item(struct writer *writer, const struct tree_node *item)
{
    struct items list = {0};
    end_paragraph(writer);
    size_t outer = enter_item(writer, &list, item);
    write_children(writer, item);
    leave_item(writer, &list, outer);
}

/* A caption, and whatever else is in a table but in none of its cells, comes before it. */
static void write_outside_cells(struct writer *writer, const struct tree_node *parent)
{
    TREE_EACH(node, parent) {
        if (node->tag == HTML_TR || table_is_row_group(node))
            write_outside_cells(writer, node);
        else if (!tree_is_cell(node))
            write_node(writer, node);
    }
}

static void write_row(struct writer *writer, const struct table_walk *walk, size_t columns)
{
    buf_add_char(&writer->block, '|');
    struct buf cell = {0};
    for (size_t i = 0; i < columns; i++) {
        cell.len = 0;
        if (i < walk->columns && walk->cells[i])
            write_line(writer, walk->cells[i], PHRASE_IN_CELL, &cell);
        escape_cell(&writer->block, buf_str(&cell));
    }
    buf_free(&cell);
    flush_block(writer);
    writer->outline.tight = true;
}

static void write_grid(struct writer *writer, const struct tree_node *table, struct table_walk *walk)
{
    size_t columns = 0;
    for (*walk = (struct table_walk){.table = table}; table_next_row(walk);)
        columns = MAX(columns, walk->columns);

    *walk = (struct table_walk){.table = table};
    bool has_header = table_next_row(walk) && table_row_is_header(walk);
    if (!has_header)
        *walk = (struct table_walk){.table = table};
    writer->outline.tight = false;
    write_row(writer, walk, columns);
    buf_add_char(&writer->block, '|');
    for (size_t i = 0; i < columns; i++)
        buf_add(&writer->block, STR(" --- |"));
    flush_block(writer);
    writer->outline.tight = true;
    while (!is_full(writer) && table_next_row(walk))
        write_row(writer, walk, columns);
    writer->outline.tight = false;
}

static void write_records(struct writer *writer, const struct tree_node *table, struct table_walk *walk)
{
    struct items list = {0};
    for (*walk = (struct table_walk){.table = table}; table_next_row(walk);) {
        size_t outer = enter_item(writer, &list, walk->row);
        TREE_EACH(cell, walk->row) {
            if (cell->tag == HTML_TH)
                write_strong(writer, cell);
            else if (cell->tag == HTML_TD)
                write_children(writer, cell);
            end_paragraph(writer);
        }
        leave_item(writer, &list, outer);
    }
    writer->outline.tight = false;
}

static void write_table(struct writer *writer, const struct tree_node *table)
{
    enum table_kind kind = table_kind_of(table);
    if (kind == TABLE_LAYOUT) {
        write_block(writer, table);
        return;
    }
    end_paragraph(writer);
    write_outside_cells(writer, table);
    end_paragraph(writer);
    struct table_walk walk;
    (kind == TABLE_GRID ? write_grid : write_records)(writer, table, &walk);
}

/* clang-format off */
static element_writer *const writers[HTML_TAG_COUNT] = {
    [HTML_EM] = write_emphasis, [HTML_I] = write_emphasis, [HTML_CITE] = write_emphasis,
    [HTML_DFN] = write_emphasis, [HTML_VAR] = write_emphasis,
    [HTML_STRONG] = write_strong, [HTML_B] = write_strong,
    [HTML_DEL] = write_struck, [HTML_S] = write_struck, [HTML_STRIKE] = write_struck,
    [HTML_CODE] = write_code, [HTML_KBD] = write_code, [HTML_SAMP] = write_code, [HTML_TT] = write_code,
    [HTML_A] = write_link, [HTML_IMG] = write_image, [HTML_OBJECT] = write_image, [HTML_BR] = write_break,
    [HTML_H1] = write_heading, [HTML_H2] = write_heading, [HTML_H3] = write_heading,
    [HTML_H4] = write_heading, [HTML_H5] = write_heading, [HTML_H6] = write_heading,
    [HTML_PRE] = write_listing, [HTML_LISTING] = write_listing, [HTML_XMP] = write_listing,
    [HTML_PLAINTEXT] = write_listing,
    [HTML_UL] = write_list, [HTML_OL] = write_list, [HTML_MENU] = write_list, [HTML_DIR] = write_list,
    [HTML_DL] = write_list, [HTML_LI] = write_stray_item, [HTML_DT] = write_term,
    [HTML_BLOCKQUOTE] = write_quote, [HTML_HR] = write_rule, [HTML_TABLE] = write_table,
    [HTML_MATH] = write_formula,
};
/* clang-format on */

/* A heading or a cell is one line of Markdown, which can hold no block. */
static void write_flattened(struct writer *writer, const struct tree_node *block)
{
    phrase_add_break(&writer->phrase);
    if (block->tag == HTML_LI && block->text)
        phrase_add_text(&writer->phrase, STR("• "));
    if (tree_is_preformatted(block))
        write_code(writer, block);
    else
        write_children(writer, block);
    phrase_add_break(&writer->phrase);
}

static void write_node(struct writer *writer, const struct tree_node *node)
{
    if (is_full(writer))
        return;
    if (node->text && writer->images.count && (node->is_text || tree_is_preformatted(node)))
        set_free(&writer->images);
    if (node->is_text)
        phrase_add_text(&writer->phrase, node->source);
    else if (tree_is_block(node) && writer->place != PHRASE_IN_PARAGRAPH)
        write_flattened(writer, node);
    else if (writers[node->tag])
        writers[node->tag](writer, node);
    else if (tree_is_block(node))
        write_block(writer, node);
    else
        write_children(writer, node);
}

bool markdown_write(struct buf *out, const struct tree_node *root, struct target *target, size_t limit)
{
    struct writer writer = {.outline.out = out, .target = target, .limit = limit};
    write_node(&writer, root);
    end_paragraph(&writer);
    if (ends_in_rule(out)) /* it set apart something that was dropped */
        out->len -= sizeof "\n---\n" - 1;
    phrase_free(&writer.phrase);
    buf_free(&writer.block);
    buf_free(&writer.scratch);
    set_free(&writer.images);
    return !is_full(&writer);
}
