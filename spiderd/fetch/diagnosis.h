/* diagnosis - what went wrong with a transfer. It goes by libcurl's code, errno and the state of the
 * connection. libcurl's messages change between versions, so they are shown but never read. */
#pragma once

#include "spiderd/fetch/transfer.h"

/* Fills in the response's error. The transfer must still have its easy handle. */
void diagnosis_make(struct transfer *transfer, CURLcode code);
