#include "web/text/content.h"

#include "web/text/purpose.h"

/* In bytes other than space. */
enum {
    A_LINE = 40,
    A_FEW_LINES = 200,
    MORE_THAN_FURNITURE = 1000, /* few footers and cookie banners are as long */
};

enum { LINKS_IN_A_MENU = 3 };

/* What a verdict on an element depends on, beside the element. */
struct survey {
    const struct tree_node *root;
    uint32_t passed; /* the prose before the element, kept or not */
    uint32_t kept;
    const struct tree_node *last_title;
    bool seen_heading;
    bool in_main, in_article;
};

/* Prose is the text that is not in links. */
static uint32_t prose_of(const struct tree_node *node)
{
    return node->text - node->link_text;
}

static bool is_mostly_links(const struct tree_node *node)
{
    return node->links && node->link_text >= prose_of(node);
}

/* No-break spaces are what "empty" cells and paragraphs are filled with. */
static uint32_t count_visible(struct str text)
{
    uint32_t count = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '\xc2' && i + 1 < text.len && text.ptr[i + 1] == '\xa0')
            i++;
        else
            count += (unsigned char)text.ptr[i] > ' ';
    }
    return count;
}

static void classify(struct tree_node *parent)
{
    TREE_EACH(node, parent) {
        if (node->is_text) {
            node->text = count_visible(node->source);
            continue;
        }
        node->purpose = node->is_selected ? PURPOSE_NONE : (uint8_t)purpose_of(node);
        if (node->purpose == PURPOSE_UNREAD)
            tree_remove(node);
        else
            classify(node);
    }
}

static bool has_several_lines(const struct tree_node *listing)
{
    bool has_text = false, has_break = false;
    for (const struct tree_node *node = listing; node; node = tree_following(node, listing)) {
        has_break |= has_text && node->tag == HTML_BR;
        for (size_t i = 0; node->is_text && i < node->source.len; i++) {
            bool is_space = ascii_is_space(node->source.ptr[i]);
            if (has_break && !is_space)
                return true;
            has_text |= !is_space;
            has_break |= has_text && node->source.ptr[i] == '\n';
        }
    }
    return false;
}

static uint8_t holds_of(const struct tree_node *node, bool in_listing)
{
    static const uint8_t by_tag[HTML_TAG_COUNT] = {
        [HTML_H1] = CONTENT_HOLDS_TITLE,     [HTML_IMG] = CONTENT_HOLDS_IMAGE,
        [HTML_OBJECT] = CONTENT_HOLDS_IMAGE, [HTML_TABLE] = CONTENT_HOLDS_TABLE,
        [HTML_LI] = CONTENT_HOLDS_LIST,      [HTML_DD] = CONTENT_HOLDS_LIST,
    };
    return by_tag[node->tag] | (node->purpose == PURPOSE_MAIN ? CONTENT_HOLDS_MAIN : 0) |
           (tree_heading_level(node) ? CONTENT_HOLDS_HEADING : 0) |
           (!in_listing && tree_is_preformatted(node) && has_several_lines(node) ? CONTENT_HOLDS_LISTING : 0);
}

/* What is hidden has counts of its own, but adds nothing to its parent's. */
static void measure(struct tree_node *node, bool in_listing)
{
    node->text = node->link_text = node->links = 0;
    node->holds = holds_of(node, in_listing);
    TREE_EACH(child, node) {
        if (!child->is_text)
            measure(child, in_listing || tree_is_preformatted(node));
        if (child->purpose == PURPOSE_HIDDEN)
            continue;
        node->text += child->text;
        node->link_text += child->link_text;
        node->links += child->links;
        node->holds |= child->holds;
    }
    struct str href = node->tag == HTML_A ? tree_attribute(node, STR("href")) : STR("");
    if (href.len) {
        node->link_text = node->text;
        node->links++;
        node->holds |= href.ptr[0] == '#' ? 0 : CONTENT_HOLDS_EXIT;
    }
}

/* Some pages hide all that they have until a script has run, or have it only within <noscript>. */
static bool remove_hidden(struct tree_node *parent, uint32_t shown)
{
    bool revealed = false;
    TREE_EACH(node, parent) {
        if (node->purpose == PURPOSE_HIDDEN) {
            bool is_the_page = node->holds & CONTENT_HOLDS_MAIN
                                   ? shown < node->text
                                   : shown < A_LINE && node->text > A_FEW_LINES + shown;
            if (!is_the_page) {
                tree_remove(node);
                continue;
            }
            node->purpose = PURPOSE_NONE;
            revealed = true;
        }
        revealed |= remove_hidden(node, shown);
    }
    return revealed;
}

/* The one element with this purpose that has text, not counting those within it. */
static struct tree_node *find_only(struct tree_node *root, enum purpose purpose, size_t *count)
{
    struct tree_node *found = NULL;
    TREE_EACH(node, root) {
        struct tree_node *candidate = node;
        if (node->purpose == purpose && node->text)
            ++*count;
        else
            candidate = find_only(node, purpose, count);
        found = found ? found : candidate;
    }
    return *count == 1 ? found : NULL;
}

static struct tree_node *narrow_to_main(struct tree_node *root)
{
    struct tree_node *main = find_only(root, PURPOSE_MAIN, &(size_t){0});
    bool is_stub = main && main->text < A_LINE && prose_of(root) > MORE_THAN_FURNITURE;
    return main && !is_stub ? main : root;
}

/* Only if next to nothing is lost by it: the title, a forum's other posts and an index's links all stay. */
static struct tree_node *narrow_to(struct tree_node *root, enum purpose purpose)
{
    struct tree_node *part = find_only(root, purpose, &(size_t){0});
    if (!part || (root->holds & ~part->holds & (CONTENT_HOLDS_TITLE | CONTENT_HOLDS_LISTING)))
        return root;
    uint32_t lost = prose_of(root) - prose_of(part);
    bool is_whole = part->holds & CONTENT_HOLDS_HEADING && lost < A_FEW_LINES && lost < prose_of(part) / 4;
    return is_whole && part->text > root->text / 2 ? part : root;
}

/* The sibling that a reader sees before or after `node`, if one is near. */
static const struct tree_node *neighbour(const struct tree_node *node, bool after)
{
    for (int i = 0; i < 4 && (node = after ? node->next : node->previous); i++)
        if (node->text)
            return node;
    return NULL;
}

static bool is_paragraph(const struct tree_node *node)
{
    return node && (node->tag == HTML_P || tree_heading_level(node));
}

static bool is_site_header(const struct survey *survey, const struct tree_node *node)
{
    if (survey->in_main || survey->in_article || survey->kept > A_FEW_LINES)
        return false;
    if (!(node->holds & CONTENT_HOLDS_TITLE))
        return node->links || !(node->holds & CONTENT_HOLDS_HEADING);
    /* Its <h1> is the site's name only if the page has another. */
    const struct tree_node *above = survey->last_title;
    while (above && above != node)
        above = above->parent;
    return !above;
}

static bool is_site_footer(const struct survey *survey, const struct tree_node *node)
{
    bool is_attribution = node->parent->tag == HTML_BLOCKQUOTE || node->parent->tag == HTML_FIGURE;
    uint32_t after = prose_of(survey->root) - survey->passed - prose_of(node);
    if (is_attribution)
        return false;
    return is_mostly_links(node) || (!survey->in_article && after < MORE_THAN_FURNITURE);
}

static bool is_sidebar(const struct survey *survey, const struct tree_node *node)
{
    bool is_in_flow = is_paragraph(neighbour(node, false)) && is_paragraph(neighbour(node, true));
    return is_mostly_links(node) || !(survey->in_article || is_in_flow);
}

/* A bare block of links, before or after the prose of a page that has plenty. */
static bool is_unnamed_menu(const struct survey *survey, const struct tree_node *node)
{
    if (survey->in_main || survey->in_article || !tree_is_block(node) || node->links < LINKS_IN_A_MENU ||
        node->link_text < 4 * prose_of(node) ||
        (node->holds & (CONTENT_HOLDS_HEADING | CONTENT_HOLDS_EXIT)) != CONTENT_HOLDS_EXIT)
        return false;
    uint32_t prose = prose_of(survey->root), after = prose - survey->passed - prose_of(node);
    if (prose < A_FEW_LINES || prose < survey->root->link_text || is_paragraph(neighbour(node, false)))
        return false;
    if (!survey->seen_heading && survey->kept < A_LINE)
        return node->tag != HTML_LI && node->tag != HTML_DT;
    return after < A_LINE && (node->tag == HTML_DIV || node->tag == HTML_CENTER);
}

/* A wrapper's name, or a missing end tag, can put the content within what claims to be furniture. */
static bool holds_the_content(const struct survey *survey, const struct tree_node *node)
{
    const struct tree_node *root = survey->root;
    if (node->holds & CONTENT_HOLDS_MAIN || node->text == root->text)
        return node->text > 0;
    bool has_most_prose = prose_of(node) > prose_of(root) / 2 && !is_mostly_links(node);
    bool has_only_title = node->holds & CONTENT_HOLDS_TITLE && !survey->seen_heading;
    switch (node->purpose) {
    case PURPOSE_WRAPPER:
        return has_most_prose || has_only_title || prose_of(root) - prose_of(node) < A_LINE;
    case PURPOSE_MENU:
    case PURPOSE_SIDEBAR:
        return has_most_prose && (has_only_title || prose_of(node) > A_FEW_LINES);
    default:
        return has_most_prose && prose_of(node) > (has_only_title ? A_FEW_LINES : MORE_THAN_FURNITURE);
    }
}

static bool looks_like_furniture(const struct survey *survey, const struct tree_node *node)
{
    switch (node->purpose) {
    case PURPOSE_LANDMARK:
    case PURPOSE_CLUTTER:
        return true;
    case PURPOSE_WRAPPER:
        return is_mostly_links(node);
    case PURPOSE_MENU:
        return is_mostly_links(node) || (node->links && prose_of(node) < A_FEW_LINES);
    case PURPOSE_BRAND:
        return !survey->in_main && !survey->in_article && !survey->seen_heading && survey->kept < A_LINE;
    case PURPOSE_HEADER:
        return is_site_header(survey, node);
    case PURPOSE_FOOTER:
        return is_site_footer(survey, node);
    case PURPOSE_SIDEBAR:
        return is_sidebar(survey, node);
    case PURPOSE_CONTENTS: /* of this page alone, it repeats the headings */
        return is_mostly_links(node) && !(node->holds & CONTENT_HOLDS_EXIT);
    case PURPOSE_NONE:
        return is_unnamed_menu(survey, node);
    default:
        return false;
    }
}

/* Marks the furniture as hidden, so that the verdicts can still be taken back. */
static void mark_furniture(struct survey *survey, struct tree_node *node, bool in_link)
{
    if (node->is_text && !in_link) {
        survey->passed += node->text;
        survey->kept += node->text;
    }
    if (node != survey->root && looks_like_furniture(survey, node) && !holds_the_content(survey, node)) {
        node->purpose = PURPOSE_HIDDEN;
        survey->passed += in_link ? 0 : prose_of(node);
        return;
    }
    bool in_main = survey->in_main, in_article = survey->in_article;
    survey->seen_heading |= tree_heading_level(node) && node->text;
    survey->in_main |= node->purpose == PURPOSE_MAIN || node->purpose == PURPOSE_CONTENTS;
    survey->in_article |= node->purpose == PURPOSE_ARTICLE || node->tag == HTML_SECTION;
    TREE_EACH(child, node)
        mark_furniture(survey, child, in_link || !prose_of(node));
    survey->in_main = in_main;
    survey->in_article = in_article;
}

static void remove_furniture(struct tree_node *root)
{
    struct survey survey = {.root = root};
    for (const struct tree_node *node = root; node; node = tree_following(node, root))
        if (node->tag == HTML_H1 && node->text)
            survey.last_title = node;
    mark_furniture(&survey, root, false);
    measure(root, false);

    bool keep_all = content_is_empty(root);
    for (struct tree_node *node = root; node; node = tree_following(node, root)) {
        if (node->purpose == PURPOSE_HIDDEN && keep_all) {
            node->purpose = PURPOSE_NONE;
        } else if (node->purpose == PURPOSE_HIDDEN) {
            node->first = node->last = NULL;
            node->text = node->link_text = node->links = node->holds = 0;
            if (!tree_is_cell(node)) /* which keeps its column */
                tree_remove(node);
        }
    }
    if (keep_all)
        measure(root, false);
}

struct tree_node *content_whole(struct tree_node *root)
{
    classify(root);
    measure(root, false);
    if (remove_hidden(root, prose_of(root)))
        measure(root, false);
    return root;
}

struct tree_node *content_choose(struct tree_node *root)
{
    root = narrow_to_main(content_whole(root));
    remove_furniture(root);
    return narrow_to(narrow_to(root, PURPOSE_CONTENT), PURPOSE_ARTICLE);
}
