#include "base/human.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"

struct human human_count(uint64_t count)
{
    char digits[24];
    struct human human = {0};
    int len = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int from = 0, to = 0; from < len; from++) {
        if (from && (len - from) % 3 == 0)
            human.text[to++] = ',';
        human.text[to++] = digits[from];
    }
    return human;
}

struct human human_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct human human;
    double value = (double)bytes;
    int unit = 0;
    for (; value >= 999.95; unit++)
        value /= 1000;
    snprintf(human.text, sizeof human.text, "%.*f %s", unit > 0, value, units[unit]);
    return human;
}

struct human human_duration(int64_t micros)
{
    struct human human;
    if (micros < SECOND)
        snprintf(human.text, sizeof human.text, "%d ms", (int)(micros / MILLISECOND));
    else if (micros < MINUTE)
        snprintf(human.text, sizeof human.text, "%.1f s", (double)micros / SECOND);
    else if (micros < HOUR)
        snprintf(human.text, sizeof human.text, "%d min %d s", (int)(micros / MINUTE),
                 (int)(micros % MINUTE / SECOND));
    else
        snprintf(human.text, sizeof human.text, "%d h %d min", (int)(micros / HOUR),
                 (int)(micros % HOUR / MINUTE));
    return human;
}
