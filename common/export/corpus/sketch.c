#include "export/corpus/sketch.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/utf8.h"

enum { SHINGLE_WORDS = 5, MOST_COUNTERS = 1 << 20 };

/* How often a shingle has come so far. If two share a slot, the later one takes it. */
struct counter {
    uint32_t shingle, count;
};

struct builder {
    uint64_t words[SHINGLE_WORDS]; /* the latest ones, as hashes */
    struct counter *counters;
    size_t counter_count;
    uint32_t minima[SKETCH_SIZE];
};

/* Repeats are numbered, so that a sentence that comes five times weighs five times as much. */
static void add_shingle(struct builder *builder, uint64_t shingle)
{
    struct counter *counter = &builder->counters[(shingle >> 32) % builder->counter_count];
    *counter =
        (struct counter){(uint32_t)shingle, counter->shingle == (uint32_t)shingle ? counter->count + 1 : 0};
    uint64_t numbered = hash_64(MAP_KEY(shingle), counter->count);
    uint32_t first = (uint32_t)numbered, step = (uint32_t)(numbered >> 32) | 1;
    for (uint32_t i = 0; i < SKETCH_SIZE; i++) {
        uint32_t hash = first + i * step;
        hash = (hash ^ hash >> 15) * 0x9e3779b1;
        builder->minima[i] = MIN(builder->minima[i], hash);
    }
}

static void add_word(struct builder *builder, uint64_t word)
{
    memmove(builder->words, builder->words + 1, sizeof builder->words - sizeof word);
    builder->words[SHINGLE_WORDS - 1] = word;
    add_shingle(builder, hash_64(MAP_KEY(builder->words), 0));
}

static bool is_letter(uint32_t c)
{
    if (c < 0x80)
        return ascii_is_alpha((char)c) || ascii_is_digit((char)c);
    bool is_punctuation = c < 0xc0 || (c >= 0x2000 && c <= 0x206f) || (c >= 0x3000 && c <= 0x303f);
    return !is_punctuation;
}

/* Thai, Lao, Tibetan, Burmese and Khmer; then Chinese and Japanese. */
static bool is_word_alone(uint32_t c)
{
    return (c >= 0xe00 && c <= 0x109f) || (c >= 0x1780 && c <= 0x17ff) || (c >= 0x2e80 && c <= 0x9fff);
}

static void add_words(struct builder *builder, struct str text)
{
    uint64_t word = 0;
    while (text.len) {
        uint32_t c = utf8_next(&text);
        if (is_letter(c))
            word = (word ^ (c < 0x80 ? (uint32_t)ascii_lower((char)c) : c)) * 0x100000001b3;
        if (word && (!is_letter(c) || is_word_alone(c) || !text.len)) {
            add_word(builder, word);
            word = 0;
        }
    }
}

struct sketch sketch_of(struct str text)
{
    struct builder builder = {.counter_count = MIN(2 * text.len + 1, MOST_COUNTERS)};
    builder.counters = mem_zalloc(builder.counter_count * sizeof *builder.counters);
    memset(builder.minima, 0xff, sizeof builder.minima);
    add_words(&builder, text);
    if (!builder.words[SHINGLE_WORDS - 1]) /* a text without words is like nothing but itself */
        add_word(&builder, hash_64(text, 0));
    free(builder.counters);

    struct sketch sketch;
    for (size_t i = 0; i < SKETCH_SIZE; i++)
        sketch.minima[i] = (uint16_t)(builder.minima[i] ^ builder.minima[i] >> 16);
    return sketch;
}

bool sketch_is_alike(const struct sketch *a, const struct sketch *b)
{
    size_t same = 0;
    for (size_t i = 0; i < SKETCH_SIZE; i++)
        same += a->minima[i] == b->minima[i];
    return 5 * same >= 4 * (size_t)SKETCH_SIZE;
}

uint64_t sketch_band(const struct sketch *sketch, unsigned band)
{
    size_t size = sizeof *sketch / SKETCH_BANDS;
    return hash_64((struct str){(const char *)sketch + band * size, size}, band);
}
