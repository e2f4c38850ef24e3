#include "web/robots/opt_out.h"

#include "web/http/headers.h"

/* As in "search=yes, ai-train=no". */
static unsigned read_content_signal(struct str list)
{
    unsigned signals = 0;
    while (list.len) {
        struct str answer = headers_cut_item(&list), use = str_trim(str_cut(&answer, '='));
        if (!str_equal_nocase(str_trim(answer), STR("no")))
            continue;
        signals |= str_equal_nocase(use, STR("ai-train")) ? OPT_OUT_AI_TRAIN : 0;
        signals |= str_equal_nocase(use, STR("ai-input")) ? OPT_OUT_AI_INPUT : 0;
    }
    return signals;
}

unsigned opt_out_of_field(struct str name, struct str value, struct str agent)
{
    if (str_equal_nocase(name, STR("tdm-reservation")))
        return str_equal(str_trim(value), STR("1")) ? OPT_OUT_TDM : 0;
    if (str_equal_nocase(name, STR("content-signal")))
        return read_content_signal(value);
    if (!str_equal_nocase(name, STR("robots")) && !str_equal_nocase(name, STR("x-robots-tag")) &&
        !(agent.len && str_equal_nocase(name, agent)))
        return 0;
    unsigned flags = headers_parse_robots(value, agent);
    return (flags & HEADERS_NOAI ? OPT_OUT_NOAI : 0) | (flags & HEADERS_NOIMAGEAI ? OPT_OUT_NOIMAGEAI : 0);
}

const char *opt_out_name(enum opt_out signal)
{
    static const char *const names[] = {"noai", "noimageai", "tdm-reservation", "ai-train=no", "ai-input=no"};
    return names[__builtin_ctz(signal)];
}
