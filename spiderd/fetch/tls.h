/* tls - one set of trusted certificates for all connections. Left to itself, curl reads them for each. */
#pragma once

#include <curl/curl.h>

#include "spiderd/spider.h"

/* Has a new easy handle verify against `ca-certificate`, or the system's. They are read when first needed. */
void tls_set_up(struct spider *spider, CURL *easy);
