#include "report/remarks.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/log.h"

enum { LONGEST_REMARK = 2048 };

void remarks_add(struct remarks *remarks, const char *label, const char *format, ...)
{
    char text[LONGEST_REMARK];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    remarks->list = mem_grow(remarks->list, remarks->count, &remarks->capacity, sizeof *remarks->list);
    remarks->list[remarks->count++] = (struct remark){label, arena_copy(&remarks->arena, str_of(text))};
}

void remarks_warn(const struct remarks *remarks)
{
    for (size_t i = 0; i < remarks->count; i++)
        log_warn("%.*s", STR_ARG(remarks->list[i].text));
}

void remarks_print(const struct remarks *remarks)
{
    for (size_t i = 0; i < remarks->count; i++)
        fprintf(stderr, "  %-8s %.*s\n", remarks->list[i].label, STR_ARG(remarks->list[i].text));
}

void remarks_add_json(struct buf *out, const char *name, const struct remarks *remarks)
{
    json_open(out, name, '[');
    for (size_t i = 0; i < remarks->count; i++) {
        json_open(out, NULL, '{');
        json_add_text(out, "label", str_of(remarks->list[i].label));
        json_add_text(out, "text", remarks->list[i].text);
        json_close(out, '}');
    }
    json_close(out, ']');
}

void remarks_free(struct remarks *remarks)
{
    free(remarks->list);
    arena_free(&remarks->arena);
    *remarks = (struct remarks){0};
}
