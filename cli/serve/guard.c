#include "cli/serve/guard.h"

#include <errno.h>
#include <stdio.h>
#include <sys/random.h>

#include "base/log.h"

enum { TOKEN_BYTES = 16 };

void guard_make_token(struct guard *guard)
{
    uint8_t bytes[TOKEN_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        log_fatal("cannot make a token: %s; give one with --token-file", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(guard->token + 2 * i, 3, "%02x", bytes[i]);
}

bool guard_set_token(struct guard *guard, struct str token, struct error *error)
{
    bool fits = token.len >= GUARD_SHORTEST_TOKEN && token.len <= GUARD_LONGEST_TOKEN;
    for (size_t i = 0; i < token.len && fits; i++)
        fits = ascii_is_alpha(token.ptr[i]) || ascii_is_digit(token.ptr[i]) ||
               str_find_char(STR("-._~"), token.ptr[i]) != STR_NONE;
    if (!fits)
        return error_set(error,
                         "a token is %d to %d letters, digits and -._~, as `openssl rand -hex 16` makes",
                         GUARD_SHORTEST_TOKEN, GUARD_LONGEST_TOKEN);
    str_copy_to(guard->token, sizeof guard->token, token);
    return true;
}

/* Any port will do, since a tunnel changes it. */
static struct str without_port(struct str host)
{
    size_t colon = str_find_last_char(host, ':');
    uint64_t port;
    return colon != STR_NONE && str_to_u64(str_skip(host, colon + 1), &port) ? str_head(host, colon) : host;
}

bool guard_knows_host(const struct guard *guard, const struct guard_request *request)
{
    struct str name = without_port(request->host);
    struct address address;
    if (address_parse(name, &address) &&
        (address_classify(address) == ADDRESS_LOOPBACK || address_equal(address, request->called)))
        return true;
    for (struct str rest = guard->names; rest.len && name.len;)
        if (str_equal_nocase(name, without_port(str_trim(str_cut(&rest, ',')))))
            return true;
    return str_equal_nocase(name, STR("localhost"));
}

/* A proxy in front may have added TLS. */
static bool is_origin_of(struct str origin, struct str host)
{
    struct str scheme = str_starts(origin, STR("https://")) ? STR("https://") : STR("http://");
    return str_starts(origin, scheme) && str_equal_nocase(str_skip(origin, scheme.len), host);
}

bool guard_is_foreign(const struct guard_request *request)
{
    if (request->origin.len)
        return !is_origin_of(request->origin, request->host);
    /* An image or a script is asked for without an Origin. */
    return str_ends(request->fetch_site, STR("-site")) && !str_equal(request->fetch_mode, STR("navigate"));
}

/* Compares in constant time, so that the time does not show how much of a guess was right. */
static bool is_token(const struct guard *guard, struct str given)
{
    if (given.len != strlen(guard->token))
        return false;
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < given.len; i++)
        difference |= (unsigned char)(given.ptr[i] ^ guard->token[i]);
    return difference == 0;
}

bool guard_has_token(const struct guard *guard, const struct guard_request *request)
{
    struct str scheme = STR("Bearer ");
    if (str_starts_nocase(request->authorization, scheme))
        return is_token(guard, str_trim(str_skip(request->authorization, scheme.len)));
    return is_token(guard, request->token);
}
