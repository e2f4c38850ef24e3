#include "web/html/scripts.h"

#include "base/hash.h"
#include "web/html/entity.h"

enum {
    SHELL_WORDS = 30,  /* a shell has fewer */
    MOST_SCRIPTS = 64, /* different ones that count in a fingerprint */
    CODE_START = 32,   /* letters of an inline script that count */
};

static bool hides_text(enum html_tag tag)
{
    return tag == HTML_SCRIPT || tag == HTML_STYLE || tag == HTML_NOSCRIPT || tag == HTML_TEMPLATE ||
           tag == HTML_TITLE;
}

/* A shell may come with the parts that all pages of its site share. */
static bool hides_own_text(enum html_tag tag)
{
    return hides_text(tag) || tag == HTML_HEADER || tag == HTML_NAV || tag == HTML_FOOTER;
}

/* In UTF-8, the first byte of a character of Chinese or Japanese, which put no spaces between words. */
static bool begins_ideograph(char c)
{
    return (uint8_t)c >= 0xe3 && (uint8_t)c <= 0xe9;
}

/* A letter or a digit. In UTF-8, what begins with 0xc2 or 0xe2 is mostly spaces, punctuation and arrows. */
static bool begins_word(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || ((uint8_t)c > 0xc2 && (uint8_t)c != 0xe2);
}

static size_t count_in(struct str text, size_t most)
{
    size_t count = 0;
    bool in_word = false;
    for (size_t i = 0; i < text.len && count < most; i++) {
        char c = text.ptr[i];
        if (ascii_is_space(c)) {
            in_word = false;
        } else if (begins_ideograph(c) || (!in_word && begins_word(c))) {
            in_word = true;
            count++;
        }
    }
    return count;
}

static size_t count_words(struct str text, enum html_syntax syntax, size_t most, bool (*hides)(enum html_tag))
{
    struct html html;
    struct html_token token;
    size_t count = 0, hidden = 0;
    struct buf decoded = {0}; /* a page and its DOM must count the same, however each escapes its text */
    html_start(&html, text, syntax);
    while (count < most && html_next(&html, &token)) {
        if (token.type == HTML_TOKEN_TEXT && !hidden)
            count += count_in(entity_view(&decoded, token.text, ENTITY_IN_TEXT), most - count);
        else if (token.type == HTML_TOKEN_START && !token.empty)
            hidden += hides(token.tag);
        else if (token.type == HTML_TOKEN_END && hidden)
            hidden -= hides(token.tag);
    }
    buf_free(&decoded);
    return count;
}

size_t scripts_count_words(struct str text, enum html_syntax syntax, size_t most)
{
    return count_words(text, syntax, most, hides_text);
}

/* Not a block of data or a template, such as type="application/ld+json". */
static bool is_code(const struct html_token *script)
{
    struct str type;
    html_find_attribute(script, STR("type"), &type);
    return !str_trim(type).len || str_find_nocase(type, STR("script")) != STR_NONE ||
           str_find_nocase(type, STR("module")) != STR_NONE;
}

static uint64_t hash_of_file(struct str url)
{
    struct str path = str_cut(&url, '?');
    return hash_64(str_skip(path, str_find_last_char(path, '/') + 1), 0);
}

/* Strings and numbers are left out, since they are where a template puts each page's own data. */
static uint64_t hash_of_code(struct str code)
{
    char letters[CODE_START], quote = 0;
    size_t count = 0;
    for (size_t i = 0; i < code.len && count < sizeof letters; i++) {
        char c = code.ptr[i];
        if (c == '\\')
            i++;
        else if (quote ? c == quote : c == '"' || c == '\'' || c == '`')
            quote = (char)(quote ? 0 : c);
        else if (!quote && ascii_is_alpha(c))
            letters[count++] = c;
    }
    return hash_64((struct str){letters, count}, 1);
}

/* Finds the next script that would run. */
static bool next_script(struct html *html, uint64_t *hash)
{
    struct html_token token;
    struct str value;
    while (html_next(html, &token)) {
        if (token.type != HTML_TOKEN_START)
            continue;
        bool is_script = token.tag == HTML_SCRIPT && is_code(&token);
        if (is_script && html_find_attribute(&token, STR("src"), &value))
            *hash = hash_of_file(value);
        else if (is_script && !token.empty && html_next(html, &token) && token.type == HTML_TOKEN_TEXT)
            *hash = hash_of_code(token.text);
        else if (token.tag == HTML_BODY && html_find_attribute(&token, STR("onload"), &value))
            *hash = hash_of_code(value);
        else
            continue;
        return true;
    }
    return false;
}

uint64_t scripts_fingerprint(struct str text, enum html_syntax syntax)
{
    struct html html;
    uint64_t seen[MOST_SCRIPTS], sum = 0;
    size_t count = 0;
    html_start(&html, text, syntax);
    while (count < MOST_SCRIPTS && next_script(&html, &seen[count])) {
        size_t first = 0;
        while (seen[first] != seen[count])
            first++;
        if (first == count)
            sum += seen[count++];
    }
    return count ? sum | 1 : 0;
}

bool scripts_is_shell(struct str text, enum html_syntax syntax)
{
    struct html html;
    html_start(&html, text, syntax);
    return html_may_hold(&html, HTML_SCRIPT) &&
           count_words(text, syntax, SHELL_WORDS, hides_own_text) < SHELL_WORDS &&
           scripts_fingerprint(text, syntax);
}
