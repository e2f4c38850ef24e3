/* html_private - what the tokenizer's files share. */
#pragma once

#include "web/html/html.h"

static inline bool html_ends_name(char c)
{
    return ascii_is_space(c) || c == '/' || c == '>';
}

/* Whether the innermost open element is one of SVG or MathML. */
static inline bool html_in_foreign(const struct html *html)
{
    return html->depth && html->open[html->depth - 1].space != HTML_SPACE_HTML;
}

/* html.c. Like html_next(), but passes over text. */
bool html_next_markup(struct html *html, struct html_token *token);

/* html_foreign.c. The first sets the token's `space`, and corrects `empty`, which comes as written. */
void html_open_element(struct html *html, struct html_token *token);
void html_close_element(struct html *html, const struct html_token *token);
uint32_t html_hash_name(struct str name);

/* html_outside.c. Whether an element of that name seems to be open around the outermost foreign one. */
bool html_is_open_outside(struct html *html, const struct html_token *token);

/* html_opaque.c. Each returns the length of the raw text, comment or declaration that `rest` begins with. */
size_t html_raw_length(struct str rest, enum html_tag tag);
size_t html_comment_length(struct str rest);
size_t html_xml_declaration_length(struct str rest);

/* html_skip.c */
bool html_has_vectors(void);
