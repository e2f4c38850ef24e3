/* Nearly equal texts, and the objections that a robots.txt states. */
#include <stdlib.h>

#include "base/hash.h"
#include "export/corpus/unique.h"
#include "tests/support/test.h"
#include "web/robots/opt_out.h"
#include "web/robots/robots.h"

/* 200 words that depend on `seed`, of which the last `changed` depend on `other` too. */
static struct str words(uint64_t seed, uint64_t other, int changed)
{
    struct buf text = {0};
    for (int i = 0; i < 200; i++)
        buf_printf(&text, "w%x ",
                   (uint16_t)hash_64(STR(""), seed * 200 + i + (i >= 200 - changed ? other << 32 : 0)));
    return scratch_take(&text);
}

static bool are_alike(struct str a, struct str b)
{
    struct sketch first = sketch_of(a), second = sketch_of(b);
    return sketch_is_alike(&first, &second);
}

TEST(texts_are_alike_if_they_share_most_shingles)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        ck_assert(are_alike(words(seed, 0, 0), words(seed, 1, 6)));
        ck_assert(!are_alike(words(seed, 0, 0), words(seed, 1, 50)));
    }
}

static const struct {
    const char *a, *b;
    bool are_alike;
} pairs[] = {
    {"High water, at noon.", "HIGH WATER at\nnoon", true},
    {"High water at noon", "High water at six", false},
    {"one two three four five six", "six five four three two one", false},
    {"???", "!!!", false},
    {"", "", true},
    {"港口办公室对潮汐有很多话要说，并且在这里详细地说明了出海的最好时间和需要注意的各种事情。",
     "港口办公室对潮汐有很多话要说，并且在这里详细地说明了出海的最好时间和需要注意的各种事项。", true},
};

TEST_ROWS(words_are_compared_in_their_order, COUNT_OF(pairs))
{
    ck_assert_int_eq(are_alike(str_of(pairs[_i].a), str_of(pairs[_i].b)), pairs[_i].are_alike);
}

static void keep(void *kept, struct str row)
{
    buf_add(kept, row);
}

TEST(one_of_each_set_stays_in_its_place)
{
    enum { SETS = 100, VARIANTS = 3 };
    struct unique unique = {0};
    struct buf kept = {0}, expected = {0};
    for (uint64_t i = 0; i < (uint64_t)SETS * VARIANTS; i++) {
        struct str text = words(i % SETS, i / SETS, 2), row = str_of(scratch_printf("%d ", (int)i));
        bool is_shortest = i / SETS == i % SETS % VARIANTS;
        unique_add(
            &unique,
            &(struct unique_key){sketch_of(text), hash_64(text, 0), i, .url_len = is_shortest ? 9 : 10}, row);
        buf_add(&expected, is_shortest ? row : STR(""));
    }
    ck_assert_uint_eq(unique_end(&unique, keep, &kept), (uint64_t)SETS * (VARIANTS - 1));
    ASSERT_STR(scratch_take(&kept), scratch_take(&expected).ptr);
}

static const struct {
    const char *file;
    unsigned opt_out; /* for /blog/a */
} files[] = {
    {"User-agent: *\nContent-signal: search=yes,ai-train=no\nAllow: /", OPT_OUT_AI_TRAIN},
    {"Content-Signal: ai-input=no\nUser-agent: other\nDisallow: /", OPT_OUT_AI_INPUT},
    {"User-agent: other\nContent-Signal: ai-train=no\nUser-agent: *\nAllow: /", 0},
    {"User-agent: *\nContent-Signal: ai-train=no\nUser-agent: us\nDisallow: /a", OPT_OUT_AI_TRAIN},
    {"User-agent: us\nUser-agent: b\nContent-Signal: ai-train=yes\nUser-agent: *\nContent-Signal: "
     "ai-train=no",
     0},
    {"User-agent: *\nContent-Signal: ai-train=no\nContent-Signal: /blog/ ai-train=yes", 0},
    {"User-agent: *\nContent-Signal: /shop ai-train=no\nContent-Signal: /*/a$\tai-input=no",
     OPT_OUT_AI_INPUT},
    {"User-agent: *\nContent-Signal: ai-train=no\nContent-Signal: ai-input=no",
     OPT_OUT_AI_TRAIN | OPT_OUT_AI_INPUT},
};

TEST_ROWS(content_signals_go_by_agent_and_path, COUNT_OF(files))
{
    struct robots *signals = robots_new_signals(str_of(files[_i].file), STR("us/1.0"));
    ck_assert_uint_eq(robots_opt_out(signals, STR("/blog/a")), files[_i].opt_out);
    free(signals);
}
