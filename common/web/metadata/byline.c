#include "web/metadata/byline.h"

#include "web/metadata/date.h"
#include "web/text/cue.h"
#include "web/text/plain.h"

enum {
    LONGEST_BYLINE = 160,
    LONGEST_NAMES = 400,
    MOST_WORDS_SHOWN = 8, /* in a name that no tag vouches for */
    NEAR_HEADLINE = 400,  /* bytes of text after it, within which a line needs no class to be a byline */
    NODES_ABOVE = 24,     /* that are searched before it */
    MAX_NODES = 1000,     /* that are searched after it */
};

struct search {
    bool (*read)(struct search *search, const struct tree_node *element, uint64_t cues);
    struct buf *out, line;
    struct str language;
    size_t passed; /* bytes of text since the headline */
};

static struct str after_any(struct str line, const struct str *labels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_starts_nocase(line, labels[i]))
            return str_trim(str_skip(line, labels[i].len));
    return line;
}

static struct str after_label(struct str line)
{
    static const struct str labels[] = {
        STR_INIT("by "),        STR_INIT("by:"),      STR_INIT("written by"), STR_INIT("posted by"),
        STR_INIT("started by"), STR_INIT("words by"), STR_INIT("author:"),    STR_INIT("authors:"),
        STR_INIT("author "),    STR_INIT("von "),     STR_INIT("autor:"),     STR_INIT("par "),
        STR_INIT("por "),
    };
    struct str rest = after_any(line, labels, COUNT_OF(labels));
    return str_starts(rest, STR(":")) ? str_trim(str_skip(rest, 1)) : rest;
}

struct str byline_name_in(struct str line)
{
    static const struct str ends[] = {STR_INIT("|"),   STR_INIT("•"),        STR_INIT("·"),
                                      STR_INIT(" - "), STR_INIT(" – "),      STR_INIT(" — "),
                                      STR_INIT(" / "), STR_INIT(" on "),     STR_INIT(" am "),
                                      STR_INIT(" »"),  STR_INIT(" Updated"), STR_INIT(" Published")};
    struct str name = after_label(line);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        name = str_trim(str_head(name, str_find(name, ends[i])));
    name.len -= str_ends(name, STR(","));
    bool is_address = str_find(name, STR("://")) != STR_NONE || str_starts(name, STR("/"));
    return is_address || name.len < 2 || name.len > LONGEST_NAMES ? STR("") : name;
}

static bool read_line(struct search *search, const struct tree_node *element)
{
    search->line.len = 0;
    return plain_add_element(&search->line, element, LONGEST_BYLINE) && search->line.len;
}

static bool looks_like_name(struct str name)
{
    size_t words = 0, numbers = 0;
    for (struct str rest = name, word; (word = tree_next_name(&rest)).len; words++)
        numbers += ascii_is_digit(word.ptr[0]);
    return words && words <= MOST_WORDS_SHOWN && !numbers && !cue_of_text(name) && !str_ends(name, STR(":"));
}

static bool take_name(struct search *search, const struct tree_node *element)
{
    struct str name = read_line(search, element) ? byline_name_in(buf_str(&search->line)) : STR("");
    if (looks_like_name(name))
        buf_add(search->out, name);
    return search->out->len > 0;
}

/* A byline often has more than the name, which is then its link, or the first part that could be one. */
static bool read_author(struct search *search, const struct tree_node *element, uint64_t cues)
{
    if (!(cues & CUE_BIT(AUTHOR)) && search->passed > NEAR_HEADLINE)
        return false;
    if (!read_line(search, element))
        return false;
    struct str line = buf_str(&search->line), rest = after_label(line);
    if (!(cues & CUE_BIT(AUTHOR)) &&
        (rest.len == line.len || !rest.len || ascii_lower(rest.ptr[0]) == rest.ptr[0]))
        return false;
    for (const struct tree_node *node = element; (node = tree_following(node, element));)
        if (!node->is_text && take_name(search, node) && node->tag == HTML_A)
            return true;
        else
            search->out->len = 0;
    for (const struct tree_node *node = element; node; node = tree_following(node, element))
        if (!node->is_text && take_name(search, node))
            return true;
    return false;
}

static bool read_date(struct search *search, const struct tree_node *element, uint64_t cues)
{
    static const struct str attributes[] = {STR_INIT("datetime"), STR_INIT("content"), STR_INIT("title")};
    bool is_marked = element->tag == HTML_TIME || cues & (CUE_BIT(DATE) | CUE_BIT(AUTHOR) | CUE_BIT(DETAILS));
    for (size_t i = 0; is_marked && i < COUNT_OF(attributes); i++)
        if (date_find(search->out, str_head(tree_attribute(element, attributes[i]), LONGEST_BYLINE),
                      search->language))
            return true;
    return (is_marked || search->passed <= NEAR_HEADLINE) && read_line(search, element) &&
           date_find(search->out, buf_str(&search->line), search->language);
}

static bool is_aside(const struct tree_node *element, uint64_t cues)
{
    enum html_tag tag = element->tag;
    return tag == HTML_SCRIPT || tag == HTML_STYLE || tag == HTML_SVG || tag == HTML_TEMPLATE ||
           tag == HTML_NAV || tag == HTML_FIGCAPTION || tree_is_preformatted(element) ||
           cues & (CUE_BIT(RELATED) | CUE_BIT(COMMENTS) | CUE_BIT(REVIEWS) | CUE_BIT(CAPTION));
}

static bool search_after(struct search *search, const struct tree_node *node, const struct tree_node *root)
{
    for (size_t count = 0; node && count < MAX_NODES; count++) {
        uint64_t cues = node->is_text || !node->first ? 0 : cue_of_element(node);
        bool is_skipped = node->is_text || is_aside(node, cues);
        if (!is_skipped && search->read(search, node, cues))
            return true;
        search->passed += node->is_text ? str_trim(node->source).len : 0;
        node = is_skipped ? tree_after(node, root) : tree_following(node, root);
    }
    return false;
}

static bool search_above(struct search *search, const struct tree_node *node, const struct tree_node *root)
{
    search->passed = 0;
    for (size_t count = 0; node != root && count < NODES_ABOVE; count++) {
        bool is_beside = node->previous;
        node = is_beside ? node->previous : node->parent;
        if (is_beside && !node->is_text && search->read(search, node, cue_of_element(node)))
            return true;
    }
    return false;
}

static void find(struct search search, const struct tree *tree, const struct tree_node *heading)
{
    search.passed = heading ? 0 : NEAR_HEADLINE + 1;
    const struct tree_node *start = heading ? tree_after(heading, tree->root) : tree->root->first;
    if (!search_after(&search, start, tree->root) && heading)
        search_above(&search, heading, tree->root);
    buf_free(&search.line);
}

void byline_find_author(struct buf *out, const struct tree *tree, const struct tree_node *heading)
{
    find((struct search){.read = read_author, .out = out}, tree, heading);
}

void byline_find_date(struct buf *out, const struct tree *tree, const struct tree_node *heading,
                      struct str language)
{
    find((struct search){.read = read_date, .out = out, .language = language}, tree, heading);
}
