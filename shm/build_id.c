#include "shm/build_id.h"

/* mk/build_id.mk defines it for the compiler. Linters go without. */
#ifndef RINGCRAWL_SOURCES
#define RINGCRAWL_SOURCES "unknown"
#endif

const char build_id[BUILD_ID_SIZE] = "ringcrawl " RINGCRAWL_VERSION " " RINGCRAWL_SOURCES;
