#include "web/html/tree.h"

#include "web/html/entity.h"

/* Sets of elements. A search of the open elements is for one set, and stops at another. */
enum {
    BLOCK = 1 << 0, /* its start tag closes an open <p> */
    WALL = 1 << 1,  /* tags within it close nothing outside it, except the parts of its table */
    FORMATTING = 1 << 2,
    LOOSE = 1 << 3, /* a new <li>, <dt> or <dd> closes the previous one through it */
    PARAGRAPH = 1 << 4,
    HEADING = 1 << 5,
    LIST = 1 << 6,
    ITEM = 1 << 7,
    DEFINITION = 1 << 8,
    TABLE = 1 << 9,
    ROWS = 1 << 10,
    ROW = 1 << 11,
    CELL = 1 << 12,
    OPTION = 1 << 13,
    RUBY = 1 << 14,
    INERT = 1 << 15,
    PREFORMATTED = 1 << 16,
    TABLE_PART = ROWS | ROW | CELL,
};

/* clang-format off */
static const unsigned sets[HTML_TAG_COUNT] = {
    [HTML_ARTICLE] = BLOCK, [HTML_ASIDE] = BLOCK, [HTML_BLOCKQUOTE] = BLOCK, [HTML_CENTER] = BLOCK,
    [HTML_DETAILS] = BLOCK, [HTML_DIALOG] = BLOCK, [HTML_DL] = BLOCK, [HTML_FIELDSET] = BLOCK,
    [HTML_FIGCAPTION] = BLOCK, [HTML_FIGURE] = BLOCK, [HTML_FOOTER] = BLOCK, [HTML_FORM] = BLOCK,
    [HTML_HEADER] = BLOCK, [HTML_HGROUP] = BLOCK, [HTML_HR] = BLOCK, [HTML_LEGEND] = BLOCK,
    [HTML_MAIN] = BLOCK, [HTML_NAV] = BLOCK, [HTML_SEARCH] = BLOCK, [HTML_SECTION] = BLOCK,
    [HTML_SUMMARY] = BLOCK,
    [HTML_ADDRESS] = BLOCK | LOOSE, [HTML_DIV] = BLOCK | LOOSE, [HTML_P] = BLOCK | LOOSE | PARAGRAPH,
    [HTML_H1] = BLOCK | HEADING, [HTML_H2] = BLOCK | HEADING, [HTML_H3] = BLOCK | HEADING,
    [HTML_H4] = BLOCK | HEADING, [HTML_H5] = BLOCK | HEADING, [HTML_H6] = BLOCK | HEADING,
    [HTML_PRE] = BLOCK | PREFORMATTED, [HTML_LISTING] = BLOCK | PREFORMATTED,
    [HTML_XMP] = BLOCK | PREFORMATTED, [HTML_PLAINTEXT] = BLOCK | PREFORMATTED,
    [HTML_UL] = BLOCK | LIST, [HTML_OL] = BLOCK | LIST, [HTML_MENU] = BLOCK | LIST, [HTML_DIR] = BLOCK | LIST,
    [HTML_LI] = BLOCK | ITEM, [HTML_DT] = BLOCK | DEFINITION, [HTML_DD] = BLOCK | DEFINITION,
    [HTML_TABLE] = BLOCK | WALL | TABLE, [HTML_CAPTION] = BLOCK | WALL | ROWS, [HTML_COLGROUP] = ROWS,
    [HTML_THEAD] = BLOCK | ROWS, [HTML_TBODY] = BLOCK | ROWS, [HTML_TFOOT] = BLOCK | ROWS,
    [HTML_TR] = BLOCK | ROW, [HTML_TD] = BLOCK | WALL | CELL, [HTML_TH] = BLOCK | WALL | CELL,
    [HTML_APPLET] = WALL, [HTML_MARQUEE] = WALL, [HTML_OBJECT] = WALL, [HTML_FOREIGNOBJECT] = WALL,
    [HTML_TEMPLATE] = WALL | INERT,
    [HTML_OPTION] = OPTION, [HTML_OPTGROUP] = OPTION, [HTML_RB] = RUBY, [HTML_RP] = RUBY, [HTML_RT] = RUBY,
    [HTML_A] = FORMATTING, [HTML_B] = FORMATTING, [HTML_BIG] = FORMATTING, [HTML_CODE] = FORMATTING,
    [HTML_EM] = FORMATTING, [HTML_FONT] = FORMATTING, [HTML_I] = FORMATTING, [HTML_NOBR] = FORMATTING,
    [HTML_S] = FORMATTING, [HTML_SMALL] = FORMATTING, [HTML_STRIKE] = FORMATTING, [HTML_STRONG] = FORMATTING,
    [HTML_TT] = FORMATTING, [HTML_U] = FORMATTING,
};
/* clang-format on */

enum {
    MAX_ADOPTIONS = 8,               /* as in the HTML standard */
    MAX_RESTARTS = 16,               /* each may have cost a search of all the rest */
    MAX_COPIED_ATTRIBUTES = 4 * KIB, /* bounds the cost of reading the copies that mending makes */
};

struct builder {
    struct arena *arena;
    struct tree tree;
    struct buf scratch;
    size_t nodes, restarts;
    size_t top; /* open[0] is the <head> or the <body>, and is never closed, so a search gives 0 for "none" */
    struct open {
        struct tree_node *node;
        enum html_tag tag; /* the node's, here so that searches stay in the cache */
        struct str name;
    } open[TREE_MAX_DEPTH];
};

void tree_append(struct tree_node *parent, struct tree_node *node)
{
    node->parent = parent;
    node->previous = parent->last;
    node->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
}

static struct tree_node *new_node(struct builder *builder, struct tree_node value)
{
    struct tree_node *node = arena_alloc(builder->arena, sizeof *node);
    *node = value;
    builder->nodes++;
    return node;
}

static struct tree_node *current(const struct builder *builder)
{
    return builder->open[builder->top].node;
}

static unsigned sets_at(const struct builder *builder, size_t depth)
{
    return sets[builder->open[depth].tag];
}

static size_t find_set(const struct builder *builder, unsigned wanted, unsigned stop)
{
    size_t depth = builder->top;
    while (depth && !(sets_at(builder, depth) & (wanted | stop)))
        depth--;
    return sets_at(builder, depth) & wanted ? depth : 0;
}

static size_t find_element(const struct builder *builder, const struct html_token *token, unsigned stop)
{
    for (size_t depth = builder->top; depth; depth--) {
        const struct open *open = &builder->open[depth];
        if (open->tag == token->tag && (token->tag || str_equal_nocase(open->name, token->name)))
            return depth;
        if (sets[open->tag] & stop)
            break;
    }
    return 0;
}

static void close_at(struct builder *builder, size_t depth)
{
    if (depth)
        builder->top = depth - 1;
}

/* Moves an open block out of the formatting at `depth`, and a copy of the formatting into the block. */
static void adopt(struct builder *builder, size_t depth, size_t block_depth)
{
    struct tree_node *formatting = builder->open[depth].node, *block = builder->open[block_depth].node;
    struct tree_node *copy = new_node(builder, *formatting);
    if (copy->source.len > MAX_COPIED_ATTRIBUTES)
        copy->source.len = 0;
    copy->first = block->first;
    copy->last = block->last;
    TREE_EACH(child, copy)
        child->parent = copy;
    block->first = block->last = NULL;
    tree_append(block, copy);
    tree_remove(block);
    tree_append(formatting->parent, block);

    size_t within = builder->top - block_depth;
    builder->open[depth] = (struct open){.node = block, .tag = block->tag};
    builder->open[depth + 1] = (struct open){.node = copy, .tag = copy->tag};
    memmove(&builder->open[depth + 2], &builder->open[block_depth + 1], within * sizeof(struct open));
    builder->top = depth + 1 + within;
}

/* In <b>1<p>2</b>3 the bold ends, and the paragraph goes on. */
static void close_formatting(struct builder *builder, size_t depth)
{
    for (int adoptions = 0; depth && adoptions < MAX_ADOPTIONS; adoptions++, depth++) {
        size_t block = depth + 1;
        while (block <= builder->top && !(sets_at(builder, block) & BLOCK))
            block++;
        if (block > builder->top) {
            close_at(builder, depth);
            return;
        }
        adopt(builder, depth, block);
    }
}

static struct tree_node *open_element(struct builder *builder, const struct html_token *token)
{
    if (builder->top == TREE_MAX_DEPTH - 1 && !token->empty)
        builder->top--;
    struct tree_node *node = new_node(builder, (struct tree_node){.tag = token->tag});
    node->source = token->attributes;
    node->name = token->tag ? html_tag_name(token->tag) : token->name;
    node->is_foreign = token->space != HTML_SPACE_HTML;
    tree_append(current(builder), node);
    if (!token->empty)
        builder->open[++builder->top] = (struct open){node, token->tag, token->name};
    return node;
}

/* Closes open elements up to the parent that a row, cell or other part of a table needs. False if no table is
 * open. */
static bool make_way_in_table(struct builder *builder, unsigned part)
{
    unsigned parents = TABLE | (part & ROWS ? 0 : ROWS) | (part & CELL ? ROW : 0);
    size_t parent = find_set(builder, parents, INERT);
    if (!parent)
        return false;
    enum html_tag tag = builder->open[parent].tag;
    builder->top = tag == HTML_CAPTION || tag == HTML_COLGROUP ? parent - 1 : parent;
    if (!(part & ROWS) && sets_at(builder, builder->top) & TABLE)
        open_element(builder, &(struct html_token){.tag = HTML_TBODY});
    if (part & CELL && tag != HTML_TR)
        open_element(builder, &(struct html_token){.tag = HTML_TR});
    return true;
}

static void close_item(struct builder *builder, unsigned kind)
{
    size_t depth = builder->top;
    while (depth && (sets_at(builder, depth) & (BLOCK | WALL) ? sets_at(builder, depth) & LOOSE : true))
        depth--;
    if (sets_at(builder, depth) & kind)
        close_at(builder, depth);
}

static void imply_end_tags(struct builder *builder, const struct html_token *token)
{
    unsigned own = sets[token->tag];
    while (current(builder)->is_foreign && token->space == HTML_SPACE_HTML &&
           html_tag_is(token->tag, HTML_IS_BREAKOUT) && !(sets_at(builder, builder->top) & WALL))
        builder->top--;
    if (own & (ITEM | DEFINITION))
        close_item(builder, own & (ITEM | DEFINITION));
    if (own & BLOCK)
        close_at(builder, find_set(builder, PARAGRAPH, WALL));
    if (own & sets_at(builder, builder->top) & (HEADING | OPTION | RUBY))
        builder->top--;
    if (own & TABLE)
        close_at(builder, find_set(builder, TABLE, WALL));
    if (token->tag == HTML_A)
        close_formatting(builder, find_element(builder, token, WALL));
}

/* A page that begins with <noscript> and has no head may have all its text there. */
static bool belongs_in_head(const struct builder *builder, enum html_tag tag)
{
    if (tag == HTML_NOSCRIPT)
        return builder->tree.head->first != builder->tree.head->last;
    return tag == HTML_TEMPLATE || (html_tag_is(tag, HTML_IS_METADATA) && tag != HTML_OBJECT);
}

static void enter_body(struct builder *builder)
{
    if (builder->open[0].node == builder->tree.head) {
        builder->open[0].node = builder->tree.root;
        builder->top = 0;
    }
}

/* <html>, <head> and <body> are in the tree from the start, so their tags only give them attributes. False
 * for any other tag. */
static bool take_attributes(struct tree *tree, const struct html_token *token)
{
    struct tree_node *const elements[] = {tree->html, tree->head, tree->root};
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        if (elements[i]->tag != token->tag)
            continue;
        if (!elements[i]->source.len)
            elements[i]->source = token->attributes;
        return true;
    }
    return false;
}

static void start_tag(struct builder *builder, const struct html_token *token)
{
    unsigned own = sets[token->tag];
    if (token->tag == HTML_BODY || (!builder->top && !belongs_in_head(builder, token->tag)))
        enter_body(builder);
    if (take_attributes(&builder->tree, token) || (own & TABLE_PART && !make_way_in_table(builder, own)))
        return;
    imply_end_tags(builder, token);
    struct tree_node *node = open_element(builder, token);

    struct tree *tree = &builder->tree;
    struct tree_node **first = token->tag == HTML_TITLE ? &tree->title : NULL;
    if (token->tag == HTML_BASE && tree_has_attribute(node, STR("href")))
        first = &tree->base;
    if (first && !*first && !node->is_foreign && !find_set(builder, INERT, 0))
        *first = node;
}

/* The set of open elements at which the search for an end tag's element stops (its "scope" in the HTML
 * standard). */
static unsigned scope_of(enum html_tag tag)
{
    unsigned own = sets[tag];
    if (own & INERT)
        return 0;
    if (own & (TABLE | TABLE_PART))
        return TABLE | INERT;
    if (own & ITEM)
        return WALL | LIST;
    /* The contents of these are left out of the text, so their end tag must close them even past an unclosed
     * block. Otherwise the rest of the page would be lost. */
    bool hides = tag == HTML_BUTTON || tag == HTML_NOSCRIPT || tag == HTML_SELECT || tag == HTML_SVG;
    return own & (BLOCK | WALL | FORMATTING) || hides ? WALL : WALL | BLOCK;
}

static void end_tag(struct builder *builder, const struct html_token *token)
{
    unsigned own = sets[token->tag];
    size_t depth =
        own & HEADING ? find_set(builder, HEADING, WALL) : find_element(builder, token, scope_of(token->tag));
    if (own & FORMATTING)
        close_formatting(builder, depth);
    else if (depth)
        close_at(builder, depth);
    else if (token->tag == HTML_HEAD)
        enter_body(builder);
    else if (token->tag == HTML_P || token->tag == HTML_BR)
        open_element(builder, &(struct html_token){.tag = token->tag, .empty = true});
}

static void add_text(struct builder *builder, const struct html_token *token)
{
    struct str text = token->text;
    if (current(builder) == builder->tree.head && str_trim(text).len)
        enter_body(builder);
    if (!token->literal)
        text = entity_view(&builder->scratch, text, ENTITY_IN_TEXT);
    if (text.ptr != token->text.ptr)
        text = arena_copy(builder->arena, text);
    tree_append(current(builder), new_node(builder, (struct tree_node){.source = text, .is_text = true}));
}

/* In <noscript><iframe/></noscript> the "/" closes nothing, so the rest of the page is the frame's raw text.
 * A browser that runs scripts never sees that tag. Returns the offset in the text where it would go on. */
static size_t find_swallowed(struct builder *builder, const struct html_token *token)
{
    const struct tree_node *frame = current(builder);
    if (token->type != HTML_TOKEN_TEXT || frame->tag != HTML_IFRAME || frame->parent->tag != HTML_NOSCRIPT ||
        builder->restarts++ >= MAX_RESTARTS)
        return STR_NONE;
    return str_find_nocase(token->text, STR("</noscript"));
}

struct tree tree_parse(struct arena *arena, struct str html, enum html_syntax syntax)
{
    struct builder builder = {.arena = arena, .tree.truncated = html.len > TREE_MAX_INPUT};
    builder.tree.html = tree_new_element(arena, HTML_HTML);
    builder.tree.head = builder.open[0].node = tree_new_element(arena, HTML_HEAD);
    builder.tree.root = tree_new_element(arena, HTML_BODY);
    tree_append(builder.tree.html, builder.tree.head);
    tree_append(builder.tree.html, builder.tree.root);

    struct html tokenizer;
    size_t tokens = 0;
    html = str_head(html, TREE_MAX_INPUT);
    html_start(&tokenizer, html, syntax);
    for (struct html_token token; html_next(&tokenizer, &token);) {
        if (builder.nodes >= TREE_MAX_NODES || ++tokens > TREE_MAX_TOKENS) {
            builder.tree.truncated = true;
            break;
        }
        size_t swallowed = find_swallowed(&builder, &token);
        if (swallowed != STR_NONE)
            html_start(&tokenizer, str_between(token.text.ptr + swallowed, html.ptr + html.len), syntax);
        else if (token.type == HTML_TOKEN_START)
            start_tag(&builder, &token);
        else if (token.type == HTML_TOKEN_END)
            end_tag(&builder, &token);
        else if (token.type == HTML_TOKEN_TEXT)
            add_text(&builder, &token);
    }
    buf_free(&builder.scratch);
    return builder.tree;
}

static bool find_attribute(const struct tree_node *element, struct str name, struct str *value)
{
    struct html_token token = {.attributes = element->is_text ? STR("") : element->source};
    return html_find_attribute(&token, name, value);
}

struct str tree_attribute(const struct tree_node *element, struct str name)
{
    struct str value;
    find_attribute(element, name, &value);
    return value;
}

bool tree_has_attribute(const struct tree_node *element, struct str name)
{
    struct str value;
    return find_attribute(element, name, &value);
}

bool tree_has_class(const struct tree_node *element, struct str name)
{
    struct str classes = tree_attribute(element, STR("class"));
    for (struct str class; (class = tree_next_name(&classes)).len;)
        if (str_equal(class, name))
            return true;
    return false;
}

struct str tree_next_name(struct str *rest)
{
    size_t start = 0;
    while (start < rest->len && ascii_is_space(rest->ptr[start]))
        start++;
    size_t end = start;
    while (end < rest->len && (rest->ptr[end] > ' ' || !ascii_is_space(rest->ptr[end])))
        end++;
    struct str name = str_skip(str_head(*rest, end), start);
    *rest = str_skip(*rest, end);
    return name;
}

struct tree_node *tree_following(const struct tree_node *node, const struct tree_node *root)
{
    return node->first ? node->first : tree_after(node, root);
}

struct tree_node *tree_after(const struct tree_node *node, const struct tree_node *root)
{
    while (node != root && !node->next)
        node = node->parent;
    return node == root ? NULL : node->next;
}

void tree_remove(struct tree_node *node)
{
    *(node->previous ? &node->previous->next : &node->parent->first) = node->next;
    *(node->next ? &node->next->previous : &node->parent->last) = node->previous;
}

void tree_insert(struct tree_node *sibling, struct tree_node *node)
{
    node->parent = sibling->parent;
    node->previous = sibling->previous;
    node->next = sibling;
    *(node->previous ? &node->previous->next : &node->parent->first) = node;
    sibling->previous = node;
}

struct tree_node *tree_new_element(struct arena *arena, enum html_tag tag)
{
    struct tree_node *node = arena_alloc(arena, sizeof *node);
    *node = (struct tree_node){.tag = tag, .name = html_tag_name(tag)};
    return node;
}

struct tree_node *tree_new_text(struct arena *arena, struct str text)
{
    struct tree_node *node = arena_alloc(arena, sizeof *node);
    *node = (struct tree_node){.source = text, .is_text = true};
    return node;
}

bool tree_is_block(const struct tree_node *node)
{
    return sets[node->tag] & BLOCK;
}

bool tree_is_preformatted(const struct tree_node *node)
{
    return sets[node->tag] & PREFORMATTED;
}
