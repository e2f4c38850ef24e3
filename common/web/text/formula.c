#include "web/text/formula.h"

#include "web/html/entity.h"
#include "web/text/plain.h"

/* MathML's elements as TeX. Each "@" stands for the next child, and "*" for all the rest. */
static const char *const layouts[][2] = {
    {"msup", "@^{@}"},
    {"msub", "@_{@}"},
    {"msubsup", "@_{@}^{@}"},
    {"mfrac", "\\frac{@}{@}"},
    {"msqrt", "\\sqrt{*}"},
    {"mroot", "{@}^{1/{@}}"},
    {"mover", "@^{@}"},
    {"munder", "@_{@}"},
    {"munderover", "@_{@}^{@}"},
    {"mfenced", "(*)"},
    {"mtable", "\\begin{matrix}*\\end{matrix}"},
    {"mtr", "*\\\\ "},
    {"mtd", "*& "},
    {"mtext", "\\text{*}"},
    {"mspace", "\\ "},
    {"semantics", "@"},
    {"mphantom", ""},
};

static bool is_named(const struct tree_node *node, const char *name)
{
    struct str local = str_skip(node->name, str_find_char(node->name, ':') + 1);
    return str_equal_nocase(local, str_of(name));
}

static void add_mathml(struct buf *out, const struct tree_node *node)
{
    if (node->is_text) {
        buf_add(out, is_named(node->parent, "mtext") ? node->source : str_trim(node->source));
        return;
    }
    const char *layout = "*";
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        layout = is_named(node, layouts[i][0]) ? layouts[i][1] : layout;
    for (const struct tree_node *child = node->first; *layout; layout++) {
        if (*layout != '@' && *layout != '*') {
            buf_add_char(out, *layout);
            continue;
        }
        for (bool is_done = false; child && !is_done; child = child->next) {
            add_mathml(out, child);
            is_done = *layout == '@' && !child->is_text;
        }
    }
}

static void add_tex(struct buf *out, const struct tree_node *math)
{
    for (const struct tree_node *node = math; node; node = tree_following(node, math)) {
        if (is_named(node, "annotation") &&
            str_find_nocase(tree_attribute(node, STR("encoding")), STR("tex")) != STR_NONE &&
            !str_starts(tree_attribute(node, STR("encoding")), STR("text/"))) {
            plain_add_element(out, node, SIZE_MAX);
            return;
        }
    }
    struct buf scratch = {0};
    buf_add(out, entity_view(&scratch, tree_attribute(math, STR("alttext")), ENTITY_IN_ATTRIBUTE));
    buf_free(&scratch);
    if (!out->len)
        add_mathml(out, math);
}

/* These hold a formula twice: as MathML for screen readers, and as a picture or as boxes for the eye. */
static bool is_wrapper(const struct tree_node *element)
{
    if (element->tag == HTML_UNKNOWN)
        return is_named(element, "mjx-container");
    return element->tag == HTML_SPAN &&
           (tree_has_class(element, STR("katex")) || tree_has_class(element, STR("mwe-math-element")));
}

static const struct tree_node *find_math(const struct tree_node *element)
{
    if (element->tag == HTML_MATH)
        return element;
    if (!is_wrapper(element))
        return NULL;
    TREE_EACH(child, element) {
        const struct tree_node *inner =
            child->first && child->first->is_text ? child->first->next : child->first;
        if (inner && inner->tag == HTML_MATH)
            return inner;
    }
    return NULL;
}

/* TeX ignores spaces, so one after "<" or "]" keeps Markdown from seeing a tag or a link there. */
static void add_safely(struct buf *out, struct str tex)
{
    for (size_t i = 0; i < tex.len; i++) {
        char c = tex.ptr[i], next = (char)(i + 1 < tex.len ? tex.ptr[i + 1] : '$');
        buf_add_char(out, (char)(c == '`' ? '\'' : c));
        if ((c == '<' && next != ' ') || (c == ']' && (next == '(' || next == ':')))
            buf_add_char(out, ' ');
    }
}

static struct str dress(struct arena *arena, struct str tex, bool is_display)
{
    struct buf line = {0}, out = {0};
    plain_add_line(&line, tex);
    struct str bare = buf_str(&line), wrapper = STR("{\\displaystyle ");
    if (str_starts(bare, wrapper) && str_ends(bare, STR("}")))
        bare = str_trim(str_skip(str_head(bare, bare.len - 1), wrapper.len));
    size_t dollars = bare.len ? 1 + (size_t)is_display : 0;
    buf_add_repeated(&out, '$', dollars);
    add_safely(&out, bare);
    buf_add_repeated(&out, '$', dollars);
    struct str text = arena_copy(arena, buf_str(&out));
    buf_free(&line);
    buf_free(&out);
    return text;
}

static void become_formula(struct arena *arena, struct tree_node *node, struct str tex, bool is_display)
{
    struct str text = dress(arena, tex, is_display);
    node->tag = HTML_MATH;
    node->first = node->last = NULL;
    if (text.len)
        tree_append(node, tree_new_text(arena, text));
}

/* Sphinx, Pandoc and MkDocs leave "\(x\)" or "\[x\]" in an element of some class, for MathJax to set. */
static bool convert_text(struct arena *arena, struct tree_node *node)
{
    struct str text = str_trim(node->source);
    bool is_display = str_starts(text, STR("\\["));
    if (!(is_display || str_starts(text, STR("\\("))) ||
        !str_ends(text, is_display ? STR("\\]") : STR("\\)")))
        return false;
    const struct tree_node *parent = node->parent;
    if (parent->source.len > KIB ||
        !(tree_has_class(parent, STR("math")) || tree_has_class(parent, STR("arithmatex"))))
        return false;
    node->is_text = false;
    node->source = STR("");
    become_formula(arena, node, str_skip(str_head(text, text.len - 2), 2), is_display);
    return true;
}

bool formula_convert(struct arena *arena, struct tree_node *node)
{
    if (node->is_text)
        return convert_text(arena, node);
    struct str type = node->tag == HTML_SCRIPT ? tree_attribute(node, STR("type")) : STR("");
    const struct tree_node *math = find_math(node);
    if (!math && !str_starts(type, STR("math/tex")))
        return false;
    struct buf tex = {0};
    if (math)
        add_tex(&tex, math);
    else
        plain_add_element(&tex, node, SIZE_MAX);
    bool is_display =
        math ? str_equal(tree_attribute(math, STR("display")), STR("block")) : str_ends(type, STR("display"));
    become_formula(arena, node, buf_str(&tex), is_display);
    buf_free(&tex);
    return true;
}
