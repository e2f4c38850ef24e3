#include "web/text/visible.h"

#include "base/map.h"
#include "web/text/cue.h"
#include "web/text/formula.h"
#include "web/text/icon.h"
#include "web/text/measure.h"
#include "web/text/purpose.h"
#include "web/text/spacing.h"

/* In bytes other than space. */
enum { A_SIGN = 3, A_LINE = 40, A_FEW_LINES = 200 };

/* Where several apply, the last in this list wins. */
enum visibility {
    SHOWN,
    UNSPOKEN, /* aria-hidden: screen readers pass over it, but it may well be on the screen */
    HIDDEN,   /* until a script shows it */
    SPOKEN,   /* only for screen readers */
    UNREAD,   /* never prose */
};

/* clang-format off */
static const uint8_t by_tag[HTML_TAG_COUNT] = {
    [HTML_NOSCRIPT] = HIDDEN,
    [HTML_SCRIPT] = UNREAD, [HTML_STYLE] = UNREAD, [HTML_TEMPLATE] = UNREAD, [HTML_TITLE] = UNREAD,
    [HTML_IFRAME] = UNREAD, [HTML_NOEMBED] = UNREAD, [HTML_NOFRAMES] = UNREAD, [HTML_SVG] = UNREAD,
    [HTML_CANVAS] = UNREAD, [HTML_AUDIO] = UNREAD, [HTML_VIDEO] = UNREAD, [HTML_SELECT] = UNREAD,
    [HTML_DATALIST] = UNREAD, [HTML_TEXTAREA] = UNREAD, [HTML_BUTTON] = UNREAD,
    [HTML_RT] = UNREAD, [HTML_RP] = UNREAD, [HTML_RTC] = UNREAD, /* how to say the word before them */
};

#define CLASS(name, visibility) {STR_INIT(name), visibility}
static const struct {
    struct str name;
    enum visibility visibility;
} classes[] = {
    CLASS("hidden", HIDDEN), CLASS("d-none", HIDDEN), CLASS("mobile-only", HIDDEN), CLASS("mobileonly", HIDDEN),
    CLASS("w-condition-invisible", HIDDEN), CLASS("hide", HIDDEN), CLASS("is-hidden", HIDDEN), CLASS("u-hidden", HIDDEN),
    CLASS("screen-reader-text", SPOKEN), CLASS("show-for-sr", SPOKEN), CLASS("offscreen", SPOKEN),
    CLASS("a-offscreen", SPOKEN), CLASS("element-invisible", SPOKEN),
    CLASS("skip-link", UNREAD), CLASS("headerlink", UNREAD), CLASS("mw-editsection", UNREAD),
    CLASS("mw-jump-link", UNREAD), CLASS("linenos", UNREAD), CLASS("lineno", UNREAD),
    CLASS("line-number", UNREAD), CLASS("lnt", UNREAD), CLASS("material-icons", UNREAD),
    CLASS("material-symbols-outlined", UNREAD), CLASS("MathJax_Preview", UNREAD), CLASS("MathJax", UNREAD),
};

/* Design systems put a prefix of their own before these, as in "govuk-visually-hidden". */
static const struct str spoken_endings[] = {
    STR_INIT("sr-only"), STR_INIT("sronly"), STR_INIT("visible-sr"), STR_INIT("screen-reader-only"),
    STR_INIT("visually-hidden"), STR_INIT("visuallyhidden"), STR_INIT("hiddenvisually"),
};
/* clang-format on */

struct sight {
    struct arena *arena;
    struct map controlled; /* the ids of the panels that some button or tab opens */
};

/* "not-sr-only" undoes it, and "md:sr-only" holds only on some screens. */
static bool is_only_spoken(struct str class)
{
    char last = class.ptr[class.len - 1];
    for (size_t i = 0; i < COUNT_OF(spoken_endings); i++) {
        struct str ending = spoken_endings[i];
        if (last == ending.ptr[ending.len - 1] && class.len >= ending.len &&
            str_equal_nocase(str_skip(class, class.len - ending.len), ending))
            return !str_starts(class, STR("not-")) && str_find_char(class, ':') == STR_NONE;
    }
    return false;
}

static enum visibility by_class(struct str value)
{
    /* "hidden md:block", "d-none d-lg-block" and "hide show-for-large" are shown on a wide screen. */
    bool is_responsive = str_find_char(value, ':') != STR_NONE;
    enum visibility visibility = SHOWN;
    for (struct str class; (class = tree_next_name(&value)).len;) {
        is_responsive |=
            str_ends(class, STR("-block")) || str_ends(class, STR("-flex")) || str_starts(class, STR("show"));
        if (is_only_spoken(class))
            visibility = MAX(visibility, SPOKEN);
        for (size_t i = 0; i < COUNT_OF(classes); i++)
            if (class.ptr[0] == classes[i].name.ptr[0] && str_equal(class, classes[i].name))
                visibility = MAX(visibility, classes[i].visibility);
    }
    return visibility == HIDDEN && is_responsive ? SHOWN : visibility;
}

static bool style_hides(struct str style)
{
    while (style.len) {
        struct str value = str_cut(&style, ';'), property = str_trim(str_cut(&value, ':'));
        value = str_trim(str_cut(&value, '!'));
        if ((str_equal_nocase(property, STR("display")) && str_equal_nocase(value, STR("none"))) ||
            (str_equal_nocase(property, STR("visibility")) && str_equal_nocase(value, STR("hidden"))))
            return true;
    }
    return false;
}

static enum visibility by_attribute(struct str name, struct str value)
{
    if (str_equal_nocase(name, STR("class")))
        return by_class(value);
    if (str_equal_nocase(name, STR("aria-hidden")))
        return str_equal_nocase(value, STR("true")) ? UNSPOKEN : SHOWN;
    bool hides = (str_equal_nocase(name, STR("hidden")) && !str_equal_nocase(value, STR("until-found"))) ||
                 (str_equal_nocase(name, STR("role")) && str_equal(value, STR("tooltip"))) ||
                 (str_equal_nocase(name, STR("style")) && style_hides(value));
    return hides ? HIDDEN : SHOWN;
}

/* A link to a place, whose whole text is a sign. */
static bool is_permalink(const struct tree_node *link)
{
    static const struct str signs[] = {STR_INIT("¶"), STR_INIT("§"), STR_INIT("#"),      STR_INIT("🔗"),
                                       STR_INIT("⚓"), STR_INIT("↩"), STR_INIT("↩\ufe0e")};
    const struct tree_node *inner = link;
    while (inner->first && inner->first == inner->last)
        inner = inner->first;
    for (size_t i = 0; inner->is_text && i < COUNT_OF(signs); i++)
        if (str_equal(str_trim(inner->source), signs[i]))
            return str_find_char(tree_attribute(link, STR("href")), '#') != STR_NONE;
    return false;
}

/* Whether it, or its parent, is named as part of some tabs or an accordion. A parent is asked for each of its
 * children, so one with very long attributes is not. */
static bool is_in_fold(const struct tree_node *element)
{
    const struct tree_node *parent = element->parent;
    uint64_t cues = cue_of_element(element) | (parent->source.len < KIB ? cue_of_element(parent) : 0);
    return cues & CUE_BIT(FOLD) && !(cues & (CUE_BIT(MENU) | CUE_BIT(OVERLAY)));
}

static bool is_control(const struct tree_node *element)
{
    return element->tag == HTML_BUTTON ||
           (element->tag == HTML_LABEL && tree_has_attribute(element, STR("for")));
}

static bool is_title(const struct tree_node *element)
{
    return tree_heading_level(element) || element->tag == HTML_DT;
}

/* As the "Copy" button after a heading's words does. */
static bool follows_text(const struct tree_node *node)
{
    const struct tree_node *before = node->previous;
    if (before && before->is_text && !str_trim(before->source).len)
        before = before->previous;
    return before && (before->is_text || before->first);
}

/* Whether a button or a label is the title of a panel, such as a question in a FAQ. */
static bool is_panel_title(const struct tree_node *control)
{
    if (is_title(control->parent))
        return !follows_text(control);
    if (tree_has_attribute(control, STR("aria-haspopup")))
        return false;
    return str_equal(tree_attribute(control, STR("role")), STR("tab")) ||
           tree_has_attribute(control, STR("aria-expanded")) ||
           tree_has_attribute(control, STR("aria-controls")) || is_in_fold(control);
}

/* A button that holds a paragraph is content that can be clicked, such as a response in Redoc's API manuals.
 */
static bool is_content_button(const struct tree_node *control)
{
    if (control->tag != HTML_BUTTON || tree_has_attribute(control, STR("aria-haspopup")))
        return false;
    const struct tree_node *node = control;
    while (node && node->tag != HTML_P)
        node = tree_following(node, control);
    return node != NULL;
}

static bool names_a_panel(struct str attribute)
{
    return str_equal(attribute, STR("aria-controls")) || str_equal(attribute, STR("data-target")) ||
           str_equal(attribute, STR("data-bs-target"));
}

/* A quick test by the first letter, which data-* and most other attributes fail. */
static bool may_matter(struct str name)
{
    char first = ascii_lower(name.ptr[0]);
    return first == 'c' || first == 'i' || first == 'r' || first == 'a' || first == 's' || first == 'h';
}

/* Also sets the element's purpose, so that its attributes are read only once. */
static enum visibility visibility_of(struct sight *sight, struct tree_node *element)
{
    enum visibility visibility = by_tag[element->tag];
    if (element->tag == HTML_A && is_permalink(element))
        return UNREAD;
    if (is_control(element))
        visibility = is_panel_title(element) || is_content_button(element) ? SHOWN : UNREAD;
    if (element->tag == HTML_TEMPLATE && tree_has_attribute(element, STR("shadowrootmode")))
        visibility = SHOWN;
    enum purpose purpose = purpose_of_tag(element->tag);
    struct str rest = element->source;
    for (struct html_attribute attribute; visibility != UNREAD && html_next_attribute(&rest, &attribute);) {
        if (may_matter(attribute.name)) {
            enum visibility seen = by_attribute(attribute.name, attribute.value);
            enum purpose claimed = purpose_of_attribute(element, attribute.name, attribute.value);
            visibility = MAX(visibility, seen);
            purpose = MAX(purpose, claimed);
        }
        if (names_a_panel(attribute.name))
            map_put(&sight->controlled, str_skip(attribute.value, str_starts(attribute.value, STR("#"))),
                    element);
    }
    element->purpose = (uint8_t)purpose;
    return visibility;
}

/* A table that compares products often has nothing but an icon in a cell. */
static void fill_empty_cell(struct arena *arena, struct tree_node *cell, struct str mark)
{
    measure_tree(cell);
    if (measure_is_empty(cell))
        tree_append(cell, tree_new_text(arena, mark));
}

/* Removes what is never read, and marks what is hidden as dropped. */
static void classify(struct sight *sight, struct tree_node *parent)
{
    TREE_EACH(node, parent) {
        if (formula_convert(sight->arena, node) || node->is_text)
            continue;
        node->visibility = (uint8_t)(node->is_selected ? SHOWN : visibility_of(sight, node));
        if (node->visibility == UNREAD) {
            tree_remove(node);
            continue;
        }
        node->is_dropped = node->visibility != SHOWN;
        if (node->tag == HTML_AMP_IMG) {
            node->tag = HTML_IMG;
            node->first = node->last = NULL; /* its placeholder and its fallback */
        }
        if (is_control(node) && tree_is_block(parent) && !is_title(parent) && parent->tag != HTML_P)
            node->tag = HTML_SUMMARY; /* which is also the title of a panel, and has a line of its own */
        struct str mark = node->tag == HTML_TD ? icon_mark_in(node) : STR("");
        classify(sight, node);
        if (mark.len)
            fill_empty_cell(sight->arena, node, mark);
    }
}

static bool is_question(const struct tree_node *element)
{
    const struct tree_node *node = is_title(element) && !element->is_dropped ? element : NULL;
    while (node && !node->is_text) {
        node = node->last;
        while (node && (!node->text || node->is_dropped))
            node = node->previous;
    }
    return node && node->source.len < KIB && str_ends(str_trim(node->source), STR("?"));
}

static bool is_closed_panel(const struct sight *sight, const struct tree_node *element)
{
    if (!element->text || element->tag == HTML_NOSCRIPT || element->purpose == PURPOSE_LANDMARK ||
        !(tree_is_block(element) || element->holds & HOLDS_BLOCK))
        return false;
    struct str id = tree_attribute(element, STR("id"));
    const struct tree_node *title = measure_neighbour(element, false);
    return (id.len && map_get(&sight->controlled, id)) ||
           str_equal(tree_attribute(element, STR("role")), STR("tabpanel")) || is_in_fold(element) ||
           (title && title->text < A_FEW_LINES &&
            (tree_has_attribute(title, STR("aria-expanded")) || is_question(title)));
}

/* Such as "$9". A bare number is more often that of a line or a step. */
static bool is_price(const struct tree_node *element)
{
    struct str text = element->first && element->first->is_text ? str_trim(element->first->source) : STR("");
    return text.len > 1 && ascii_is_digit(text.ptr[0]) != ascii_is_digit(text.ptr[text.len - 1]);
}

/* aria-hidden is put on icons, on closed dialogs and on copies, but also on a price or a word whose spoken
 * form stands beside it. */
static bool is_on_screen(const struct tree_node *element)
{
    if (element->tag == HTML_IMG)
        return true;
    if (element->tag == HTML_I ||
        str_find_nocase(tree_attribute(element, STR("class")), STR("icon")) != STR_NONE)
        return false;
    for (int after = 0; after <= 1; after++) {
        const struct tree_node *neighbour = measure_neighbour(element, after);
        if (neighbour && neighbour->visibility == SPOKEN)
            return true;
        if (neighbour && !neighbour->is_dropped && neighbour->text == element->text)
            return false;
    }
    bool is_block = tree_is_block(element) || element->holds & HOLDS_BLOCK;
    return (element->text > A_SIGN || is_price(element)) && (element->text < A_LINE || !is_block);
}

/* Some pages hide all that they have until a script has run or a dialog is closed, or have it only within
 * <noscript>. `shown` is the prose that is not hidden. */
static bool is_the_page(const struct tree_node *element, uint32_t shown)
{
    if (element->holds & HOLDS_MAIN)
        return element->visibility == UNSPOKEN || shown < element->text;
    if (element->visibility == UNSPOKEN && element->holds & HOLDS_TITLE)
        return shown < measure_prose(element);
    return shown < A_LINE ? element->text > A_FEW_LINES + shown
                          : shown < A_FEW_LINES && measure_prose(element) > 10 * shown;
}

/* An image that a script would load is often repeated in a <noscript>, after a placeholder. */
static void take_fallback_image(struct tree_node *noscript)
{
    struct tree_node *before = noscript->previous;
    if (before && before->is_text && !before->text)
        before = before->previous;
    if (before && before->tag == HTML_IMG && noscript->holds & HOLDS_IMAGE && !noscript->text) {
        before->is_dropped = true;
        noscript->is_dropped = false;
    }
}

static void reveal(const struct sight *sight, struct tree_node *parent, uint32_t shown)
{
    if (parent->purpose == PURPOSE_MAIN)
        shown = MIN(shown, measure_prose(parent));
    TREE_EACH(node, parent) {
        if (node->visibility == UNSPOKEN || node->visibility == HIDDEN)
            node->is_dropped = !is_the_page(node, shown) && !is_closed_panel(sight, node) &&
                               !(node->visibility == UNSPOKEN && is_on_screen(node));
        if (node->tag == HTML_NOSCRIPT)
            take_fallback_image(node);
        if (!node->is_dropped)
            reveal(sight, node, shown);
    }
}

void visible_keep(struct arena *arena, struct tree_node *root)
{
    struct sight sight = {.arena = arena};
    classify(&sight, root);
    measure_tree(root);
    reveal(&sight, root, measure_prose(root));
    map_free(&sight.controlled);
    measure_remove_dropped(root);
    measure_tree(root);
    spacing_mend(arena, root);
}
