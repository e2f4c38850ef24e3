/* selector - match from the top down. For each element we work out the set of compounds that it matches, with
 * all to their left, from the sets of its parent, its ancestors and its earlier siblings. */
#include "base/map.h"
#include "web/html/entity.h"
#include "web/html/selector_private.h"

struct search {
    const struct selector *selector;
    selector_callback *found;
    void *context;
    struct buf scratch;
};

/* How many siblings come up to and including an element, and how many there are in all. */
struct position {
    int64_t index, count;
};

struct place {
    struct position among_all, among_type;
    struct selector_set related[SELECTOR_LEFTMOST]; /* what has matched, for each combinator */
};

static bool set_has(const struct selector_set *set, size_t compound)
{
    return set->words[compound / 64] >> compound % 64 & 1;
}

static bool sets_meet(const struct selector_set *a, const struct selector_set *b)
{
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(a->words); i++)
        common |= a->words[i] & b->words[i];
    return common;
}

static void set_join(struct selector_set *set, const struct selector_set *other)
{
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] |= other->words[i];
}

static bool is_wanted(const struct selector_test *test, struct str value)
{
    return test->ignores_case ? str_equal_nocase(value, test->value) : str_equal(value, test->value);
}

static bool value_passes(const struct selector_test *test, struct str value)
{
    size_t len = test->value.len;
    switch (test->comparison) {
    case '=':
        return is_wanted(test, value);
    case '~':
        for (struct str name; (name = tree_next_name(&value)).len;)
            if (is_wanted(test, name))
                return true;
        return false;
    case '|':
        return is_wanted(test, str_head(value, len)) && (value.len == len || value.ptr[len] == '-');
    case '^':
        return len && is_wanted(test, str_head(value, len));
    case '$':
        return len && value.len >= len && is_wanted(test, str_skip(value, value.len - len));
    case '*':
        return len && (test->ignores_case ? str_find_nocase : str_find)(value, test->value) != STR_NONE;
    default:
        return true;
    }
}

static bool attribute_passes(struct search *search, const struct selector_test *test,
                             const struct tree_node *element)
{
    struct str value;
    return html_find_attribute(&(struct html_token){.attributes = element->source}, test->name, &value) &&
           value_passes(test, entity_view(&search->scratch, value, ENTITY_IN_ATTRIBUTE));
}

static bool position_passes(const struct selector_test *test, const struct position *position)
{
    int64_t index = test->from_end ? position->count + 1 - position->index : position->index;
    int64_t distance = index - test->offset;
    return test->step ? distance % test->step == 0 && distance / test->step >= 0 : distance == 0;
}

/* `matched` has the element's results for the compounds that come before this test's. */
static bool passes(struct search *search, const struct selector_test *test, const struct tree_node *element,
                   const struct place *place, const struct selector_set *matched)
{
    switch (test->kind) {
    case SELECTOR_TYPE:
        return str_equal_nocase(element->name, test->name);
    case SELECTOR_ATTRIBUTE:
        return attribute_passes(search, test, element);
    case SELECTOR_POSITION:
        return position_passes(test, test->of_type ? &place->among_type : &place->among_all);
    case SELECTOR_EMPTY:
        return !element->first;
    default:
        return sets_meet(matched, &test->list) == (test->kind == SELECTOR_IS);
    }
}

static struct selector_set match(struct search *search, const struct tree_node *element,
                                 const struct place *place)
{
    struct selector_set matched = {0};
    for (size_t i = 0; i < search->selector->count; i++) {
        const struct selector_compound *compound = &search->selector->compounds[i];
        if (compound->combinator != SELECTOR_LEFTMOST &&
            !set_has(&place->related[compound->combinator], compound->left))
            continue;
        const struct selector_test *test = compound->tests;
        while (test && passes(search, test, element, place, &matched))
            test = test->next;
        if (!test)
            selector_set_add(&matched, i);
    }
    return matched;
}

/* A position for each name among some siblings. */
struct types {
    struct map positions;
    struct arena arena;
};

static struct position *position_in_type(struct types *types, struct str name)
{
    struct position *position = map_get(&types->positions, name);
    if (!position)
        map_put(&types->positions, name, position = arena_zalloc(&types->arena, sizeof *position));
    return position;
}

/* Searches `first`, its later siblings and all that they hold. False if the callback has stopped it. */
static bool search_siblings(struct search *search, struct tree_node *first, struct place place)
{
    struct types types = {0};
    bool counts_types = search->selector->counts_types, goes_on = true;
    for (const struct tree_node *node = first; node; node = node->next) {
        place.among_all.count += !node->is_text;
        if (counts_types && !node->is_text)
            position_in_type(&types, node->name)->count++;
    }
    for (struct tree_node *node = first; node && goes_on; node = node->next) {
        if (node->is_text)
            continue;
        place.among_all.index++;
        if (counts_types) {
            struct position *position = position_in_type(&types, node->name);
            position->index++;
            place.among_type = *position;
        }
        struct selector_set matched = match(search, node, &place);
        place.related[SELECTOR_NEXT_SIBLING] = matched;
        set_join(&place.related[SELECTOR_LATER_SIBLING], &matched);
        goes_on = !sets_meet(&matched, &search->selector->list) || search->found(search->context, node);

        struct place below = {.related = {[SELECTOR_DESCENDANT] = matched, [SELECTOR_CHILD] = matched}};
        set_join(&below.related[SELECTOR_DESCENDANT], &place.related[SELECTOR_DESCENDANT]);
        if (goes_on && node->first && node->tag != HTML_TEMPLATE)
            goes_on = search_siblings(search, node->first, below);
    }
    map_free(&types.positions);
    arena_free(&types.arena);
    return goes_on;
}

void selector_each(const struct selector *selector, const struct tree *tree, selector_callback *found,
                   void *context)
{
    struct search search = {.selector = selector, .found = found, .context = context};
    search_siblings(&search, tree->html, (struct place){0});
    buf_free(&search.scratch);
}

static bool keep_first(void *context, struct tree_node *element)
{
    *(struct tree_node **)context = element;
    return false;
}

struct tree_node *selector_first(const struct selector *selector, const struct tree *tree)
{
    struct tree_node *first = NULL;
    selector_each(selector, tree, keep_first, &first);
    return first;
}
