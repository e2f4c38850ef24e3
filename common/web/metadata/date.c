#include "web/metadata/date.h"

#include "web/html/tree.h"

/* Programs write year 1 or 1970 for a date that they lack. */
enum { FIRST_YEAR = 1700, LAST_YEAR = 2099, UNIX_EPOCH_YEAR = 1970, SHORTEST_MONTH = 3, LONGEST_GAP = 4 };

/* English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more of a name will do.
 */
static const char *const months[] = {
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
};

/* A number or a word, and what stands between it and the one before. */
struct token {
    struct str gap, text;
    int number; /* -1 for a word */
};

struct day {
    int year, month, day;
};

static bool is_letter(char c)
{
    return ascii_is_alpha(c) || c & 0x80;
}

static struct str take_while(struct str *rest, bool (*belongs)(char c))
{
    size_t len = 0;
    while (len < rest->len && belongs(rest->ptr[len]))
        len++;
    struct str taken = str_head(*rest, len);
    *rest = str_skip(*rest, len);
    return taken;
}

static bool is_gap(char c)
{
    return !is_letter(c) && !ascii_is_digit(c);
}

/* What joins the parts of a date, as in "9th of March", "9 de marzo de 2024" and "2024年3月". */
static bool is_filler(struct str word)
{
    struct str fillers = STR("st nd rd th er of de 年 月 년 월");
    for (struct str filler; (filler = tree_next_name(&fillers)).len;)
        if (str_equal_nocase(word, filler))
            return true;
    return false;
}

static struct token take_token(struct str *rest)
{
    struct token token = {.gap = take_while(rest, is_gap), .number = -1};
    while (is_filler(token.text = take_while(rest, is_letter)))
        take_while(rest, is_gap);
    uint64_t number;
    if (!token.text.len && str_to_u64(token.text = take_while(rest, ascii_is_digit), &number))
        token.number = (int)MIN(number, INT32_MAX);
    return token;
}

/* From 1, or 0 if the word is no month. */
static int month_of(struct token token)
{
    for (size_t i = 0; token.number < 0 && token.text.len >= SHORTEST_MONTH && i < COUNT_OF(months); i++)
        for (struct str names = str_of(months[i]), name; (name = tree_next_name(&names)).len;)
            if (str_starts_nocase(name, token.text))
                return (int)i + 1;
    return 0;
}

static bool is_valid(struct day day)
{
    static const int lengths[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = day.year % 4 == 0 && (day.year % 100 || day.year % 400 == 0);
    if (day.year < FIRST_YEAR || day.year > LAST_YEAR || day.month < 1 || day.month > 12 || day.day < 1)
        return false;
    if (day.year == UNIX_EPOCH_YEAR && day.month == 1 && day.day == 1)
        return false;
    return day.day <= lengths[day.month - 1] - (day.month == 2 && !is_leap);
}

static struct day read_day(const struct token parts[3], bool month_is_first)
{
    int a = parts[0].number, b = parts[1].number, c = parts[2].number;
    if (parts[1].gap.len > LONGEST_GAP || parts[2].gap.len > LONGEST_GAP || c < 0)
        return (struct day){0};
    if (a < 0)
        return (struct day){c, b < 0 ? 0 : month_of(parts[0]), b};
    if (b < 0)
        return a < FIRST_YEAR ? (struct day){c, month_of(parts[1]), a}
                              : (struct day){a, month_of(parts[1]), c};
    struct str gap = str_trim(parts[1].gap);
    if (!str_equal(gap, str_trim(parts[2].gap)) || (!gap.len && a < FIRST_YEAR))
        return (struct day){0};
    if (a >= FIRST_YEAR)
        return (struct day){a, b, c};
    month_is_first = b > 12 || (a <= 12 && month_is_first && !str_equal(gap, STR(".")));
    return month_is_first ? (struct day){c, a, b} : (struct day){c, b, a};
}

/* Takes `prefix` and two digits that are less than `limit`, or else nothing. */
static bool take_pair(struct str *rest, const char *prefix, unsigned limit, unsigned *value)
{
    uint64_t number;
    struct str digits = str_head(str_skip(*rest, strlen(prefix)), 2);
    if (!str_starts(*rest, str_of(prefix)) || digits.len < 2 || !str_to_u64(digits, &number) ||
        number >= limit)
        return false;
    *value = (unsigned)number;
    *rest = str_skip(*rest, strlen(prefix) + 2);
    return true;
}

/* From "T09:30:00.000+0100" and the like. The fraction of a second is dropped. */
static void add_time(struct buf *out, struct str rest)
{
    unsigned hours, minutes, seconds = 0;
    if (!(take_pair(&rest, "T", 24, &hours) || take_pair(&rest, " ", 24, &hours)) ||
        !take_pair(&rest, ":", 60, &minutes))
        return;
    if (take_pair(&rest, ":", 60, &seconds) && str_starts(rest, STR("."))) {
        rest = str_skip(rest, 1);
        take_while(&rest, ascii_is_digit);
    }
    rest = str_trim(rest);
    if (str_starts_nocase(rest, STR("am")) || str_starts_nocase(rest, STR("pm")))
        hours = hours % 12 + (ascii_lower(rest.ptr[0]) == 'p' ? 12 : 0);
    buf_printf(out, "T%02u:%02u:%02u", hours, minutes, seconds);

    bool is_west = take_pair(&rest, "-", 24, &hours);
    if (is_west || take_pair(&rest, "+", 24, &hours)) {
        if (!take_pair(&rest, ":", 60, &minutes) && !take_pair(&rest, "", 60, &minutes))
            minutes = 0;
        buf_printf(out, "%c%02u:%02u", is_west ? '-' : '+', hours, minutes);
    } else if (str_equal(rest, STR("Z")) || str_equal(rest, STR("UTC"))) {
        buf_add_char(out, 'Z');
    }
}

bool date_find(struct buf *out, struct str text, struct str language)
{
    bool month_is_first =
        !language.len || str_equal_nocase(language, STR("en")) || str_equal_nocase(language, STR("en-US"));
    struct token parts[3] = {{.number = -1}, {.number = -1}, {.number = -1}};
    while (text.len) {
        parts[0] = parts[1];
        parts[1] = parts[2];
        parts[2] = take_token(&text);
        struct day day = read_day(parts, month_is_first);
        if (!is_valid(day))
            continue;
        buf_printf(out, "%04d-%02d-%02d", day.year, day.month, day.day);
        if (parts[0].number == day.year)
            add_time(out, text);
        return true;
    }
    return false;
}
