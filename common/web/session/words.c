#include "web/session/words.h"

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Takes a run of letters, which also ends before a capital that follows a small letter. */
static struct str take_word(struct str *rest)
{
    while (rest->len && !ascii_is_alpha(rest->ptr[0]))
        *rest = str_skip(*rest, rest->ptr[0] == '%' ? 3 : 1);
    size_t len = MIN(rest->len, 1);
    while (len < rest->len && ascii_is_alpha(rest->ptr[len]) &&
           (!is_upper(rest->ptr[len]) || is_upper(rest->ptr[len - 1])))
        len++;
    struct str word = str_head(*rest, len);
    *rest = str_skip(*rest, len);
    return word;
}

static void append(char *to, struct str word)
{
    size_t len = strlen(to);
    for (size_t i = 0; i < word.len && len < WORDS_LONGEST; i++)
        to[len++] = ascii_lower(word.ptr[i]);
}

struct words words_split(struct str text)
{
    struct words words = {0};
    for (struct str word; (word = take_word(&text)).len;) {
        char *last = words.count && words.count <= WORDS_MOST ? words.list[words.count - 1] : NULL;
        if (last && words_is_in(last, " log sign ") && words_has(" in on out off ", word))
            append(last, word);
        else if (words.count++ < WORDS_MOST)
            append(words.list[words.count - 1], word);
    }
    return words;
}

bool words_has(const char *list, struct str text)
{
    char word[WORDS_LONGEST + sizeof "  "] = " ";
    if (text.len > WORDS_LONGEST)
        return false;
    for (size_t i = 0; i < text.len; i++) {
        if ((uint8_t)text.ptr[i] <= ' ')
            return false;
        word[1 + i] = ascii_lower(text.ptr[i]);
    }
    word[1 + text.len] = ' ';
    return strstr(list, word) != NULL;
}

bool words_is_in(const char *word, const char *list)
{
    return words_has(list, str_of(word));
}

bool words_any_in(const struct words *words, const char *list)
{
    for (size_t i = 0; i < MIN(words->count, WORDS_MOST); i++)
        if (words_is_in(words->list[i], list))
            return true;
    return false;
}
