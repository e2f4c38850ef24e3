/* parser - the steps from a response to new URLs: decode, extract, scope, enqueue. */
#pragma once

#include "proc/consumer.h"

struct consumer parser_new(struct daemon *daemon);
void parser_free(struct consumer *consumer);
