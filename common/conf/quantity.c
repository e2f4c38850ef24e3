#include "conf/quantity.h"

#include "base/clock.h"

enum { MILLION = 1000 * 1000 };

struct unit {
    const char *names; /* with a space between them; a leading space stands for no unit */
    int64_t scale;
};

static const struct unit size_units[] = {
    {" b bytes", 1},
    {"k kb kib", KIB},
    {"m mb mib", MIB},
    {"g gb gib", INT64_C(1) << 30},
    {"t tb tib", INT64_C(1) << 40},
    {0},
};

static const struct unit time_units[] = {
    {" s sec second seconds", SECOND},
    {"ms", MILLISECOND},
    {"m min minute minutes", MINUTE},
    {"h hour hours", HOUR},
    {"d day days", DAY},
    {0},
};

static int64_t scale_and_add(int64_t value, int64_t scale, int64_t more)
{
    if (__builtin_mul_overflow(value, scale, &value) || __builtin_add_overflow(value, more, &value))
        return INT64_MAX;
    return value;
}

/* Appends the leading digits of `*rest` to `*value`, and returns how many there were. */
static size_t take_digits(struct str *rest, int64_t *value)
{
    size_t count = 0;
    for (; count < rest->len && ascii_is_digit(rest->ptr[count]); count++)
        *value = scale_and_add(*value, 10, rest->ptr[count] - '0');
    *rest = str_skip(*rest, count);
    return count;
}

static const struct unit *find_unit(const struct unit *unit, struct str name)
{
    for (; unit->names; unit++)
        for (struct str names = str_of(unit->names); names.len;)
            if (str_equal_nocase(str_cut(&names, ' '), name))
                return unit;
    return NULL;
}

/* Not strtod(), which goes by the locale, takes "nan" and "0x1p3", and rounds large counts. */
static bool read_scaled(struct str text, const struct unit *units, int64_t *value)
{
    int64_t whole = 0;
    double fraction = 0, place = 1;
    size_t digits = take_digits(&text, &whole);
    if (str_starts(text, STR(".")))
        for (text = str_skip(text, 1); text.len && ascii_is_digit(*text.ptr); text = str_skip(text, 1)) {
            place /= 10;
            fraction += place * (*text.ptr - '0');
            digits++;
        }
    const struct unit *unit = find_unit(units, str_trim(text));
    if (!digits || !unit ||
        (unit->scale == 1 && fraction > 0)) /* "1.5" bytes: the user has left out the unit */
        return false;
    *value = scale_and_add(whole, unit->scale, (int64_t)__builtin_round(fraction * (double)unit->scale));
    return true;
}

bool quantity_is_ambiguous(struct str text)
{
    int64_t whole = 0, fraction = 0;
    if (take_digits(&text, &whole) > 3 || !whole || !str_starts(text, STR(".")))
        return false;
    text = str_skip(text, 1);
    return take_digits(&text, &fraction) == 3;
}

bool quantity_count(struct str text, int64_t *count)
{
    *count = 0;
    size_t leading = take_digits(&text, count);
    while (text.len) {
        if (leading > 3 || (*text.ptr != ',' && *text.ptr != '_' && *text.ptr != ' '))
            return false;
        text = str_skip(text, 1);
        if (take_digits(&text, count) != 3)
            return false;
    }
    return leading > 0;
}

bool quantity_size(struct str text, int64_t *bytes)
{
    return read_scaled(text, size_units, bytes);
}

bool quantity_time(struct str text, int64_t *micros)
{
    return read_scaled(text, time_units, micros);
}

bool quantity_real(struct str text, double *real)
{
    static const struct unit plain[] = {{" ", MILLION}, {0}};
    int64_t millionths;
    if (!read_scaled(text, plain, &millionths))
        return false;
    *real = (double)millionths / MILLION;
    return true;
}
