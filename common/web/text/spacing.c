#include "web/text/spacing.h"

/* Between two texts, as the walk goes from one to the next. */
struct seam {
    struct arena *arena;
    char last;        /* of the text before, or a space if they are apart already */
    size_t last_len;  /* of that text */
    bool has_closed;  /* a box has ended since */
    bool has_opened;  /* a box has begun since */
    bool is_boundary; /* it began after another had ended */
};

static bool is_code(const struct tree_node *node)
{
    return tree_is_preformatted(node) || node->tag == HTML_CODE || node->tag == HTML_KBD ||
           node->tag == HTML_SAMP || node->tag == HTML_TT || node->tag == HTML_MATH ||
           (node->tag == HTML_DT && tree_has_class(node, STR("sig")));
}

/* An inline element that a style sheet may well show as a box of its own. */
static bool may_be_box(const struct tree_node *node)
{
    enum html_tag tag = node->tag;
    if (tag == HTML_SUP || tag == HTML_SUB || !node->text)
        return false;
    return tag == HTML_A || tag == HTML_TIME || tag == HTML_SMALL || tag == HTML_LABEL ||
           tag == HTML_UNKNOWN || tag == HTML_SPAN || tag == HTML_STRONG || tag == HTML_B ||
           tree_has_attribute(node, STR("class"));
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Whether a word is unlikely to go on across the seam. Drop capitals and words that are split into letters
 * do: <span>T</span><span>he</span>. So do the parts of "$" "19" "." "50". */
static bool starts_word(const struct seam *seam, struct str next)
{
    char last = seam->last, first = next.ptr[0];
    bool ends_word = is_lower(last) || ascii_is_digit(last) || last == ':' || last == '?' || last == '!' ||
                     last == ')' || last == '%';
    if (is_upper(first) && next.len > 1 && (seam->last_len > 1 || last == ':'))
        return ends_word || last == '.' || last == ',' || (seam->is_boundary && is_upper(last));
    if (!seam->is_boundary)
        return false;
    if (ascii_is_digit(first) || first == '$')
        return seam->last_len > 1 && (ends_word || is_upper(last));
    return ascii_is_alpha(first) && next.len > 2 && (ascii_is_digit(last) || last == ':');
}

/* For a box that begins amid text: "Made by:<b>Ann</b>" or "Tides<span>When to sail</span>", but not
 * "Harbour<b>Watch</b>". */
static bool starts_phrase(const struct seam *seam, struct str next)
{
    char last = seam->last;
    if (next.len < 2 || !is_upper(next.ptr[0]) || !is_lower(next.ptr[1]) || seam->last_len < 3)
        return false;
    bool has_words = str_find_char(str_trim(next), ' ') != STR_NONE;
    return last == ':' || last == '?' || last == '!' || (has_words && (last == '.' || is_lower(last)));
}

static void add_space(struct seam *seam, struct tree_node *node)
{
    /* Before the outermost element that begins here, so that the space is not inside a link. */
    while (!node->previous && node->parent->parent && !tree_is_block(node->parent))
        node = node->parent;
    tree_insert(node, tree_new_text(seam->arena, STR(" ")));
}

/* No space belongs after the signs of a program, as in "std::" and "T: ?", so they count as a space. */
static char last_of(struct str text)
{
    return (char)(str_ends(text, STR("::")) || str_ends(text, STR(" ?")) ? ' ' : text.ptr[text.len - 1]);
}

static void mend(struct seam *seam, struct tree_node *parent)
{
    TREE_EACH(node, parent) {
        if (node->is_text && node->source.len) {
            if (seam->has_closed ? starts_word(seam, node->source)
                                 : seam->has_opened && starts_phrase(seam, node->source))
                add_space(seam, node);
            *seam = (struct seam){seam->arena, last_of(node->source), .last_len = node->text};
        } else if (tree_is_block(node) || node->tag == HTML_BR || is_code(node)) {
            *seam = (struct seam){seam->arena, .last = ' '};
            if (!is_code(node))
                mend(seam, node);
            *seam = (struct seam){seam->arena, .last = ' '};
        } else {
            bool is_box = may_be_box(node);
            seam->has_opened |= is_box;
            seam->is_boundary |= is_box && seam->has_closed;
            mend(seam, node);
            seam->has_closed |= is_box;
        }
    }
}

void spacing_mend(struct arena *arena, struct tree_node *root)
{
    mend(&(struct seam){arena, .last = ' '}, root);
}
