/* html_skip - pass over the markup that cannot hold a link, 64 bytes at a time.
 *
 * Most tags are like <span class="x"> and </span>. As long as there are only those, every ">" leaves the
 * tokenizer in its plain state, whether it ends a tag or stands in text. So we look for the first byte that
 * could mean anything more, and let the tokenizer go on from the last ">" before it. Such a byte is
 *
 *   - an "=" that may follow a watched name, or that no double quote follows;
 *   - a ">" within double quotes that an "=" opened;
 *   - the "<" of a comment, of a raw or foreign element, or of a tag that needs no "=" to be a link.
 *
 * A false alarm costs only time. Without AVX2 nothing is passed over, and the tokenizer reads every tag. */
#include "web/html/html_private.h"

/* Three bytes are matched against many words at once: each is looked up by its low four bits, which a letter
 * has in either case, and they match if one bit is set in all three answers. */
#define LOW(letter) ((letter)&0xf)

enum { LETTERS = 3 };

void html_watch(struct html_watch *watch, struct str name)
{
    /* Names that end alike share a bit, so that few others match by mixing their letters. */
    const char *ending = name.ptr + name.len - LETTERS;
    uint8_t alike = watch->endings[LETTERS - 1][LOW(ending[LETTERS - 1])];
    uint8_t bit = (uint8_t)(alike ? alike : 1U << watch->count++ % 8);
    for (int place = 0; place < LETTERS; place++)
        watch->endings[place][LOW(ending[place])] |= bit;
}

#if defined(__x86_64__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define AVX2_INLINE AVX2 __attribute__((always_inline)) static inline

enum { BLOCK = 64, TO_QUOTE = LETTERS + 1, PREFETCH = 8 * BLOCK };

enum {
    A = 1, /* <a, <area, and by the same low bits <!--: whatever the other two bytes are */
    S = 2, /* <script, <style, <svg */
    T = 4, /* <textarea, <title */
    XMP = 8,
    IFRAME = 16,
    NO = 32,    /* <noembed, <noframes */
    PLAIN = 64, /* <plaintext */
    MA = 128,   /* <math, <base */
};

static const uint8_t notable_names[LETTERS][16] = {
    {[LOW('a')] = A,
     [LOW('b')] = MA,
     [LOW('i')] = IFRAME,
     [LOW('m')] = MA,
     [LOW('n')] = NO,
     [LOW('p')] = PLAIN,
     [LOW('s')] = S,
     [LOW('t')] = T,
     [LOW('x')] = XMP},
    {[LOW('a')] = MA,
     [LOW('c')] = S,
     [LOW('e')] = T,
     [LOW('f')] = IFRAME | S /* and v */,
     [LOW('i')] = T,
     [LOW('l')] = PLAIN,
     [LOW('m')] = XMP,
     [LOW('o')] = NO,
     [LOW('t')] = S},
    {[LOW('a')] = PLAIN,
     [LOW('e')] = NO,
     [LOW('f')] = NO,
     [LOW('g')] = S,
     [LOW('p')] = XMP,
     [LOW('r')] = S | IFRAME,
     [LOW('s')] = MA,
     [LOW('t')] = T | MA,
     [LOW('x')] = T,
     [LOW('y')] = S},
};

/* A bit for each byte. */
struct marks {
    uint64_t alarms, closes, quotes;
    uint64_t openers; /* TO_QUOTE bytes before a quote that follows an "=" */
};

AVX2_INLINE __m256i load(const char *at)
{
    return _mm256_loadu_si256((const void *)at);
}

AVX2_INLINE __m256i is(const char *at, char c)
{
    return _mm256_cmpeq_epi8(load(at), _mm256_set1_epi8(c));
}

AVX2_INLINE uint64_t bits(__m256i bytes)
{
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

AVX2_INLINE __m256i look_up(const uint8_t table[16], const char *at)
{
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)), load(at));
}

AVX2_INLINE __m256i is_zero(__m256i bytes)
{
    return _mm256_cmpeq_epi8(bytes, _mm256_setzero_si256());
}

/* The alarm for an "=" is raised LETTERS bytes early, which lets both kinds of name share their loads. Where
 * the search begins, that is too soon for any "=" to belong to an attribute. */
AVX2_INLINE void mark_half(struct marks *marks, const struct html_watch *watch, const char *at, int shift)
{
    __m256i name =
        look_up(notable_names[0], at + 1) &
        ((look_up(notable_names[1], at + 2) & look_up(notable_names[2], at + 3)) | _mm256_set1_epi8(A));
    __m256i watched = look_up(watch->endings[0], at) & look_up(watch->endings[1], at + 1) &
                      look_up(watch->endings[2], at + 2);
    __m256i no_space = _mm256_cmpgt_epi8(load(at + 2), _mm256_set1_epi8(' '));
    __m256i equals = is(at + 3, '='), opens = is(at + 4, '"');
    __m256i dull_equals = (is_zero(watched) & no_space & opens) | is(at + 2, '>');
    marks->alarms |= bits((is(at, '<') & ~is_zero(name)) | (equals & ~dull_equals)) << shift;
    marks->closes |= bits(is(at, '>')) << shift;
    marks->quotes |= bits(is(at, '"')) << shift;
    marks->openers |= bits(equals & opens) << shift;
}

/* The first byte that the tokenizer must look at, or the point where less than a block of input is left. */
AVX2_INLINE const char *find_alarm(const struct html_watch *watch, const char *at, const char *end)
{
    uint64_t carried_quotes = 0;
    for (bool in_value = false; end - at >= BLOCK + TO_QUOTE; at += BLOCK) {
        __builtin_prefetch(at + MIN(end - at, PREFETCH));
        struct marks marks = {0};
        mark_half(&marks, watch, at, 0);
        mark_half(&marks, watch, at + BLOCK / 2, BLOCK / 2);
        uint64_t opening_quotes = marks.openers << TO_QUOTE | carried_quotes;
        carried_quotes = marks.openers >> (BLOCK - TO_QUOTE);

        /* Adding sends a carry from each opening quote to the next quote or ">", in this block or a later
         * one. */
        uint64_t passable = ~(marks.quotes | marks.closes) | opening_quotes, landed;
        bool carry = __builtin_add_overflow(passable, opening_quotes, &landed);
        in_value = __builtin_add_overflow(landed, in_value, &landed) | carry;

        uint64_t alarms = marks.alarms | (landed & marks.closes);
        if (alarms)
            return at + __builtin_ctzll(alarms);
    }
    return at;
}

AVX2_INLINE uint64_t block_bits(const char *at, char c)
{
    return bits(is(at, c)) | bits(is(at + BLOCK / 2, c)) << BLOCK / 2;
}

/* Returns where the tokenizer is to go on. That is mostly the very tag that raised the alarm. */
AVX2 static const char *skip_dull_markup(const struct html *html, const struct html_watch *watch)
{
    const char *alarm = find_alarm(watch, html->at, html->end);
    uint64_t closes = alarm - html->start >= BLOCK ? block_bits(alarm - BLOCK, '>') : 0;
    if (!closes) {
        const char *close = memrchr(html->at, '>', (size_t)(alarm - html->at));
        return close ? close + 1 : html->at;
    }
    uint64_t opens = block_bits(alarm - BLOCK, '<') & ~(UINT64_MAX >> __builtin_clzll(closes));
    return MAX(html->at, opens ? alarm - BLOCK + __builtin_ctzll(opens) : alarm);
}

/* Passes over text in which no "<" is followed by the first and last letters of `name`. */
AVX2 static struct str skip_to_likely(struct str text, struct str name)
{
    __m256i lower = _mm256_set1_epi8(0x20);
    __m256i first = _mm256_set1_epi8(name.ptr[0]), last = _mm256_set1_epi8(name.ptr[name.len - 1]);
    for (; text.len >= sizeof lower + name.len;
         text = (struct str){text.ptr + sizeof lower, text.len - sizeof lower}) {
        uint64_t found = bits(is(text.ptr, '<') & _mm256_cmpeq_epi8(load(text.ptr + 1) | lower, first) &
                              _mm256_cmpeq_epi8(load(text.ptr + name.len) | lower, last));
        if (found)
            return str_skip(text, (size_t)__builtin_ctzll(found));
    }
    return text;
}

bool html_has_vectors(void)
{
    return __builtin_cpu_supports("avx2");
}

#else

static const char *skip_dull_markup(const struct html *html,
                                    const struct html_watch *watch __attribute__((unused)))
{
    return html->at;
}

static struct str skip_to_likely(struct str text, struct str name __attribute__((unused)))
{
    return text;
}

bool html_has_vectors(void)
{
    return false;
}

#endif

bool html_next_notable(struct html *html, const struct html_watch *watch, struct html_token *token)
{
    bool plain_state = html->syntax == HTML_SYNTAX_HTML && html->raw == HTML_UNKNOWN && html->depth == 0;
    if (html->vectors && plain_state)
        html->at = skip_dull_markup(html, watch);
    return html_next_markup(html, token);
}

bool html_may_hold(const struct html *html, enum html_tag tag)
{
    struct str name = html_tag_name(tag), rest = str_between(html->at, html->end);
    if (html->syntax == HTML_SYNTAX_XML) /* where it may have a prefix */
        return html_tag_is(tag, HTML_IS_FOREIGN) || str_find(rest, name) != STR_NONE;
    for (; rest.len; rest = str_skip(rest, 1)) {
        if (html->vectors)
            rest = skip_to_likely(rest, name);
        rest = str_skip(rest, str_find_char(rest, '<'));
        if (str_starts_nocase(str_skip(rest, 1), name))
            return true;
    }
    return false;
}
