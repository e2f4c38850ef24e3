/* wabac - replay a WACZ in wabac.js, the reader inside ReplayWeb.page. It comes from NODE_PATH. */
#pragma once

#include "tests/support/browser.h"

/* Loads the archive in `browser`, and returns its list of pages. */
json_t *wabac_load(struct browser *browser, const char *wacz_path);

/* Replays `url`. From then on the browser's selectors and scripts apply to the replayed page. */
void wabac_show(struct browser *browser, const char *url);
