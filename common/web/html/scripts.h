/* scripts - what a page's markup says about whether scripts build it. No I/O. */
#pragma once

#include "web/html/html.h"

/* The words that a reader would see with no script run, counted until there are `most`. */
size_t scripts_count_words(struct str text, enum html_syntax syntax, size_t most);

/* 0 if the page runs no script. Otherwise a hash that pages share if they run the same code, whatever their
 * data and however deep they lie: the file names of their scripts, and how their inline ones begin. */
uint64_t scripts_fingerprint(struct str text, enum html_syntax syntax);

/* Whether it has a script and hardly any text outside <header>, <nav> and <footer>, as the shell of an
 * application does. For a page with text this reads only as far as its first lines. */
bool scripts_is_shell(struct str text, enum html_syntax syntax);
