/* pdf - the smallest PDF file that has a title and a line of text. */
#pragma once

#include "tests/support/test.h"

/* Neither may hold a bracket or a backslash. */
struct str pdf_with(const char *title, const char *line);
