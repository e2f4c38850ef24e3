/* The fields that tell a time. Dates are read as RFC 6265, 5.1.1 has it: the parts may come in any order. */
#include "web/http/headers.h"

#include <time.h>

#include "base/clock.h"

enum { UNSET = -1, LONGEST_WAIT = 365 * 24 * 60 * 60 };

static bool is_delimiter(char c)
{
    return ascii_is_space(c) || (c > ' ' && c <= '~' && c != ':' && !ascii_is_digit(c) && !ascii_is_alpha(c));
}

static struct str take_token(struct str *rest)
{
    size_t len = 0;
    while (len < rest->len && !is_delimiter(rest->ptr[len]))
        len++;
    struct str token = str_head(*rest, len);
    *rest = str_skip(*rest, len + 1);
    return token;
}

static struct str leading_digits(struct str s)
{
    size_t len = 0;
    while (len < s.len && ascii_is_digit(s.ptr[len]))
        len++;
    return str_head(s, len);
}

static bool read_number(struct str token, size_t fewest, size_t most, int *number)
{
    struct str digits = leading_digits(token);
    uint64_t value;
    if (digits.len < fewest || digits.len > most || !str_to_u64(digits, &value))
        return false;
    *number = (int)value;
    return true;
}

static bool read_time(struct str token, struct tm *date)
{
    int parts[3];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!read_number(str_cut(&token, ':'), 1, 2, &parts[i]))
            return false;
    date->tm_hour = parts[0];
    date->tm_min = parts[1];
    date->tm_sec = parts[2];
    return true;
}

static bool read_month(struct str token, int *month)
{
    static const char names[][4] = {"jan", "feb", "mar", "apr", "may", "jun",
                                    "jul", "aug", "sep", "oct", "nov", "dec"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (str_starts_nocase(token, str_of(names[i]))) {
            *month = (int)i;
            return true;
        }
    }
    return false;
}

static void read_part(struct str token, struct tm *date)
{
    if (date->tm_hour == UNSET && read_time(token, date))
        return;
    if (date->tm_mday == UNSET && read_number(token, 1, 2, &date->tm_mday))
        return;
    if (date->tm_mon == UNSET && read_month(token, &date->tm_mon))
        return;
    if (date->tm_year == UNSET)
        read_number(token, 2, 4, &date->tm_year);
}

bool headers_parse_date(struct str text, int64_t *wall)
{
    struct tm date = {.tm_hour = UNSET, .tm_mday = UNSET, .tm_mon = UNSET, .tm_year = UNSET};
    while (text.len)
        read_part(take_token(&text), &date);
    if (date.tm_year >= 0 && date.tm_year < 100)
        date.tm_year += date.tm_year < 70 ? 2000 : 1900;
    if (date.tm_year < 1601)
        return false;
    date.tm_year -= 1900;

    /* timegm() normalises a field that is missing or out of range, so a changed field means an invalid
     * date. */
    struct tm carried = date;
    time_t seconds = timegm(&carried);
    if (carried.tm_mon != date.tm_mon || carried.tm_mday != date.tm_mday || carried.tm_hour != date.tm_hour ||
        carried.tm_min != date.tm_min)
        return false;
    *wall = seconds * SECOND;
    return true;
}

/* Some rate limiters send a fraction, which is rounded up. */
static bool read_seconds(struct str text, int64_t *duration)
{
    struct str whole = str_cut(&text, '.');
    uint64_t seconds, fraction = 0;
    if (!whole.len || leading_digits(whole).len != whole.len || leading_digits(text).len != text.len)
        return false;
    if (!str_to_u64(whole, &seconds) || seconds > LONGEST_WAIT)
        seconds = LONGEST_WAIT;
    str_to_u64(str_head(text, 6), &fraction);
    *duration = (int64_t)(seconds + (fraction > 0)) * SECOND;
    return true;
}

bool headers_retry_after(struct str head, int64_t now, int64_t *wait)
{
    struct str value = headers_get(head, STR("Retry-After"));
    int64_t then, duration;
    if (headers_parse_date(value, &then)) {
        headers_parse_date(headers_get(head, STR("Date")), &now);
        duration = MAX(then - now, 0);
    } else if (!read_seconds(headers_cut_item(&value), &duration)) {
        return false;
    }
    *wait = MIN(duration, LONGEST_WAIT * SECOND);
    return true;
}
