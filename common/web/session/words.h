/* words - the words of a path segment or a parameter, however they are joined. No I/O and no allocation.
 * "deleteUser", "delete_user" and "Delete%20user" are all "delete" and "user". */
#pragma once

#include "base/str.h"

enum { WORDS_MOST = 8, WORDS_LONGEST = 23 };

struct words {
    size_t count; /* of all, though only the first WORDS_MOST are kept */
    char list[WORDS_MOST][WORDS_LONGEST + 1];
};

/* In lower case, and without numbers. "log" and "sign" take the particle after them, so that "log-out" and
 * "signIn" are the single words "logout" and "signin". */
struct words words_split(struct str text);

/* A `list` is in lower case, with a space before and after each word: " logout signout ". */
bool words_is_in(const char *word, const char *list);
bool words_any_in(const struct words *words, const char *list);

/* Whether `text`, in any case, is a word of the list just as it stands. */
bool words_has(const char *list, struct str text);
