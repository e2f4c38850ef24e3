#include "web/text/cue.h"

#include <assert.h>
#include <pthread.h>

enum { MAX_WORDS = 768, BUCKETS = 4096 };

/* The words of one column of cues.def, chained by their first three bytes. 0 ends a chain. */
struct lexicon {
    uint16_t buckets[BUCKETS], count;
    struct word {
        struct str text;
        uint16_t next;
        uint8_t cue;
        bool is_stem, is_anchored;
    } words[MAX_WORDS];
};

static struct lexicon in_names, in_texts;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static size_t bucket_of(struct str text)
{
    const uint8_t *bytes = (const uint8_t *)text.ptr;
    return ((size_t)bytes[0] * 961 + (size_t)bytes[1] * 31 + (text.len > 2 ? bytes[2] : '_')) % BUCKETS;
}

static void add_words(struct lexicon *lexicon, enum cue cue, struct str list)
{
    for (struct str text; (text = tree_next_name(&list)).len;) {
        assert(lexicon->count + 1 < MAX_WORDS);
        struct word *word = &lexicon->words[++lexicon->count];
        word->cue = (uint8_t)cue;
        word->is_stem = str_ends(text, STR("*"));
        word->is_anchored = str_starts(text, STR("^"));
        word->text = str_skip(str_head(text, text.len - word->is_stem), word->is_anchored);
        word->next = lexicon->buckets[bucket_of(word->text)];
        lexicon->buckets[bucket_of(word->text)] = lexicon->count;
    }
}

static void fill_lexicons(void)
{
#define CUE(id, names, texts)                   \
    add_words(&in_names, CUE_##id, STR(names)); \
    add_words(&in_texts, CUE_##id, STR(texts));
#include "web/text/cues.def"
}

/* Writes the words of `text` in lower case, each followed by "_": "mainNav-2" gives "main_nav_". Of the
 * letters outside ASCII, Latin-1's are put in lower case, and its signs and Unicode's punctuation part words.
 */
static size_t spell(char *out, struct str text, bool splits_camel_case)
{
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i], before = (char)(i ? text.ptr[i - 1] : 0);
        bool is_sign = c == '\xc2' || c == '\xe2', is_letter = ascii_is_alpha(c) || (c & 0x80 && !is_sign);
        bool is_hump = splits_camel_case && c >= 'A' && c <= 'Z' && before >= 'a' && before <= 'z';
        if ((!is_letter || is_hump) && len && out[len - 1] != '_')
            out[len++] = '_';
        if (is_letter)
            out[len++] = (char)(before == '\xc3' && c != '\x9f' ? c | 0x20 : ascii_lower(c));
        if (is_sign)
            i += c == '\xc2' ? 1 : 2;
    }
    out[len++] = '_';
    return len;
}

/* Words are so short that this beats memchr(). */
static void skip_word(struct str *rest)
{
    size_t len = 0;
    while (rest->ptr[len++] != '_')
        continue;
    *rest = str_skip(*rest, len);
}

static uint64_t look_up(const struct lexicon *lexicon, struct str text)
{
    char spelled[2 * CUE_MAX_TEXT + 1];
    uint64_t cues = 0;
    struct str rest = {spelled, spell(spelled, str_head(text, CUE_MAX_TEXT), lexicon == &in_names)};
    for (; rest.len > 2; skip_word(&rest)) {
        for (size_t i = lexicon->buckets[bucket_of(rest)]; i; i = lexicon->words[i].next) {
            const struct word *word = &lexicon->words[i];
            if (rest.len > word->text.len && (word->is_stem || rest.ptr[word->text.len] == '_') &&
                (!word->is_anchored || rest.ptr == spelled) && str_starts(rest, word->text))
                cues |= UINT64_C(1) << word->cue;
        }
    }
    return cues;
}

/* WordPress gives a post a class for each of its topics, and "tag-social-media" does not make it a share bar.
 * Tailwind's classes, such as "md:text-lg" and "after:block", are only about looks. */
static bool says_nothing(struct str class)
{
    return str_starts(class, STR("tag-")) || str_starts(class, STR("category-")) ||
           str_starts(class, STR("has-")) || str_find_char(class, ':') != STR_NONE;
}

uint64_t cue_of_element(const struct tree_node *element)
{
    static const struct str naming[] = {STR_INIT("id"), STR_INIT("itemprop"), STR_INIT("rel"),
                                        STR_INIT("data-testid"), STR_INIT("data-component")};
    pthread_once(&once, fill_lexicons);
    uint64_t cues = element->tag == HTML_UNKNOWN ? look_up(&in_names, element->name) : 0;
    struct str rest = element->source;
    for (struct html_attribute attribute; html_next_attribute(&rest, &attribute);) {
        struct str value = str_head(attribute.value, CUE_MAX_TEXT);
        if (str_equal_nocase(attribute.name, STR("class")))
            for (struct str class; (class = tree_next_name(&value)).len;)
                cues |= says_nothing(class) ? 0 : look_up(&in_names, class);
        for (size_t i = 0; i < COUNT_OF(naming); i++)
            cues |= str_equal(attribute.name, naming[i]) ? look_up(&in_names, value) : 0;
    }
    return cues;
}

uint64_t cue_of_text(struct str text)
{
    pthread_once(&once, fill_lexicons);
    return look_up(&in_texts, str_trim(text));
}
