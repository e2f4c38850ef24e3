/* html - a pull tokenizer that reads markup as a browser does with scripting off. No I/O and no allocation.
 *
 * The input is a whole document in UTF-8, or in a character set that leaves ASCII as it is. Tokens are views
 * into it, so line ends, NULs and character references (entity.h) are as written. Any input is accepted, in
 * linear time. Comments and doctypes give no token, and neither does a tag that the input ends within.
 *
 * No tree is built: tags come as they were written, with none implied or dropped. Only the elements within
 * <svg> and <math> are tracked, since they change how the markup is read. */
#pragma once

#include "base/str.h"

enum html_tag {
    HTML_UNKNOWN,
#define HTML_ELEMENT(id, name, traits) HTML_##id,
#include "web/html/html_tags.def"
    HTML_TAG_COUNT
};

enum html_trait {
    HTML_IS_VOID = 1,      /* has neither contents nor an end tag */
    HTML_IS_RAW = 2,       /* holds only text */
    HTML_IS_RCDATA = 4,    /* holds only text and character references */
    HTML_IS_BREAKOUT = 8,  /* its start tag closes an open <svg> or <math> */
    HTML_IS_FOREIGN = 16,  /* belongs to SVG or MathML */
    HTML_IS_METADATA = 32, /* does not end the search for a <meta> that names the character set */
};

/* XML is for XHTML and SVG documents: names keep their case, any element may close itself, none is raw, and
 * CDATA is allowed everywhere. Errors are passed over as in HTML. A prefix, as in <svg:a>, is ignored. */
enum html_syntax { HTML_SYNTAX_HTML, HTML_SYNTAX_XML };

enum html_space { HTML_SPACE_HTML, HTML_SPACE_SVG, HTML_SPACE_MATH };

enum html_token_type { HTML_TOKEN_START, HTML_TOKEN_END, HTML_TOKEN_TEXT, HTML_TOKEN_INSTRUCTION };

struct html_token {
    enum html_token_type type; /* instructions, as in <?xml-stylesheet href="a.css"?>, come only in XML */
    enum html_tag tag;         /* HTML_UNKNOWN for text and instructions */
    enum html_space space;     /* of a start tag */
    bool empty;            /* a start tag that no end tag follows: void, or closed by a "/>" that counts */
    bool literal;          /* text in which "&" is only itself: that of a raw element, or CDATA */
    struct str text;       /* the text, never empty and perhaps one of several pieces; or the whole tag */
    struct str name;       /* of a tag or an instruction, as written */
    struct str attributes; /* for html_next_attribute() */
};

struct html_attribute {
    struct str name, value; /* as written, without the quotes */
    char quote;             /* '"', '\'' or 0 */
};

enum { HTML_FOREIGN_DEPTH = 128 }; /* what is nested deeper in <svg> or <math> is read as its ancestors are */

struct html_element {
    uint32_t name_hash;
    uint8_t tag, space;
    bool holds_html;
};

enum { HTML_KEPT_ATTRIBUTES = 8, HTML_OTHER_NAMES = 64 };

/* Private. It owns nothing, so it needs no freeing, and a copy can look ahead. */
struct html {
    const char *start, *at, *end;
    enum html_syntax syntax;
    enum html_tag raw; /* the element whose text comes next */
    bool vectors;      /* whether to use vector instructions; the tests clear it to compare */
    size_t depth, untracked;
    size_t attribute_count; /* of the last tag */
    struct html_attribute attributes[HTML_KEPT_ATTRIBUTES];
    struct html_element open[HTML_FOREIGN_DEPTH];

    /* Where the outermost <svg> or <math> begins, and how much of the input `outside` has counted. */
    const char *drawing, *counted;
    bool guessed; /* an end tag was taken to close an <svg> or <math> from outside */
    uint32_t outside[HTML_TAG_COUNT + HTML_OTHER_NAMES]; /* open elements, by tag or by the hash of a name */
};

void html_start(struct html *html, struct str text, enum html_syntax syntax);

/* False at the end of the input. */
bool html_next(struct html *html, struct html_token *token);

/* The set of attribute names that html_next_notable() stops at. All zeros is the empty set. */
struct html_watch {
    uint8_t endings[3][16];
    unsigned count;
};

/* `name` has at least three bytes. */
void html_watch(struct html_watch *watch, struct str name);

/* The next tag or instruction that might matter to a search for links, several times faster. It passes over
 * text and may pass over tags, but never the start of <a>, <area>, <base>, a raw or a foreign element, or of
 * one that gives a value to a watched attribute. */
bool html_next_notable(struct html *html, const struct html_watch *watch, struct html_token *token);

/* A quick test, far faster than tokenizing: false means that the rest of the input has no such start tag, and
 * true that it may have one. */
bool html_may_hold(const struct html *html, enum html_tag tag);

/* Takes an attribute from `*rest`, which begins as a token's `attributes`. A name that is repeated comes
 * again, and only its first value counts. */
bool html_next_attribute(struct str *rest, struct html_attribute *attribute);

/* The `*count` attributes of the tag that was just read, without reading them again. They last until the next
 * token. NULL if the tag has too many to keep. */
static inline const struct html_attribute *html_kept_attributes(const struct html *html, size_t *count)
{
    *count = html->attribute_count;
    return *count <= HTML_KEPT_ATTRIBUTES ? html->attributes : NULL;
}

/* The first attribute called `name`, in any case. If there is none, returns false and empties `*value`. */
bool html_find_attribute(const struct html_token *token, struct str name, struct str *value);

/* Looks up a tag's name, ignoring case. HTML_UNKNOWN if it is not in html_tags.def. */
enum html_tag html_tag_find(struct str name);

/* In lower case; empty for HTML_UNKNOWN. */
struct str html_tag_name(enum html_tag tag);

extern const uint8_t html_tag_traits[HTML_TAG_COUNT];

static inline bool html_tag_is(enum html_tag tag, enum html_trait trait)
{
    return html_tag_traits[tag] & trait;
}
