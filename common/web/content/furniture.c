#include "web/content/furniture.h"

#include "web/text/measure.h"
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

static bool is_mostly_links(const struct tree_node *node)
{
    return node->links && node->link_text >= measure_prose(node);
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
    if (!main)
        return root;
    /* Some pages put <main> around a banner or a placeholder, and their content beside it. */
    uint32_t outside = measure_prose(root) - measure_prose(main);
    bool is_stub = main->text < MORE_THAN_FURNITURE && outside > MAX(A_FEW_LINES, 3 * main->text);
    return is_stub ? root : main;
}

/* Only if next to nothing is lost by it: the title, a forum's other posts and an index's links all stay. */
static struct tree_node *narrow_to(struct tree_node *root, enum purpose purpose)
{
    struct tree_node *part = find_only(root, purpose, &(size_t){0});
    if (!part || (root->holds & ~part->holds & (HOLDS_TITLE | HOLDS_LISTING)))
        return root;
    uint32_t lost = measure_prose(root) - measure_prose(part);
    bool is_whole = part->holds & HOLDS_HEADING && lost < A_FEW_LINES && lost < measure_prose(part) / 4;
    return is_whole && part->text > root->text / 2 ? part : root;
}

static bool is_paragraph(const struct tree_node *node)
{
    return node && (node->tag == HTML_P || tree_heading_level(node));
}

static bool is_site_header(const struct survey *survey, const struct tree_node *node)
{
    if (survey->in_main || survey->in_article || survey->kept > A_FEW_LINES)
        return false;
    if (!(node->holds & HOLDS_TITLE))
        return node->links || !(node->holds & HOLDS_HEADING);
    /* Its <h1> is the site's name only if the page has another. */
    const struct tree_node *above = survey->last_title;
    while (above && above != node)
        above = above->parent;
    return !above;
}

static bool is_site_footer(const struct survey *survey, const struct tree_node *node)
{
    bool is_attribution = node->parent->tag == HTML_BLOCKQUOTE || node->parent->tag == HTML_FIGURE;
    uint32_t after = measure_prose(survey->root) - survey->passed - measure_prose(node);
    if (is_attribution)
        return false;
    return is_mostly_links(node) || (!survey->in_article && after < MORE_THAN_FURNITURE);
}

static bool is_sidebar(const struct survey *survey, const struct tree_node *node)
{
    bool is_in_flow =
        is_paragraph(measure_neighbour(node, false)) && is_paragraph(measure_neighbour(node, true));
    return is_mostly_links(node) || !(survey->in_article || is_in_flow);
}

/* A bare block of links, before or after the prose of a page that has plenty. */
static bool is_unnamed_menu(const struct survey *survey, const struct tree_node *node)
{
    if (survey->in_main || survey->in_article || !tree_is_block(node) || node->links < LINKS_IN_A_MENU ||
        node->link_text < 4 * measure_prose(node) ||
        (node->holds & (HOLDS_HEADING | HOLDS_EXIT)) != HOLDS_EXIT)
        return false;
    uint32_t prose = measure_prose(survey->root), after = prose - survey->passed - measure_prose(node);
    if (prose < A_FEW_LINES || prose < survey->root->link_text ||
        is_paragraph(measure_neighbour(node, false)))
        return false;
    if (!survey->seen_heading && survey->kept < A_LINE)
        return node->tag != HTML_LI && node->tag != HTML_DT;
    return after < A_LINE && (node->tag == HTML_DIV || node->tag == HTML_CENTER);
}

/* A wrapper's name, or a missing end tag, can put the content within what claims to be furniture. */
static bool holds_the_content(const struct survey *survey, const struct tree_node *node)
{
    const struct tree_node *root = survey->root;
    if (node->holds & HOLDS_MAIN || node->text == root->text)
        return node->text > 0;
    bool has_most_prose = measure_prose(node) > measure_prose(root) / 2 && !is_mostly_links(node);
    bool has_only_title = node->holds & HOLDS_TITLE && !survey->seen_heading;
    switch (node->purpose) {
    case PURPOSE_WRAPPER:
        return has_most_prose || has_only_title || measure_prose(root) - measure_prose(node) < A_LINE;
    case PURPOSE_MENU:
    case PURPOSE_SIDEBAR:
        return has_most_prose && (has_only_title || measure_prose(node) > A_FEW_LINES);
    default:
        return has_most_prose && measure_prose(node) > (has_only_title ? A_FEW_LINES : MORE_THAN_FURNITURE);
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
        return is_mostly_links(node) || (node->links && measure_prose(node) < A_FEW_LINES);
    case PURPOSE_BRAND:
        return !survey->in_main && !survey->in_article && !survey->seen_heading && survey->kept < A_LINE;
    case PURPOSE_HEADER:
        return is_site_header(survey, node);
    case PURPOSE_FOOTER:
        return is_site_footer(survey, node);
    case PURPOSE_SIDEBAR:
        return is_sidebar(survey, node);
    case PURPOSE_CONTENTS: /* of this page alone, it repeats the headings */
        return is_mostly_links(node) && !(node->holds & HOLDS_EXIT);
    case PURPOSE_NONE:
        return is_unnamed_menu(survey, node);
    default:
        return false;
    }
}

/* Marks the furniture as dropped, so that the verdicts can still be taken back. */
static void mark_furniture(struct survey *survey, struct tree_node *node, bool in_link)
{
    if (node->is_text && !in_link) {
        survey->passed += node->text;
        survey->kept += node->text;
    }
    if (node != survey->root && looks_like_furniture(survey, node) && !holds_the_content(survey, node)) {
        node->is_dropped = true;
        survey->passed += in_link ? 0 : measure_prose(node);
        return;
    }
    bool in_main = survey->in_main, in_article = survey->in_article;
    survey->seen_heading |= tree_heading_level(node) && node->text;
    survey->in_main |= node->purpose == PURPOSE_MAIN || node->purpose == PURPOSE_CONTENTS;
    survey->in_article |= node->purpose == PURPOSE_ARTICLE || node->tag == HTML_SECTION;
    TREE_EACH(child, node)
        mark_furniture(survey, child, in_link || !measure_prose(node));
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
    measure_tree(root);
    if (!measure_is_empty(root)) {
        measure_remove_dropped(root);
        return;
    }
    for (struct tree_node *node = root; node; node = tree_following(node, root))
        node->is_dropped = false;
    measure_tree(root);
}

struct tree_node *furniture_remove(struct tree_node *root)
{
    root = narrow_to_main(root);
    remove_furniture(root);
    return narrow_to(narrow_to(root, PURPOSE_CONTENT), PURPOSE_ARTICLE);
}
