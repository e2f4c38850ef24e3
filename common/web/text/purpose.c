#include "web/text/purpose.h"

/* clang-format off */
static const uint8_t by_tag[HTML_TAG_COUNT] = {
    [HTML_MAIN] = PURPOSE_MAIN, [HTML_ARTICLE] = PURPOSE_ARTICLE, [HTML_ASIDE] = PURPOSE_SIDEBAR,
    [HTML_HEADER] = PURPOSE_HEADER, [HTML_FOOTER] = PURPOSE_FOOTER,
    [HTML_NAV] = PURPOSE_LANDMARK, [HTML_SEARCH] = PURPOSE_LANDMARK, [HTML_DIALOG] = PURPOSE_LANDMARK,
};
/* clang-format on */

struct claim {
    struct str word;
    enum purpose purpose;
};

#define CLAIM(word, purpose)              \
    {                                     \
        STR_INIT(word), PURPOSE_##purpose \
    }

static const struct claim roles[] = {
    CLAIM("main", MAIN),         CLAIM("article", ARTICLE),      CLAIM("note", NOTE),
    CLAIM("doc-footnote", NOTE), CLAIM("doc-endnotes", NOTE),    CLAIM("complementary", SIDEBAR),
    CLAIM("banner", HEADER),     CLAIM("contentinfo", LANDMARK), CLAIM("navigation", LANDMARK),
    CLAIM("search", LANDMARK),   CLAIM("menu", LANDMARK),        CLAIM("menubar", LANDMARK),
    CLAIM("toolbar", LANDMARK),  CLAIM("dialog", LANDMARK),      CLAIM("alertdialog", LANDMARK),
};

/* Whole classes and ids of blocks, without their separators: "card-header" is not the site's. */
static const struct claim names[] = {
    CLAIM("content", CONTENT),   CLAIM("main", CONTENT),        CLAIM("maincontent", CONTENT),
    CLAIM("header", HEADER),     CLAIM("siteheader", HEADER),   CLAIM("pageheader", HEADER),
    CLAIM("mainheader", HEADER), CLAIM("globalheader", HEADER), CLAIM("topbar", HEADER),
    CLAIM("banner", HEADER),     CLAIM("ad", CLUTTER),          CLAIM("modal", CLUTTER),
    CLAIM("respond", CLUTTER),   CLAIM("widgetarea", SIDEBAR),  CLAIM("skiplinks", MENU),
    CLAIM("sharedaddy", MENU),
};

/* How those names end, in one word or several: "rightsidebar", "cookie-banner". */
/* clang-format off */
static const struct claim endings[] = {
    CLAIM("nav", MENU), CLAIM("navbar", MENU), CLAIM("navbox", MENU), CLAIM("navigation", MENU),
    CLAIM("navheader", MENU), CLAIM("navfooter", MENU), CLAIM("navlinks", MENU), CLAIM("menu", MENU),
    CLAIM("menubar", MENU), CLAIM("toolbar", MENU), CLAIM("breadcrumb", MENU), CLAIM("breadcrumbs", MENU),
    CLAIM("pagination", MENU), CLAIM("pager", MENU), CLAIM("share", MENU), CLAIM("sharing", MENU),
    CLAIM("social", MENU), CLAIM("related", MENU), CLAIM("catlinks", MENU), CLAIM("buttons", MENU),
    CLAIM("logo", BRAND), CLAIM("tagline", BRAND), CLAIM("branding", BRAND), CLAIM("masthead", HEADER),
    CLAIM("footer", FOOTER), CLAIM("sidebar", SIDEBAR), CLAIM("toc", CONTENTS),
    CLAIM("tableofcontents", CONTENTS), CLAIM("footnote", NOTE), CLAIM("footnotes", NOTE),
    CLAIM("footnotelist", NOTE), CLAIM("admonition", NOTE), CLAIM("callout", NOTE), CLAIM("advert", CLUTTER),
    CLAIM("advertisement", CLUTTER), CLAIM("adsbygoogle", CLUTTER), CLAIM("cookiebanner", CLUTTER),
    CLAIM("cookiebar", CLUTTER), CLAIM("cookienotice", CLUTTER), CLAIM("cookieconsent", CLUTTER),
    CLAIM("cookiepopup", CLUTTER), CLAIM("cookiemessage", CLUTTER), CLAIM("cookiewarning", CLUTTER),
    CLAIM("consentbanner", CLUTTER), CLAIM("consentsdk", CLUTTER), CLAIM("gdprbanner", CLUTTER),
    CLAIM("newslettersignup", CLUTTER), CLAIM("commentform", CLUTTER), CLAIM("searchform", CLUTTER),
    CLAIM("searchbox", CLUTTER),
};
/* clang-format on */

/* Such a name tells the state of a wrapper, or a topic: "has-sidebar", "tag-social". */
static const struct str qualifiers[] = {
    STR_INIT("has"),    STR_INIT("with"), STR_INIT("without"),  STR_INIT("no"),
    STR_INIT("and"),    STR_INIT("is"),   STR_INIT("show"),     STR_INIT("hide"),
    STR_INIT("layout"), STR_INIT("tag"),  STR_INIT("category"),
};

enum {
    MAX_NAME = 48,      /* longer ones are generated, or are sentences */
    HEADING_REACH = 16, /* the nodes among which an element's own heading is found */
};

/* A class or an id in lower case, without anything but its letters. */
struct name {
    char letters[MAX_NAME];
    size_t len;
    size_t word_ends[MAX_NAME], words;
};

static void read_name(struct name *name, struct str text)
{
    name->len = name->words = 0;
    text = str_head(text, MAX_NAME);
    for (size_t i = 0; i < text.len; i++) {
        if (!ascii_is_alpha(text.ptr[i]))
            continue;
        name->letters[name->len++] = ascii_lower(text.ptr[i]);
        bool is_last = i + 1 == text.len || !ascii_is_alpha(text.ptr[i + 1]);
        if (is_last || (text.ptr[i] >= 'a' && text.ptr[i + 1] <= 'Z'))
            name->word_ends[name->words++] = name->len;
    }
}

static enum purpose look_up(const struct claim *claims, size_t count, struct str word)
{
    for (size_t i = 0; i < count; i++)
        if (str_equal(word, claims[i].word))
            return claims[i].purpose;
    return PURPOSE_NONE;
}

/* For each last letter of an ending, a bit for each letter that can come before it. Most words fail this. */
static uint32_t last_pairs[32];

__attribute__((constructor)) static void fill_last_pairs(void)
{
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *end = endings[i].word.ptr + endings[i].word.len;
        last_pairs[end[-1] % 32] |= 1U << end[-2] % 32;
    }
}

/* "navheader" and "navfooter" come before "footer" in the table, so the first match is the best. */
static enum purpose look_up_ending(struct str letters)
{
    const char *end = letters.ptr + letters.len;
    if (letters.len < 2 || !(last_pairs[end[-1] % 32] >> end[-2] % 32 & 1))
        return PURPOSE_NONE;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (end[-1] == endings[i].word.ptr[endings[i].word.len - 1] && str_ends(letters, endings[i].word))
            return endings[i].purpose;
    return PURPOSE_NONE;
}

static bool is_qualifier(struct str word)
{
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (str_equal(word, qualifiers[i]))
            return true;
    return false;
}

static enum purpose purpose_of_name(const struct name *name)
{
    enum purpose purpose = look_up(names, COUNT_OF(names), (struct str){name->letters, name->len});
    for (size_t i = 0; i < name->words; i++) {
        enum purpose claimed = look_up_ending((struct str){name->letters, name->word_ends[i]});
        bool is_mention = i + 1 < name->words && claimed != PURPOSE_CLUTTER;
        if (is_mention && claimed)
            claimed = claimed == PURPOSE_CONTENTS || claimed == PURPOSE_NOTE ? PURPOSE_NONE : PURPOSE_WRAPPER;
        purpose = MAX(purpose, claimed);
    }
    for (size_t i = 0, start = 0; purpose && i < name->words; start = name->word_ends[i++])
        if (is_qualifier(str_between(name->letters + start, name->letters + name->word_ends[i])))
            return PURPOSE_NONE;
    return purpose;
}

/* Generators make ids from headings, and a section called "The File menu" is no menu. */
static bool is_named_after_heading(const struct tree_node *element, const struct name *id)
{
    struct str word =
        str_skip((struct str){id->letters, id->len}, id->words > 1 ? id->word_ends[id->words - 2] : 0);
    const struct tree_node *node = element, *heading = NULL;
    for (int i = 0; node && i < HEADING_REACH;
         i++, node = tree_following(node, heading ? heading : element)) {
        if (!heading && tree_heading_level(node))
            heading = node;
        if (heading && node->is_text && str_find_nocase(str_head(node->source, KIB), word) != STR_NONE)
            return true;
    }
    return false;
}

/* Elsewhere these names mean other things: <tr class="header">, <dt id="menu">. */
static bool is_container(const struct tree_node *element)
{
    enum html_tag tag = element->tag;
    if (tag == HTML_TR || tag == HTML_TH || tag == HTML_THEAD || tag == HTML_DT || tag == HTML_LI)
        return false;
    return tag == HTML_IMG ||
           (tree_is_block(element) && !tree_heading_level(element) && !tree_is_preformatted(element));
}

static enum purpose purpose_of_id(const struct tree_node *element, struct str value)
{
    struct name id;
    read_name(&id, value);
    enum purpose purpose = purpose_of_name(&id);
    if (!purpose || purpose == PURPOSE_CONTENTS)
        return purpose;
    return is_named_after_heading(element, &id) ? PURPOSE_NONE : purpose;
}

static enum purpose purpose_of_class(struct str value)
{
    enum purpose purpose = PURPOSE_NONE;
    for (struct str class; (class = tree_next_name(&value)).len;) {
        struct name name;
        read_name(&name, class);
        enum purpose claimed = purpose_of_name(&name);
        purpose = MAX(purpose, claimed);
    }
    return purpose;
}

enum purpose purpose_of_tag(enum html_tag tag)
{
    return by_tag[tag];
}

enum purpose purpose_of_attribute(const struct tree_node *element, struct str name, struct str value)
{
    if (str_equal_nocase(name, STR("role")))
        return look_up(roles, COUNT_OF(roles), tree_next_name(&value));
    if (!is_container(element))
        return PURPOSE_NONE;
    if (str_equal_nocase(name, STR("class")))
        return purpose_of_class(value);
    return str_equal_nocase(name, STR("id")) ? purpose_of_id(element, value) : PURPOSE_NONE;
}
