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

/* What matching needs and threads cannot share. */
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
    patterns->items = mem_resize(patterns->items, patterns->count + 1, sizeof *patterns->items);
    patterns->items[patterns->count++] = (struct pattern){copy, code};
    return true;
}

const char *patterns_match(const struct patterns *patterns, struct str subject)
{
    if (patterns->count && !scratch.data)
        scratch_prepare();
    PCRE2_SPTR bytes = (PCRE2_SPTR)(subject.len ? subject.ptr : "");
    for (size_t i = 0; i < patterns->count; i++)
        if (pcre2_match(patterns->items[i].code, bytes, subject.len, 0, 0, scratch.data, scratch.context) >=
            0)
            return patterns->items[i].text;
    return NULL;
}

struct patterns patterns_copy(const struct patterns *patterns)
{
    struct patterns copy = {0};
    struct error unused;
    for (size_t i = 0; i < patterns->count; i++)
        if (!patterns_add(&copy, str_of(patterns->items[i].text), &unused))
            mem_check(NULL); /* it compiled before, so only memory can be lacking */
    return copy;
}

void patterns_free(struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        free(patterns->items[i].text);
        pcre2_code_free(patterns->items[i].code);
    }
    free(patterns->items);
    *patterns = (struct patterns){0};
}
