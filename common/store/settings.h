/* settings - the crawl's options as they are stored. conf/settings.h encodes and decodes them. */
#pragma once

#include "store/store.h"

/* A view, which is empty in a new store. */
struct str settings_get_stored(struct txn *txn);
void settings_put_stored(struct txn *txn, struct str encoded);
