#include "report/text_flags.h"

#include "base/log.h"

/* All the values of a flag as one list of selectors, or NULL if there are none. */
static struct selector *read_selectors(const struct args *args, const char *flag)
{
    struct selector *selector = NULL;
    struct buf list = {0};
    struct error error;
    size_t position = 0;
    for (const char *value; (value = args_next(args, flag, &position));) {
        buf_printf(&list, "%s%s", selector ? ", " : "", value);
        selector_free(selector);
        if (!(selector = selector_parse(buf_str(&list), &error)))
            log_usage("--%s '%s': %s", flag, value, error.text);
    }
    buf_free(&list);
    return selector;
}

void text_flags_read(struct prose_options *options, const struct args *args)
{
    if (args_has(args, "whole") && args_has(args, "select"))
        log_usage("--whole and --select each say what the text is; give only one");
    *options = (struct prose_options){.whole = args_has(args, "whole")};
    options->select = read_selectors(args, "select");
    options->drop = read_selectors(args, "drop");
    struct error error;
    size_t position = 0;
    for (const char *value; (value = args_next(args, "field", &position));)
        if (!prose_options_add_field(options, str_of(value), &error))
            log_usage("--field '%s': %s", value, error.text);
}

const char *text_flags_given(const struct args *args)
{
    static const char *const names[] = {"select", "drop", "whole", "field"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (args_has(args, names[i]))
            return names[i];
    return NULL;
}
