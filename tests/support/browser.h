/* browser - headless Chromium, driven through chromedriver. Both come from PATH, and reach only 127.0.0.1.
 * Elements are named by CSS selectors. Acting on one waits until it can be done. */
#pragma once

#include "tests/support/dashboard.h"

struct browser *browser_start(void);
void browser_open(struct browser *browser, const char *url);
void browser_emulate(struct browser *browser, int width, bool dark);

void browser_click(struct browser *browser, const char *selector);
void browser_type(struct browser *browser, const char *selector, const char *text); /* "\n" is Enter */
void browser_confirm(struct browser *browser);

/* What a function with this body returns. */
json_t *browser_evaluate(struct browser *browser, const char *script);

/* Whether a visible element has this text within it. */
bool browser_shows(struct browser *browser, const char *selector, const char *text);
int browser_count(struct browser *browser, const char *selector);

/* The errors on the console since the last call, one on each line. */
struct str browser_errors(struct browser *browser);
