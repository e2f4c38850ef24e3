#include "web/text/phrase.h"

#include <stdlib.h>

#include "web/text/escape.h"
#include "web/text/plain.h"

enum kind { TEXT, CODE, VERBATIM, BREAK, OPEN, CLOSE };

struct phrase_piece {
    enum kind kind;
    enum phrase_style style; /* of OPEN and CLOSE */
    size_t partner;          /* likewise */
    size_t start, len; /* in `bytes`: text, an image or a formula as Markdown, or the URL of a link's OPEN */
    bool dropped;      /* emphasis that Markdown cannot express where it stands */
};

static struct str bytes_of(const struct phrase *phrase, const struct phrase_piece *piece)
{
    return str_head(str_skip(buf_str(&phrase->bytes), piece->start), piece->len);
}

static struct phrase_piece *last_piece(const struct phrase *phrase)
{
    return phrase->count ? &phrase->pieces[phrase->count - 1] : NULL;
}

static struct phrase_piece *add_piece(struct phrase *phrase, enum kind kind, struct str bytes)
{
    struct phrase_piece *piece = last_piece(phrase);
    if (!piece || piece->kind != kind || (kind != TEXT && kind != CODE)) {
        phrase->pieces = mem_grow(phrase->pieces, phrase->count, &phrase->capacity, sizeof *piece);
        piece = &phrase->pieces[phrase->count++];
        *piece = (struct phrase_piece){.kind = kind, .start = phrase->bytes.len};
    }
    buf_add(&phrase->bytes, bytes);
    piece->len += bytes.len;
    return piece;
}

static void open_style(struct phrase *phrase)
{
    enum phrase_style style = phrase->styles[phrase->opened];
    const struct phrase_piece *last = last_piece(phrase);
    if (last && last->kind == CLOSE && last->style == style && style != PHRASE_LINK) {
        phrase->openers[phrase->opened++] = last->partner; /* "*a**b*" is not two emphases */
        phrase->count--;
        return;
    }
    phrase->openers[phrase->opened++] = phrase->count;
    add_piece(phrase, OPEN, style == PHRASE_LINK ? buf_str(&phrase->url) : STR(""))->style = style;
}

static void close_style(struct phrase *phrase)
{
    size_t opener = phrase->openers[--phrase->opened];
    phrase->pieces[opener].partner = phrase->count;
    struct phrase_piece *piece = add_piece(phrase, CLOSE, STR(""));
    piece->style = phrase->styles[phrase->opened];
    piece->partner = opener;
}

/* Styles open only now, so that none is empty or has space just inside it. */
static void add_content(struct phrase *phrase, enum kind kind, struct str bytes)
{
    const struct phrase_piece *last = last_piece(phrase);
    if (last && phrase->line_break) {
        add_piece(phrase, BREAK, STR(""));
    } else if (last && phrase->space) {
        bool is_code = phrase->space_in_code && kind == CODE && last->kind == CODE;
        add_piece(phrase, is_code && phrase->opened == phrase->depth ? CODE : TEXT, STR(" "));
    }
    phrase->space = phrase->line_break = false;
    while (phrase->opened < phrase->depth)
        open_style(phrase);
    add_piece(phrase, kind, bytes);
}

void phrase_add_text(struct phrase *phrase, struct str text)
{
    while (text.len) {
        if (plain_take_space(&text)) {
            phrase->space = true;
            phrase->space_in_code = phrase->in_code;
        }
        phrase->word.len = 0;
        plain_take_word(&phrase->word, &text);
        if (phrase->word.len)
            add_content(phrase, phrase->in_code ? CODE : TEXT, buf_str(&phrase->word));
    }
}

void phrase_add_image(struct phrase *phrase, struct str description, struct str url)
{
    struct buf image = {0};
    phrase->word.len = 0;
    plain_add_line(&phrase->word, description);
    buf_add(&image, STR("!["));
    escape_text(&image, buf_str(&phrase->word), ESCAPE_IN_LINK | ESCAPE_PAIRED);
    buf_add_char(&image, ']');
    escape_url(&image, url);
    add_content(phrase, VERBATIM, buf_str(&image));
    buf_free(&image);
}

void phrase_add_formula(struct phrase *phrase, struct str formula)
{
    add_content(phrase, phrase->in_code ? CODE : VERBATIM, formula);
}

void phrase_add_break(struct phrase *phrase)
{
    phrase->line_break = true;
}

bool phrase_begin(struct phrase *phrase, enum phrase_style style, struct str url)
{
    if (phrase->in_code && style != PHRASE_LINK)
        return false;
    if (style == PHRASE_CODE) {
        phrase->in_code = true;
        return true;
    }
    for (size_t i = 0; i < phrase->depth; i++)
        if (phrase->styles[i] == style)
            return false;
    if (style == PHRASE_LINK) {
        phrase->url.len = 0;
        buf_add(&phrase->url, url);
    }
    phrase->styles[phrase->depth++] = style;
    return true;
}

void phrase_end(struct phrase *phrase, enum phrase_style style)
{
    if (style == PHRASE_CODE)
        phrase->in_code = phrase->space_in_code = false;
    else if (phrase->opened == phrase->depth--)
        close_style(phrase);
}

static bool is_delimiter(const struct phrase_piece *piece)
{
    return (piece->kind == OPEN || piece->kind == CLOSE) && piece->style != PHRASE_LINK;
}

/* The character beside the run of delimiters that the piece at `index` is in. */
static enum escape_class beside(const struct phrase *phrase, size_t index, bool after)
{
    while (index < phrase->count && is_delimiter(&phrase->pieces[index]))
        index = after ? index + 1 : index - 1;
    if (index >= phrase->count)
        return ESCAPE_SPACE;
    if (phrase->pieces[index].kind != TEXT)
        return ESCAPE_PUNCTUATION; /* a break too, which in a cell is a tag */
    struct str text = bytes_of(phrase, &phrase->pieces[index]);
    return after ? escape_class_of_first(text) : escape_class_of_last(text);
}

/* CommonMark's "left-flanking" if `after`, and otherwise its "right-flanking". */
static bool flanks(const struct phrase *phrase, size_t index, bool after)
{
    enum escape_class inner = beside(phrase, index, after);
    return inner == ESCAPE_WORD ||
           (inner == ESCAPE_PUNCTUATION && beside(phrase, index, !after) != ESCAPE_WORD);
}

static bool follows_closer(const struct phrase *phrase, size_t index)
{
    while (index && is_delimiter(&phrase->pieces[--index]))
        if (phrase->pieces[index].kind == CLOSE && !phrase->pieces[index].dropped)
            return true;
    return false;
}

/* Better no emphasis than stray asterisks. Returns whether any is left. */
static bool drop_unreadable_emphasis(struct phrase *phrase)
{
    size_t busy_until = 0;
    for (size_t i = 0; i < phrase->count; i++) {
        struct phrase_piece *piece = &phrase->pieces[i];
        if (piece->kind != OPEN || !is_delimiter(piece))
            continue;
        bool may_close_another = follows_closer(phrase, i) || (busy_until > i && flanks(phrase, i, false));
        if (!flanks(phrase, i, true) || !flanks(phrase, piece->partner, false) || may_close_another)
            piece->dropped = phrase->pieces[piece->partner].dropped = true;
        else
            busy_until = MAX(busy_until, piece->partner);
    }
    return busy_until > 0;
}

/* Takes the piece at `*index` and those of its kind that only dropped delimiters part from it. */
static struct str take_run(const struct phrase *phrase, size_t *index)
{
    struct phrase_piece run = phrase->pieces[*index];
    for (; *index + 1 < phrase->count; ++*index) {
        const struct phrase_piece *next = &phrase->pieces[*index + 1];
        if (next->kind != run.kind && !next->dropped)
            break;
        run.len += next->len;
    }
    return bytes_of(phrase, &run);
}

static bool is_bare_url(const struct phrase *phrase, size_t opener)
{
    const struct phrase_piece *link = &phrase->pieces[opener];
    return link->partner == opener + 2 && link[1].kind == TEXT &&
           str_equal(bytes_of(phrase, link), bytes_of(phrase, link + 1)) &&
           escape_is_plain_url(bytes_of(phrase, link));
}

struct output {
    struct buf *out;
    enum phrase_place place;
    unsigned context; /* for escape_text() */
    size_t line_start;
};

static void write_link_mark(const struct phrase *phrase, size_t *index, struct output *output)
{
    const struct phrase_piece *piece = &phrase->pieces[*index];
    struct buf *out = output->out;
    if (piece->kind == CLOSE) {
        buf_add_char(out, ']');
        escape_url(out, bytes_of(phrase, &phrase->pieces[piece->partner]));
        output->context &= ~ESCAPE_IN_LINK;
    } else if (is_bare_url(phrase, *index)) {
        buf_printf(out, "<%.*s>", STR_ARG(bytes_of(phrase, piece)));
        *index = piece->partner;
    } else {
        if (out->len > output->line_start && out->ptr[out->len - 1] == '!') {
            out->len--;
            buf_add(out, STR("\\!"));
        }
        buf_add_char(out, '[');
        output->context |= ESCAPE_IN_LINK;
    }
}

static void write_piece(const struct phrase *phrase, size_t *index, struct output *output)
{
    static const char *const delimiters[] = {
        [PHRASE_EMPHASIS] = "*", [PHRASE_STRONG] = "**", [PHRASE_STRUCK] = "~~"};
    static const char *const breaks[] = {
        [PHRASE_IN_PARAGRAPH] = "  \n", [PHRASE_IN_HEADING] = " ", [PHRASE_IN_CELL] = "<br>"};
    const struct phrase_piece *piece = &phrase->pieces[*index];
    struct buf *out = output->out;
    if (piece->kind == TEXT) {
        bool starts_line = output->place == PHRASE_IN_PARAGRAPH && out->len == output->line_start;
        escape_text(out, take_run(phrase, index), output->context | (starts_line ? ESCAPE_LINE_START : 0));
    } else if (piece->kind == CODE) {
        escape_code(out, take_run(phrase, index));
    } else if (piece->kind == VERBATIM) {
        buf_add(out, bytes_of(phrase, piece));
    } else if (piece->kind == BREAK) {
        buf_add(out, str_of(breaks[output->place]));
        output->line_start = out->len;
    } else if (piece->style == PHRASE_LINK) {
        write_link_mark(phrase, index, output);
    } else if (!piece->dropped) {
        buf_add(out, str_of(delimiters[piece->style]));
    }
}

void phrase_write(struct phrase *phrase, struct buf *out, enum phrase_place place)
{
    while (phrase->opened)
        close_style(phrase);
    struct output output = {out, place, escape_context_of(buf_str(&phrase->bytes)), out->len};
    if (drop_unreadable_emphasis(phrase))
        output.context |= ESCAPE_PAIRED;
    if (place == PHRASE_IN_HEADING)
        output.context |= ESCAPE_IN_HEADING;
    for (size_t i = 0; i < phrase->count; i++)
        write_piece(phrase, &i, &output);
    phrase->count = phrase->bytes.len = 0;
    phrase->space = phrase->line_break = false;
}

void phrase_free(struct phrase *phrase)
{
    buf_free(&phrase->bytes);
    buf_free(&phrase->word);
    buf_free(&phrase->url);
    free(phrase->pieces);
    *phrase = (struct phrase){0};
}
