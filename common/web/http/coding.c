/* Each coding is a layer that draws bytes from the one outside it, a window at a time. */
#include "web/http/coding.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "web/http/coding_format.h"
#include "web/http/headers.h"

enum {
    WINDOW_SIZE = 64 * KIB,
    AT_ONCE_SIZE = 4 * MIB, /* the largest body that is decoded in one call */
    SAMPLE_SIZE = 512,      /* enough to tell text from compressed bytes */
    TRIAL_SIZE = 64,        /* and for a decoder to refuse what is not its format */
    MAX_FORMATS = 3,
};

/* Servers confuse the three wrappings of deflate. */
static const struct name {
    struct str text;
    const struct coding_format *formats[MAX_FORMATS + 1];
} names[] = {
    {STR_INIT("gzip"), {&coding_format_gzip, &coding_format_zlib}},
    {STR_INIT("x-gzip"), {&coding_format_gzip, &coding_format_zlib}},
    {STR_INIT("deflate"), {&coding_format_gzip, &coding_format_zlib, &coding_format_raw}},
    {STR_INIT("br"), {&coding_format_brotli}},
    {STR_INIT("zstd"), {&coding_format_zstd}},
};

/* The codings that a head names, the outermost first. */
struct stack {
    const struct name *names[CODING_MAX_STACKED];
    size_t count;
    bool overflows;
};

struct layer {
    struct layer *source;
    const struct coding_format *format;
    struct coding_decoder decoder;
    struct buf window;
    struct str ready; /* decoded, and not yet taken */
    uint64_t allowance;
    bool has_ended;
    enum coding_result result;
};

struct coding {
    struct layer layers[CODING_MAX_STACKED];
    struct libdeflate_decompressor *at_once;
    struct buf whole;
};

struct coding *coding_new(void)
{
    return mem_zalloc(sizeof(struct coding));
}

void coding_free(struct coding *coding)
{
    if (!coding)
        return;
    for (size_t i = 0; i < COUNT_OF(coding->layers); i++) {
        coding_decoder_free(&coding->layers[i].decoder);
        buf_free(&coding->layers[i].window);
    }
    libdeflate_free_decompressor(coding->at_once);
    buf_free(&coding->whole);
    free(coding);
}

static void push_name(struct stack *stack, struct str text)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!str_equal_nocase(text, names[i].text))
            continue;
        memmove(stack->names + 1, stack->names, sizeof stack->names - sizeof stack->names[0]);
        stack->names[0] = &names[i];
        if (stack->count < COUNT_OF(stack->names))
            stack->count++;
        else
            stack->overflows = true;
    }
}

static struct stack read_stack(struct str head)
{
    struct stack stack = {0};
    for (struct str value; headers_next_named(&head, STR("Content-Encoding"), &value);)
        while (value.len)
            push_name(&stack, headers_cut_item(&value));
    return stack;
}

bool coding_is_coded(struct str head, struct str body)
{
    struct stack stack = read_stack(head);
    for (size_t i = 0; i < stack.count; i++)
        for (const struct coding_format *const *format = stack.names[i]->formats; *format; format++)
            if ((*format)->may_start(body))
                return true;
    return false;
}

static struct str peek(struct layer *layer, size_t wanted);

static void start_stream(struct layer *layer)
{
    layer->decoder.lacks_only_trailer = false;
    layer->format->start(&layer->decoder);
}

static void end_layer(struct layer *layer, enum coding_result result)
{
    layer->has_ended = true;
    layer->result = result;
}

/* Another member or frame may follow, or may have been lost with the end of the source. */
static void end_stream(struct layer *layer)
{
    struct str next = peek(layer->source, CODING_MAGIC_SIZE);
    if (!layer->format->has_magic)
        end_layer(layer, CODING_WHOLE);
    else if (layer->format->may_start(next))
        start_stream(layer);
    else
        end_layer(layer, next.len < CODING_MAGIC_SIZE ? layer->source->result : CODING_WHOLE);
}

static void advance(struct layer *layer)
{
    struct layer *source = layer->source;
    size_t unread = peek(source, 1).len, before = layer->window.len;
    enum coding_step step = layer->format->step(&layer->decoder, &source->ready, &layer->window);
    size_t made = layer->window.len - before;

    if (made > layer->allowance) {
        end_layer(layer, CODING_OVER_LIMIT);
        return;
    }
    layer->allowance -= made;
    bool is_stuck = step == CODING_STEP_ERROR || (!made && source->ready.len == unread);
    if (step == CODING_STEP_END)
        end_stream(layer);
    else if (is_stuck && layer->decoder.lacks_only_trailer)
        end_layer(layer, source->result);
    else if (is_stuck)
        end_layer(layer, source->result == CODING_OVER_LIMIT ? CODING_OVER_LIMIT : CODING_CUT);
}

/* The layer's next bytes: fewer than `wanted` only at its end. They stay until taken from `ready`. */
static struct str peek(struct layer *layer, size_t wanted)
{
    if (layer->ready.len >= wanted || layer->has_ended)
        return layer->ready;
    if (layer->ready.len)
        memmove(layer->window.ptr, layer->ready.ptr, layer->ready.len);
    layer->window.len = layer->ready.len;
    while (layer->window.len < wanted && !layer->has_ended)
        advance(layer);
    layer->ready = buf_str(&layer->window);
    return layer->ready;
}

/* Whether a sample looks like plain text. It must also start in ASCII, which an uncompressed brotli block
 * does not. */
static bool is_text(struct str sample)
{
    if (str_starts(sample, STR("\xef\xbb\xbf")))
        sample = str_skip(sample, 3);
    for (size_t i = 0; i < sample.len; i++) {
        unsigned char c = sample.ptr[i];
        if ((c < ' ' && !ascii_is_space(sample.ptr[i])) || (c > '~' && i < 3))
            return false;
    }
    return true;
}

/* Brotli and raw deflate have no magic bytes, so we try decoding a sample. Input that looks like plain text
 * must decode cleanly to its end. Other input passes unless the decoder fails before its first byte of
 * output. */
static bool passes_trial(struct layer *layer, struct str sample)
{
    bool reads_as_text = is_text(sample);
    struct str rest = reads_as_text ? sample : str_head(sample, TRIAL_SIZE);
    layer->window.len = 0;
    start_stream(layer);
    enum coding_step step = layer->format->step(&layer->decoder, &rest, &layer->window);
    return reads_as_text ? step == CODING_STEP_END && !rest.len
                         : step != CODING_STEP_ERROR || layer->window.len;
}

/* False if what `source` gives is plainly not coded that way. */
static bool open_layer(struct layer *layer, struct layer *source, const struct name *name, uint64_t limit)
{
    struct str sample = str_head(peek(source, SAMPLE_SIZE), SAMPLE_SIZE);
    *layer = (struct layer){.source = source, .decoder = layer->decoder, .window = layer->window};
    layer->window.len = 0;
    buf_reserve(&layer->window, WINDOW_SIZE);

    /* With stacked codings, an outer layer could expand hugely while the next one produces nothing. So each
     * layer has a limit of its own, with room for data that compression made longer. */
    if (__builtin_add_overflow(limit, limit / 4 + MIB, &layer->allowance))
        layer->allowance = UINT64_MAX;

    for (const struct coding_format *const *format = name->formats; *format; format++) {
        layer->format = *format;
        if (layer->format->may_start(sample) && (layer->format->has_magic || passes_trial(layer, sample))) {
            start_stream(layer);
            return true;
        }
    }
    return false;
}

static enum coding_result drain(struct layer *layer, uint64_t limit, struct sink out)
{
    for (struct str bytes; (bytes = peek(layer, 1)).len; layer->ready.len = 0) {
        if (limit && !sink_write(out, str_head(bytes, MIN(bytes.len, limit))))
            return CODING_STOPPED;
        if (bytes.len > limit)
            return CODING_OVER_LIMIT;
        limit -= bytes.len;
    }
    return layer->result;
}

/* Nearly every coded page is one small, sound gzip member. libdeflate decodes that 2.5 times as fast as zlib,
 * but it cannot stream, and gives nothing of a damaged one. */
static bool gunzip_at_once(struct coding *coding, struct str body, uint64_t limit)
{
    uint32_t trailer;
    if (body.len < sizeof trailer || body.len > AT_ONCE_SIZE || !coding_is_gzip(body))
        return false;
    memcpy(&trailer, body.ptr + body.len - sizeof trailer, sizeof trailer);
    size_t size = le32toh(trailer), used;
    if (!size || size > MIN(limit, AT_ONCE_SIZE))
        return false;
    if (!coding->at_once)
        coding->at_once = mem_check(libdeflate_alloc_decompressor());
    coding->whole.len = 0;
    char *room = buf_reserve(&coding->whole, size);
    return libdeflate_gzip_decompress_ex(coding->at_once, body.ptr, body.len, room, size, &used,
                                         &coding->whole.len) == LIBDEFLATE_SUCCESS &&
           used == body.len;
}

static enum coding_result decode(struct coding *coding, struct stack stack, struct str body, uint64_t limit,
                                 struct sink out)
{
    if (stack.count == 1 && stack.names[0]->formats[0] == &coding_format_gzip &&
        gunzip_at_once(coding, body, limit))
        return sink_write(out, buf_str(&coding->whole)) ? CODING_WHOLE : CODING_STOPPED;

    struct layer wire = {.ready = body, .has_ended = true}, *innermost = &wire;
    for (size_t i = 0; i < stack.count; i++)
        if (open_layer(&coding->layers[i], innermost, stack.names[i], limit))
            innermost = &coding->layers[i];
    enum coding_result result = drain(innermost, limit, out);
    for (size_t i = 0; i < stack.count; i++) {
        coding_decoder_shrink(&coding->layers[i].decoder);
        coding->layers[i].source = NULL;
    }
    return result == CODING_WHOLE && stack.overflows && innermost != &wire ? CODING_CUT : result;
}

enum coding_result coding_decode(struct coding *coding, struct str head, struct str body, uint64_t limit,
                                 struct sink out)
{
    return decode(coding, read_stack(head), body, limit, out);
}

enum coding_result coding_gunzip(struct coding *coding, struct str bytes, uint64_t limit, struct sink out)
{
    return coding_decode(coding, STR("Content-Encoding: gzip"), bytes, limit, out);
}
