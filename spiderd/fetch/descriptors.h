/* descriptors - the limit on open files. Running into it is the machine's trouble, and never a URL's. */
#pragma once

#include <stddef.h>

/* Raises the limit towards `wanted`, and returns what it is then. */
size_t descriptors_raise_limit(size_t wanted);

/* For the errno of a call that has failed: it is fatal if that means a lack of descriptors. */
void descriptors_check(int error);

/* Like socket(), but a lack of descriptors is fatal. */
int descriptors_socket(int family, int type, int protocol);

/* For after a library has failed without saying why: it is fatal if no descriptor can be had. */
void descriptors_require(void);
