#include "frontier/junk/novelty.h"

#include "base/hash.h"
#include "base/set.h"

/* Chinese, Japanese and Thai have no spaces, so a run of them is cut into words of about this many bytes. */
enum { BYTES_IN_A_WORD = 12 };

struct word {
    uint64_t hash;
    bool has_digit;
    size_t count; /* of words that it stands for */
};

static bool is_in_word(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || (uint8_t)c >= 0x80;
}

static bool next_word(struct str *rest, struct word *word)
{
    while (rest->len && !is_in_word(rest->ptr[0]))
        *rest = str_skip(*rest, 1);
    size_t len = 0, wide = 0;
    word->has_digit = false;
    for (; len < rest->len && is_in_word(rest->ptr[len]); len++) {
        word->has_digit |= ascii_is_digit(rest->ptr[len]);
        wide += (uint8_t)rest->ptr[len] >= 0x80;
    }
    word->hash = hash_64(str_head(*rest, len), 0);
    word->count = MAX(wide / BYTES_IN_A_WORD, 1);
    word->has_digit &= word->count == 1;
    *rest = str_skip(*rest, len);
    return len > 0;
}

static void add_line(struct novelty *novelty, struct buf *lines, struct novelty_line line)
{
    if (line.worth && novelty->line_count < NOVELTY_MOST_LINES) {
        buf_add(lines, (struct str){(const char *)&line, sizeof line});
        novelty->line_count++;
    }
}

/* A line has two fingerprints. That of its words leaves the numbers out, so "No events on 5 May" and "No
 * events on 6 May" have the same words, and differ by one number. */
struct novelty novelty_compare(struct str text, struct str referrer, struct buf *lines)
{
    struct set theirs = {0}, ours = {0};
    struct novelty novelty = {0};
    struct word word;
    size_t shared = 0;
    while (next_word(&referrer, &word))
        set_add(&theirs, word.hash);
    while (text.len) {
        struct novelty_line words = {0}, numbers = {1, 0};
        for (struct str line = str_cut(&text, '\n'); next_word(&line, &word);) {
            words.print += word.has_digit ? 0 : word.hash;
            numbers.print += word.hash;
            if (!set_add(&ours, word.hash))
                continue;
            novelty.print += word.hash;
            novelty.words += word.count;
            if (set_has(&theirs, word.hash))
                shared++;
            else if (word.has_digit)
                numbers.worth += NOVELTY_NUMBER;
            else
                words.worth += NOVELTY_WORD * word.count;
        }
        add_line(&novelty, lines, words);
        add_line(&novelty, lines, numbers);
    }
    novelty.has_no_news = shared == ours.count;
    novelty.is_same = novelty.has_no_news && shared * 10 >= theirs.count * 9;
    set_free(&theirs);
    set_free(&ours);
    return novelty;
}
