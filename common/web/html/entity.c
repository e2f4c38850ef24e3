/* entity - HTML's character references. */
#include "web/html/entity.h"

#include <stdlib.h>

#include "base/scan.h"
#include "base/utf8.h"

enum {
    LONGEST_NAME = 32,     /* "CounterClockwiseContourIntegral;" */
    LONGEST_BARE_NAME = 6, /* of the old ones that need no ";" */
    LAST_CODE_POINT = 0x10ffff,
};

static const struct entity {
    char name[LONGEST_NAME + 1];
    uint32_t code_points[2];
} entities[] = {
#include "web/html/entities.def"
};

/* Authors who write &#128; to &#159; mean windows-1252. */
static const uint16_t c1_meanings[] = {
    0x20ac, 0x0081, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
    0x2039, 0x0152, 0x008d, 0x017d, 0x008f, 0x0090, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
    0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0x009d, 0x017e, 0x0178,
};

static bool is_alphanumeric(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c);
}

static int compare_name(const void *name, const void *entity)
{
    return str_compare(*(const struct str *)name, str_of(((const struct entity *)entity)->name));
}

static const struct entity *find(struct str name)
{
    return bsearch(&name, entities, COUNT_OF(entities), sizeof entities[0], compare_name);
}

/* This and decode_number() are given what follows the "&", and return how much they used, or 0. */
static size_t decode_name(struct buf *out, struct str text, enum entity_place place)
{
    size_t word = 0;
    while (word < MIN(text.len, LONGEST_NAME) && is_alphanumeric(text.ptr[word]))
        word++;

    size_t len = word + 1;
    const struct entity *entity = word < text.len && text.ptr[word] == ';' ? find(str_head(text, len)) : NULL;
    if (!entity) {
        len = MIN(word, LONGEST_BARE_NAME);
        while (len && !(entity = find(str_head(text, len))))
            len--;
        bool runs_on = len < word || (len < text.len && text.ptr[len] == '=');
        if (!entity || (place == ENTITY_IN_ATTRIBUTE && runs_on))
            return 0;
    }
    utf8_add(out, entity->code_points[0]);
    if (entity->code_points[1])
        utf8_add(out, entity->code_points[1]);
    return len;
}

static size_t decode_number(struct buf *out, struct str text)
{
    bool hex = str_starts_nocase(text, STR("#x"));
    size_t first = hex ? 2 : 1, len = first;
    uint32_t base = hex ? 16 : 10, value = 0;
    for (uint32_t digit; len < text.len && (digit = (uint32_t)ascii_hex(text.ptr[len])) < base; len++)
        value = MIN(value * base + digit, LAST_CODE_POINT + 1);
    if (len == first)
        return 0;

    if (value == 0 || value > LAST_CODE_POINT || (value >= 0xd800 && value <= 0xdfff))
        value = UTF8_REPLACEMENT;
    else if (value >= 0x80 && value <= 0x9f)
        value = c1_meanings[value - 0x80];
    utf8_add(out, value);
    return len + (len < text.len && text.ptr[len] == ';');
}

void entity_take(struct buf *out, struct str *rest, enum entity_place place)
{
    char first = rest->ptr[0];
    struct str after = str_skip(*rest, 1);
    size_t used = 0;
    if (first == '&' && str_starts(after, STR("amp;"))) { /* in links, nearly all are this one */
        buf_add_char(out, '&');
        used = sizeof "amp;" - 1;
    } else if (first == '&' && after.len) {
        used = after.ptr[0] == '#' ? decode_number(out, after) : decode_name(out, after, place);
    }
    if (!first && place == ENTITY_IN_ATTRIBUTE)
        utf8_add(out, UTF8_REPLACEMENT);
    else if (!used)
        buf_add_char(out, first);
    *rest = str_skip(after, used);
}

static size_t find_nul(struct str text, enum entity_place place)
{
    return place == ENTITY_IN_ATTRIBUTE ? str_find_char(text, '\0') : STR_NONE;
}

bool entity_is_plain(struct str text, enum entity_place place)
{
    if (place == ENTITY_IN_ATTRIBUTE)
        return !scan_has_any(text, STR("&\0"));
    return str_find_char(text, '&') == STR_NONE;
}

static void add_literal(struct buf *out, struct str text, enum entity_place place)
{
    for (size_t nul; (nul = find_nul(text, place)) != STR_NONE; text = str_skip(text, nul + 1)) {
        buf_add(out, str_head(text, nul));
        utf8_add(out, UTF8_REPLACEMENT);
    }
    buf_add(out, text);
}

struct str entity_view(struct buf *scratch, struct str text, enum entity_place place)
{
    if (entity_is_plain(text, place))
        return text;
    scratch->len = 0;
    while (text.len) {
        struct str literal = str_head(text, str_find_char(text, '&'));
        add_literal(scratch, literal, place);
        text = str_skip(text, literal.len);
        if (text.len)
            entity_take(scratch, &text, place);
    }
    return buf_str(scratch);
}
