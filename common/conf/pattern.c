#include "conf/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    MATCH_LIMIT = 1000 * 1000, /* steps of backtracking: some milliseconds */
    JIT_STACK_MOST = 4 * MIB,  /* a group repeated for each byte of the longest URL fits */
};

struct pattern {
    char *text;
    pcre2_code *code;
};

/* PCRE2's working memory, of which each thread needs its own. */
struct scratch {
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
};

static _Thread_local struct scratch scratch;
static pthread_key_t scratch_key;

static void scratch_release(void *pointer)
{
    struct scratch *ending = pointer;
    pcre2_match_data_free(ending->data);
    pcre2_match_context_free(ending->context);
    pcre2_jit_stack_free(ending->stack);
    *ending = (struct scratch){0};
}

static void scratch_make_key(void)
{
    pthread_key_create(&scratch_key, scratch_release);
}

static void scratch_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, scratch_make_key);
    pthread_setspecific(scratch_key, &scratch);
    scratch.data = mem_check(pcre2_match_data_create(1, NULL));
    scratch.context = mem_check(pcre2_match_context_create(NULL));
    scratch.stack = pcre2_jit_stack_create(32 * KIB, JIT_STACK_MOST, NULL);
    pcre2_jit_stack_assign(scratch.context, NULL, scratch.stack);
    pcre2_set_match_limit(scratch.context, MATCH_LIMIT);
}

static size_t own_count(const struct patterns *patterns)
{
    return patterns->count - (patterns->inherited ? patterns->inherited->count : 0);
}

bool patterns_add(struct patterns *patterns, struct str text, struct error *error)
{
    int cause;
    PCRE2_SIZE offset;
    char *copy = str_dup(text);
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)copy, text.len, 0, &cause, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR why[160];
        pcre2_get_error_message(cause, why, sizeof why);
        free(copy);
        return error_set(error, "\"%.*s\" is not a regular expression: %s at offset %zu%s",
                         STR_ARG(str_head(text, 200)), (const char *)why, offset,
                         str_starts(text, STR("*")) ? "; write .* for any text" : "");
    }
    /* Where the system forbids executable memory this fails, and pcre2_match() interprets instead. */
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    size_t own = own_count(patterns);
    patterns->items = mem_resize(patterns->items, own + 1, sizeof *patterns->items);
    patterns->items[own] = (struct pattern){copy, code};
    patterns->count++;
    return true;
}

static const char *match_own(const struct patterns *patterns, struct str subject)
{
    PCRE2_SPTR bytes = (PCRE2_SPTR)(subject.len ? subject.ptr : "");
    const struct pattern *pattern = patterns->items;
    for (size_t left = own_count(patterns); left; left--, pattern++)
        if (pcre2_match(pattern->code, bytes, subject.len, 0, 0, scratch.data, scratch.context) >= 0)
            return pattern->text;
    return NULL;
}

const char *patterns_match(const struct patterns *patterns, struct str subject)
{
    if (patterns->count && !scratch.data)
        scratch_prepare();
    const char *first = NULL;
    for (; patterns; patterns = patterns->inherited) {
        const char *earlier = match_own(patterns, subject);
        first = earlier ? earlier : first;
    }
    return first;
}

struct patterns patterns_after(const struct patterns *inherited)
{
    return (struct patterns){.count = inherited->count, .inherited = inherited};
}

void patterns_free(struct patterns *patterns)
{
    for (size_t i = 0, own = own_count(patterns); i < own; i++) {
        free(patterns->items[i].text);
        pcre2_code_free(patterns->items[i].code);
    }
    free(patterns->items);
    *patterns = (struct patterns){0};
}
