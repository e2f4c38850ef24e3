/* url_host - the host of a URL: a domain, international or not, or an IP address in any of its spellings. */
#include <arpa/inet.h>
#include <idn2.h>

#include "web/charset/charset.h"
#include "web/url/url_private.h"

enum {
    IPV6_PIECES = 8,
    /* DNS allows 63 bytes, after mapping. This bounds what libidn2 is asked to normalise. */
    LABEL_MAX = 1 * KIB,
};

/* Not inet_ntop(), which ends some addresses in dotted decimal. */
static void add_ipv6_pieces(struct buf *out, const uint16_t pieces[IPV6_PIECES])
{
    int gap = -1, gap_len = 1;
    for (int i = 0, zeros = 0; i < IPV6_PIECES; i++) {
        zeros = pieces[i] ? 0 : zeros + 1;
        if (zeros > gap_len) {
            gap = i + 1 - zeros;
            gap_len = zeros;
        }
    }
    for (int i = 0; i < IPV6_PIECES; i++) {
        if (i == gap) {
            buf_add(out, i ? STR(":") : STR("::"));
            i += gap_len - 1;
        } else {
            buf_printf(out, "%x%s", ntohs(pieces[i]), i + 1 < IPV6_PIECES ? ":" : "");
        }
    }
}

static bool add_ipv6(struct buf *out, struct str input)
{
    char text[INET6_ADDRSTRLEN];
    uint16_t pieces[IPV6_PIECES];
    if (!str_ends(input, STR("]")))
        return false;
    struct str inside = str_skip(str_head(input, input.len - 1), 1);
    if (strlen(str_copy_to(text, sizeof text, inside)) != inside.len ||
        inet_pton(AF_INET6, text, pieces) != 1)
        return false;
    buf_add_char(out, '[');
    add_ipv6_pieces(out, pieces);
    buf_add_char(out, ']');
    return true;
}

/* Decimal, octal or hexadecimal, as in C. One that is too large stays too large, without overflowing. */
static bool parse_ipv4_number(struct str text, uint64_t *number)
{
    if (!text.len)
        return false;
    int radix = str_starts(text, STR("0x")) ? 16 : text.ptr[0] == '0' ? 8 : 10;
    *number = 0;
    for (size_t i = radix == 16 ? 2 : 0; i < text.len; i++) {
        int digit = ascii_hex(text.ptr[i]);
        if (digit < 0 || digit >= radix)
            return false;
        if (*number <= UINT32_MAX)
            *number = *number * radix + digit;
    }
    return true;
}

static bool ends_in_number(struct str domain)
{
    size_t start = domain.len;
    bool digits = true;
    for (; start && domain.ptr[start - 1] != '.'; start--)
        digits &= ascii_is_digit(domain.ptr[start - 1]);
    uint64_t number;
    return start < domain.len && (digits || parse_ipv4_number(str_skip(domain, start), &number));
}

/* Up to four numbers, of which the last fills all the bytes that are left. */
static bool parse_ipv4(struct str text, uint32_t *address)
{
    *address = 0;
    for (int bits = 32; bits > 0; bits -= 8) {
        bool last = str_find_char(text, '.') == STR_NONE;
        uint64_t number;
        if (!parse_ipv4_number(str_cut(&text, '.'), &number) || number >> (last ? bits : 8))
            return false;
        *address |= (uint32_t)(last ? number : number << (bits - 8));
        if (last)
            return true;
    }
    return false;
}

static void add_ipv4(struct buf *out, uint32_t address)
{
    for (int shift = 24; shift >= 0; shift -= 8) {
        unsigned byte = address >> shift & 0xff;
        for (unsigned unit = byte >= 100 ? 100 : byte >= 10 ? 10 : 1; unit; unit /= 10)
            buf_add_char(out, (char)('0' + byte / unit % 10));
        if (shift)
            buf_add_char(out, '.');
    }
}

/* Appends ASCII in lower case. False if it has a byte that no domain may have. */
static bool add_ascii(struct buf *out, struct str text)
{
    char *to = buf_reserve(out, text.len);
    for (size_t i = 0; i < text.len; i++) {
        if (url_in_set(text.ptr[i], URL_FORBIDDEN_IN_HOST))
            return false;
        to[i] = ascii_lower(text.ptr[i]);
    }
    out->len += text.len;
    return true;
}

/* Sharp s, final sigma and the two joiners, which transitional processing would turn into another host's
 * name. */
static bool has_deviation(struct str label)
{
    static const struct str deviations[] = {STR_INIT("\u00df"), STR_INIT("\u03c2"), STR_INIT("\u200c"),
                                            STR_INIT("\u200d")};
    for (size_t i = 0; i < COUNT_OF(deviations); i++)
        if (str_find(label, deviations[i]) != STR_NONE)
            return true;
    return false;
}

/* libidn2 refuses a hyphen at either end of a label or in its third and fourth places, and browsers do not.
 * Punycode copies ASCII in order, so underscores can stand in for hyphens, and be changed back. */
static void hide_hyphens(char *text)
{
    while ((text = strchr(text, '-')))
        *text = '_';
}

static bool restore_hyphens(char *ascii, struct str label)
{
    for (size_t i = 0; i < label.len; i++) {
        if (label.ptr[i] != '-' && label.ptr[i] != '_')
            continue;
        ascii = strchr(ascii, '_');
        if (!ascii)
            return false;
        *ascii++ = label.ptr[i];
    }
    return !strchr(ascii, '_');
}

static int to_ascii(const char *text, char **ascii)
{
    int status = idn2_to_ascii_8z(text, ascii, IDN2_NONTRANSITIONAL);
    /* libidn2 lets in the symbols and emoji that browsers accept only when it is transitional. */
    if ((status == IDN2_DISALLOWED || status == IDN2_UNASSIGNED) && !has_deviation(str_of(text)))
        status = idn2_to_ascii_8z(text, ascii, IDN2_TRANSITIONAL);
    return status;
}

static bool add_international_label(struct buf *out, struct str label)
{
    char text[LABEL_MAX], *ascii = NULL;
    if (strlen(str_copy_to(text, sizeof text, label)) != label.len || !charset_is_valid_utf8(label))
        return false;
    int status = to_ascii(text, &ascii);
    bool valid = status == IDN2_OK;
    if ((status == IDN2_HYPHEN_STARTEND || status == IDN2_2HYPHEN) &&
        !str_starts_nocase(label, STR("xn--"))) {
        hide_hyphens(text);
        valid = to_ascii(text, &ascii) == IDN2_OK && restore_hyphens(ascii, label);
    }
    valid = valid && add_ascii(out, str_of(ascii));
    idn2_free(ascii);
    return valid;
}

/* Label by label, because libidn2 refuses ASCII labels that browsers accept, such as "r3---sn". */
static bool add_international(struct buf *out, struct str input)
{
    struct buf decoded = {0};
    url_percent_decode(&decoded, input);
    bool valid = true;
    for (struct str rest = buf_str(&decoded); valid && rest.len;) {
        bool dot = str_find_char(rest, '.') != STR_NONE;
        struct str label = str_cut(&rest, '.');
        valid = add_ascii(out, label) || add_international_label(out, label);
        if (dot)
            buf_add_char(out, '.');
    }
    buf_free(&decoded);
    return valid;
}

bool url_host_add(struct buf *out, struct str input)
{
    if (str_starts(input, STR("[")))
        return add_ipv6(out, input);
    size_t start = out->len;
    if (!(add_ascii(out, input) || add_international(out, input)) || out->len == start)
        return false;

    struct str domain = str_skip(buf_str(out), start);
    domain.len -= str_ends(domain, STR("."));
    if (!ends_in_number(domain))
        return true;
    uint32_t address;
    if (!parse_ipv4(domain, &address))
        return false;
    out->len = start;
    add_ipv4(out, address);
    return true;
}
