#include "web/text/notation.h"

#include "web/text/icon.h"
#include "web/text/measure.h"

/* Only its start, since nested elements may all ask for the same text. */
static struct str first_text(const struct tree_node *node)
{
    while (node && node->first)
        node = node->first;
    return node && node->is_text ? str_head(node->source, KIB) : STR("");
}

static bool starts_with_digit(const struct tree_node *node)
{
    struct str text = first_text(node);
    return text.len && ascii_is_digit(text.ptr[0]);
}

static struct str last_text(const struct tree_node *node)
{
    while (node && node->last)
        node = node->last;
    return node && node->is_text ? node->source : STR("");
}

static bool ends_with_digit(const struct tree_node *node)
{
    struct str text = last_text(node);
    return text.len && ascii_is_digit(text.ptr[text.len - 1]);
}

/* As in $19<sup>99</sup>. */
static bool is_cents(const struct tree_node *sup)
{
    struct str before = last_text(sup->previous);
    if (sup->text != 2 || !starts_with_digit(sup) || !ends_with_digit(sup) || !ends_with_digit(sup->previous))
        return false;
    while (before.len && (ascii_is_digit(before.ptr[before.len - 1]) || str_ends(before, STR(","))))
        before.len--;
    return str_ends(before, STR("$")) || str_ends(before, STR("£")) || str_ends(before, STR("€"));
}

/* As in <sup>3</sup>/<sub>4</sub>. */
static bool is_numerator(const struct tree_node *sup)
{
    const struct tree_node *bar = sup->next;
    return bar && bar->is_text && bar->text && bar->text <= sizeof "⁄" - 1 && bar->next &&
           bar->next->tag == HTML_SUB;
}

/* Two letters or more are an abbreviation: 1st, Mlle, TM. */
static bool is_exponent(struct str text)
{
    if (str_starts(text, STR("-")) || str_starts(text, STR("−")))
        return true;
    return text.len && (ascii_is_digit(text.ptr[0]) ||
                        (ascii_is_alpha(text.ptr[0]) && (text.len == 1 || !ascii_is_alpha(text.ptr[1]))));
}

/* Such as "n+1". A sign at either end, as in "-1" or the charge "2+", is no operator. */
static bool has_operator(const struct tree_node *sup)
{
    static const struct str operators[] = {STR_INIT("+"), STR_INIT("-"), STR_INIT("−"), STR_INIT("/")};
    TREE_EACH(node, sup) {
        struct str text = node->is_text ? str_skip(node->source, !node->previous) : STR("");
        text.len -= text.len && !node->next;
        for (size_t i = 0; i < COUNT_OF(operators); i++)
            if (str_find(text, operators[i]) != STR_NONE)
                return true;
    }
    return false;
}

static void surround(struct arena *arena, struct tree_node *element, const char *before, const char *after)
{
    if (*before)
        tree_insert(element->first, tree_new_text(arena, str_of(before)));
    if (*after)
        tree_append(element, tree_new_text(arena, str_of(after)));
}

static void spell_superscript(struct arena *arena, struct tree_node *sup)
{
    if (is_numerator(sup))
        surround(arena, sup, ends_with_digit(sup->previous) ? " " : "", "");
    else if (is_cents(sup))
        surround(arena, sup, ".", "");
    else if (is_exponent(first_text(sup)) && has_operator(sup))
        surround(arena, sup, "^(", ")");
    else if (is_exponent(first_text(sup)))
        surround(arena, sup, "^", starts_with_digit(sup->next) ? " " : "");
}

/* H2O is clear as it is. Only digits that would join other digits need a sign. */
static void spell_subscript(struct arena *arena, struct tree_node *sub)
{
    bool joins_next = ends_with_digit(sub) && starts_with_digit(sub->next);
    if (joins_next || (ends_with_digit(sub->previous) && starts_with_digit(sub)))
        surround(arena, sub, "_", joins_next ? " " : "");
}

/* Some authors type the marks as well. */
static void spell_quotation(struct arena *arena, struct tree_node *quotation)
{
    struct str marks = STR("\" ' “ ‘ „ « » 「");
    for (struct str mark; (mark = tree_next_name(&marks)).len;)
        if (str_starts(str_trim(first_text(quotation)), mark))
            return;
    if (!(quotation->holds & HOLDS_BLOCK))
        surround(arena, quotation, "“", "”");
}

static void spell_emoji(struct arena *arena, struct tree_node *image)
{
    struct str emoji = icon_emoji_of(arena, image);
    if (!emoji.len)
        return;
    image->tag = HTML_SPAN;
    tree_append(image, tree_new_text(arena, emoji));
}

void notation_spell_out(struct arena *arena, struct tree_node *root)
{
    for (struct tree_node *node = root; node; node = tree_following(node, root)) {
        if (node->tag == HTML_IMG)
            spell_emoji(arena, node);
        if (!node->text || !node->first)
            continue;
        if (node->tag == HTML_SUP && !node->links)
            spell_superscript(arena, node);
        else if (node->tag == HTML_SUB)
            spell_subscript(arena, node);
        else if (node->tag == HTML_Q)
            spell_quotation(arena, node);
    }
}
