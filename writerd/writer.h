/* writer - the steps of a response on its way into the store: compare, compress, store. */
#pragma once

#include "proc/consumer.h"

struct consumer writer_new(struct daemon *daemon);
void writer_free(struct consumer *consumer);
