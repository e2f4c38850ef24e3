/* browser - headless Chromium, driven through chromedriver. Both come from PATH.
 * Elements are named by CSS selectors. Acting on one waits until it can be done. */
#pragma once

#include "tests/support/dashboard.h"

/* Moves the test into a network namespace of its own, so call it before starting any site or server. */
struct browser *browser_start(void);

void browser_open(struct browser *browser, const char *url);
void browser_reload(struct browser *browser);
void browser_back(struct browser *browser);
void browser_emulate(struct browser *browser, int width, bool dark);

void browser_click(struct browser *browser, const char *selector);
void browser_double_click(struct browser *browser, const char *selector);
void browser_type(struct browser *browser, const char *selector, const char *text); /* "\n" is Enter */
void browser_confirm(struct browser *browser);

/* Later calls apply to this frame of the current document, or again to the whole window. */
enum { BROWSER_TOP = -1 };
void browser_enter_frame(struct browser *browser, int index);

/* What an async function with this body returns. browser_quote() makes a string literal for it. */
json_t *browser_evaluate(struct browser *browser, const char *script);
const char *browser_quote(const char *text);

/* Whether a visible element has this text within it. */
bool browser_shows(struct browser *browser, const char *selector, const char *text);
int browser_count(struct browser *browser, const char *selector);

/* The errors on the console since the last call, one on each line. */
struct str browser_errors(struct browser *browser);
