/* human - numbers as people read them. The text lasts to the end of the statement: printf("%s",
 * human_size(n).text). */
#pragma once

#include <stdint.h>

struct human {
    char text[32];
};

struct human human_count(uint64_t count);    /* 1,234,567 */
struct human human_size(uint64_t bytes);     /* 12.3 MB */
struct human human_duration(int64_t micros); /* 250 ms, 1.5 s, 3 min 20 s, 2 h 5 min */
