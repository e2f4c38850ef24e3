/* selector_parse - read a selector by recursive descent, with the grammar of Selectors Level 4. */
#include <stdlib.h>

#include "web/html/selector_private.h"
#include "web/links/css.h"

enum { LONGEST_HEX_ESCAPE = 6, LARGEST_POSITION = 1000000000, SHOWN_IN_ERROR = 40 };

struct parser {
    struct selector *selector;
    struct str rest;
    size_t nesting;
    const struct selector_test *tests; /* of the compound that is being read */
    struct buf scratch;
    struct error *error;
};

static bool fail(struct parser *parser, const char *expected)
{
    if (!parser->rest.len)
        return error_set(parser->error, "%s is missing at the end", expected);
    return error_set(parser->error, "expected %s at \"%.*s\"", expected,
                     STR_ARG(str_head(parser->rest, SHOWN_IN_ERROR)));
}

static char peek(const struct parser *parser)
{
    return (char)(parser->rest.len ? parser->rest.ptr[0] : 0);
}

static void advance(struct parser *parser, size_t len)
{
    parser->rest = str_skip(parser->rest, len);
}

/* Takes `word`, in any case, if it comes next. */
static bool take(struct parser *parser, const char *word)
{
    bool is_next = str_starts_nocase(parser->rest, str_of(word));
    advance(parser, is_next ? strlen(word) : 0);
    return is_next;
}

static bool take_space(struct parser *parser)
{
    size_t len = parser->rest.len;
    while (ascii_is_space(peek(parser)))
        advance(parser, 1);
    return parser->rest.len < len;
}

/* Takes one character, or an escape such as "\:" or "\31 ". */
static void take_character(struct parser *parser)
{
    size_t digits = 0;
    if (take(parser, "\\"))
        for (; digits < LONGEST_HEX_ESCAPE && ascii_hex(peek(parser)) >= 0; digits++)
            advance(parser, 1);
    advance(parser, !digits || ascii_is_space(peek(parser)));
}

/* What has been taken since `start`, without its escapes. */
static struct str keep(struct parser *parser, const char *start)
{
    struct str text = css_unescape(&parser->scratch, str_between(start, parser->rest.ptr));
    return arena_copy(&parser->selector->arena, text);
}

static bool is_in_name(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || c == '-' || c == '_' || c == '\\' || c & 0x80;
}

static bool take_name(struct parser *parser, struct str *name)
{
    const char *start = parser->rest.ptr;
    if (!is_in_name(peek(parser)))
        return fail(parser, "a name");
    while (is_in_name(peek(parser)))
        take_character(parser);
    *name = keep(parser, start);
    return true;
}

static bool take_value(struct parser *parser, struct str *value)
{
    char quote = peek(parser);
    if (quote != '"' && quote != '\'')
        return is_in_name(quote) ? take_name(parser, value) : fail(parser, "a value in quotes");
    advance(parser, 1);
    const char *start = parser->rest.ptr;
    while (parser->rest.len && peek(parser) != quote)
        take_character(parser);
    *value = keep(parser, start);
    return take(parser, quote == '"' ? "\"" : "'") || fail(parser, "the closing quote");
}

static struct selector_test *add_test(struct parser *parser, struct selector_test value)
{
    struct selector_test *test = arena_alloc(&parser->selector->arena, sizeof *test);
    *test = value;
    test->next = parser->tests;
    parser->tests = test;
    parser->selector->counts_types |= test->of_type;
    return test;
}

/* ".note" is [class~=note], and "#top" is [id=top]. */
static bool take_shorthand(struct parser *parser, struct str attribute, char comparison)
{
    struct selector_test test = {.kind = SELECTOR_ATTRIBUTE, .name = attribute, .comparison = comparison};
    return take_name(parser, &add_test(parser, test)->value);
}

static bool take_attribute(struct parser *parser)
{
    static const char *const comparisons[] = {"=", "~=", "|=", "^=", "$=", "*="};
    struct selector_test *test = add_test(parser, (struct selector_test){.kind = SELECTOR_ATTRIBUTE});
    take_space(parser);
    if (!take_name(parser, &test->name))
        return false;
    take_space(parser);
    for (size_t i = 0; i < COUNT_OF(comparisons) && !test->comparison; i++)
        if (take(parser, comparisons[i]))
            test->comparison = comparisons[i][0];
    take_space(parser);
    if (test->comparison) {
        if (!take_value(parser, &test->value))
            return false;
        take_space(parser);
        test->ignores_case = !take(parser, "s") && take(parser, "i");
        take_space(parser);
    }
    return take(parser, "]") || fail(parser, "\"]\"");
}

static int take_sign(struct parser *parser)
{
    take_space(parser);
    return take(parser, "-") ? -1 : take(parser, "+");
}

/* Leaves `*number` alone if there are no digits. */
static bool take_number(struct parser *parser, int64_t *number)
{
    if (!ascii_is_digit(peek(parser)))
        return false;
    for (*number = 0; ascii_is_digit(peek(parser)); advance(parser, 1))
        *number = MIN(*number * 10 + peek(parser) - '0', LARGEST_POSITION);
    return true;
}

/* The argument of :nth-child(): "3", "odd", "2n+1" or "-n + 3". */
static bool take_position(struct parser *parser, struct selector_test *test)
{
    take_space(parser);
    test->offset = take(parser, "odd");
    if (test->offset || take(parser, "even")) {
        test->step = 2;
        return true;
    }
    int64_t sign = take_sign(parser) < 0 ? -1 : 1, number = 1;
    bool has_number = take_number(parser, &number);
    if (take(parser, "n")) {
        test->step = sign * number;
        sign = take_sign(parser);
        take_space(parser);
        has_number = !sign || take_number(parser, &number);
    }
    test->offset = sign * number;
    return has_number || fail(parser, "a position such as 3, odd or 2n+1");
}

static bool take_list(struct parser *parser, struct selector_set *list);

static const struct pseudo_class {
    const char *name; /* with "(" if it has an argument */
    enum selector_kind kind;
    bool from_end, of_type;
    bool is_only; /* both the first and the last */
} pseudo_classes[] = {
    {"not(", .kind = SELECTOR_NOT},
    {"is(", .kind = SELECTOR_IS},
    {"where(", .kind = SELECTOR_IS},
    {"root", .kind = SELECTOR_TYPE},
    {"empty", .kind = SELECTOR_EMPTY},
    {"nth-child(", .kind = SELECTOR_POSITION},
    {"nth-last-child(", SELECTOR_POSITION, .from_end = true},
    {"nth-of-type(", SELECTOR_POSITION, .of_type = true},
    {"nth-last-of-type(", SELECTOR_POSITION, .from_end = true, .of_type = true},
    {"first-child", .kind = SELECTOR_POSITION},
    {"last-child", SELECTOR_POSITION, .from_end = true},
    {"only-child", SELECTOR_POSITION, .is_only = true},
    {"first-of-type", SELECTOR_POSITION, .of_type = true},
    {"last-of-type", SELECTOR_POSITION, .from_end = true, .of_type = true},
    {"only-of-type", SELECTOR_POSITION, .of_type = true, .is_only = true},
};

static const struct pseudo_class *take_pseudo_name(struct parser *parser)
{
    const char *start = parser->rest.ptr;
    take(parser, ":");
    while (is_in_name(peek(parser)))
        advance(parser, 1);
    bool has_argument = take(parser, "(");
    struct str name = str_between(start, parser->rest.ptr);
    for (size_t i = 0; i < COUNT_OF(pseudo_classes); i++)
        if (str_equal_nocase(name, str_of(pseudo_classes[i].name)))
            return &pseudo_classes[i];
    error_format(parser->error,
                 "\":%.*s%s\" is not supported; these are: :not(), :is(), :where(), :root, :empty, and "
                 ":nth-child() with its relatives",
                 STR_ARG(str_head(name, SHOWN_IN_ERROR)), has_argument ? ")" : "");
    return NULL;
}

static bool take_pseudo_class(struct parser *parser)
{
    const struct pseudo_class *class = take_pseudo_name(parser);
    if (!class)
        return false;
    struct selector_test value = {.kind = class->kind, .name = STR("html"), .offset = 1};
    value.of_type = class->of_type;
    value.from_end = true;
    if (class->is_only)
        add_test(parser, value);
    value.from_end = class->from_end;
    struct selector_test *test = add_test(parser, value);
    if (!str_ends(str_of(class->name), STR("(")))
        return true;

    if (!(class->kind == SELECTOR_POSITION ? take_position(parser, test) : take_list(parser, &test->list)))
        return false;
    parser->tests = test;
    take_space(parser);
    return take(parser, ")") || fail(parser, "\")\"");
}

/* Reads one compound into `parser->tests`. */
static bool take_compound(struct parser *parser)
{
    size_t len = parser->rest.len;
    bool is_sound = true;
    parser->tests = NULL;
    if (!take(parser, "*") && is_in_name(peek(parser)))
        take_name(parser, &add_test(parser, (struct selector_test){.kind = SELECTOR_TYPE})->name);
    while (is_sound) {
        if (take(parser, "."))
            is_sound = take_shorthand(parser, STR("class"), '~');
        else if (take(parser, "#"))
            is_sound = take_shorthand(parser, STR("id"), '=');
        else if (take(parser, "["))
            is_sound = take_attribute(parser);
        else if (take(parser, ":"))
            is_sound = take_pseudo_class(parser);
        else
            return parser->rest.len < len || fail(parser, "a selector such as p, .class or #id");
    }
    return false;
}

/* SELECTOR_LEFTMOST if no compound follows. */
static enum selector_combinator take_combinator(struct parser *parser)
{
    bool has_space = take_space(parser);
    if (take(parser, ">"))
        return SELECTOR_CHILD;
    if (take(parser, "+"))
        return SELECTOR_NEXT_SIBLING;
    if (take(parser, "~"))
        return SELECTOR_LATER_SIBLING;
    bool is_end = !parser->rest.len || peek(parser) == ',' || peek(parser) == ')';
    return has_space && !is_end ? SELECTOR_DESCENDANT : SELECTOR_LEFTMOST;
}

static bool take_list(struct parser *parser, struct selector_set *list)
{
    struct selector *selector = parser->selector;
    if (parser->nesting++ > SELECTOR_MAX_NESTING)
        return error_set(parser->error, "parentheses are nested more than %d deep", SELECTOR_MAX_NESTING);
    struct selector_compound compound = {.combinator = SELECTOR_LEFTMOST};
    do {
        take_space(parser);
        if (!take_compound(parser))
            return false;
        if (selector->count == SELECTOR_MAX_COMPOUNDS)
            return error_set(parser->error, "it has more than %d parts", SELECTOR_MAX_COMPOUNDS);
        compound.tests = parser->tests;
        selector->compounds[selector->count] = compound;
        compound.left = selector->count++;
        compound.combinator = take_combinator(parser);
        if (compound.combinator == SELECTOR_LEFTMOST)
            selector_set_add(list, compound.left);
    } while (compound.combinator != SELECTOR_LEFTMOST || take(parser, ","));
    parser->nesting--;
    return true;
}

struct selector *selector_parse(struct str text, struct error *error)
{
    struct selector *selector = mem_zalloc(sizeof *selector);
    struct parser parser = {.selector = selector, .rest = text, .error = error};
    bool is_sound = take_list(&parser, &selector->list) && (!parser.rest.len || fail(&parser, "the end"));
    buf_free(&parser.scratch);
    if (is_sound)
        return selector;
    selector_free(selector);
    return NULL;
}

void selector_free(struct selector *selector)
{
    if (selector)
        arena_free(&selector->arena);
    free(selector);
}
