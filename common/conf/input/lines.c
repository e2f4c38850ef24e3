#include "conf/input/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/utf8.h"
#include "web/charset/charset.h"

enum { CHUNK_SIZE = 64 * KIB };

static const struct {
    struct str magic;
    const char *what;
} other_formats[] = {
    {STR_INIT("PK\3\4"), "a workbook or an archive; save it as CSV or plain text"},
    {STR_INIT("\xd0\xcf\x11\xe0"), "a workbook or a document; save it as CSV or plain text"},
    {STR_INIT("{\\rtf"), "rich text; save it as plain text"},
    {STR_INIT("%PDF-"), "a PDF; save it as plain text"},
    {STR_INIT("\x1f\x8b"), "compressed; unpack it first"},
    {STR_INIT("SQLite format"), "a database; export it as text"},
};

/* Decodes what one read() gives, and returns those bytes. */
static struct str read_chunk(struct lines *lines, char chunk[CHUNK_SIZE])
{
    ssize_t got;
    do
        got = read(lines->fd, chunk, CHUNK_SIZE);
    while (got < 0 && errno == EINTR);
    lines->failure = got < 0 ? errno : 0;
    struct str bytes = {chunk, MAX(got, 0)};
    charset_decoder_add(lines->decoder, bytes);
    lines->has_guessed = charset_decoder_has_guessed(lines->decoder);
    if (!bytes.len) {
        /* What the decoder still holds is the beginning of a UTF-8 character, so it too is guessed. */
        size_t len = lines->text.len;
        charset_decoder_end(lines->decoder);
        lines->has_guessed |= lines->text.len > len;
        lines->decoder = NULL;
    }
    return bytes;
}

/* What the file is, if it is not text. */
static const char *other_format(struct str bytes, struct str text)
{
    for (size_t i = 0; i < COUNT_OF(other_formats); i++)
        if (str_starts(bytes, other_formats[i].magic))
            return other_formats[i].what;
    bool has_nul = str_find_char(str_head(text, 4 * KIB), '\0') != STR_NONE;
    return has_nul ? "not text in UTF-8, UTF-16 or windows-1252; save it as UTF-8" : NULL;
}

bool lines_open(struct lines *lines, const char *path, struct error *error)
{
    bool standard = strcmp(path, "-") == 0;
    *lines = (struct lines){.name = standard ? "standard input" : path};
    lines->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (lines->fd < 0)
        return error_set(error, "cannot read %s: %m", lines->name);
    lines->decoder = charset_decoder_begin(NULL, sink_to_buf(&lines->text));
    char chunk[CHUNK_SIZE];
    struct str bytes = read_chunk(lines, chunk);
    const char *what = other_format(bytes, buf_str(&lines->text));
    if (!what)
        return true;
    error_set(error, "%s is %s", lines->name, what);
    lines_close(lines, error);
    return false;
}

/* Moves `end` on to the end of the next line. False if more must be read to find it. */
static bool find_line_end(struct lines *lines)
{
    const struct buf *text = &lines->text;
    if (lines->after_cr && lines->start < text->len) {
        lines->end = lines->start += text->ptr[lines->start] == '\n';
        lines->after_cr = false;
    }
    while (lines->end < text->len && text->ptr[lines->end] != '\n' && text->ptr[lines->end] != '\r')
        lines->end++;
    return lines->end < text->len || !lines->decoder;
}

/* Of an unfinished line, just enough is kept to show that it is too long. */
static void read_more(struct lines *lines)
{
    lines->text.len = MIN(lines->end - lines->start, LINES_MAX_LENGTH + 1);
    if (lines->start)
        memmove(lines->text.ptr, lines->text.ptr + lines->start, lines->text.len);
    lines->start = 0;
    lines->end = lines->text.len;
    char chunk[CHUNK_SIZE];
    read_chunk(lines, chunk);
}

bool lines_await(struct lines *lines, int64_t deadline)
{
    while (!find_line_end(lines)) {
        int64_t left = MAX(deadline - clock_now(), 0);
        if (poll(&(struct pollfd){lines->fd, POLLIN, 0}, 1, (int)(left / MILLISECOND)) <= 0)
            return false;
        read_more(lines);
    }
    return true;
}

static void add_visible(struct buf *out, struct str line)
{
    enum { DOS_END_OF_FILE = 0x1a };
    if (charset_is_ascii(line) && str_find_char(line, DOS_END_OF_FILE) == STR_NONE) {
        buf_add(out, line);
        return;
    }
    while (line.len) {
        uint32_t c = utf8_next(&line);
        bool space = c == 0xa0 || c == 0x2007 || c == 0x202f || c == 0x3000;
        /* Zero-width spaces, marks of direction, and the byte order mark of a file that was appended. */
        bool unseen = c == 0x200b || c == 0x2060 || c == 0x200e || c == 0x200f || c == 0xfeff;
        if (!unseen && c != DOS_END_OF_FILE)
            utf8_add(out, space ? ' ' : c);
    }
}

bool lines_keep_as_is(struct str text)
{
    struct buf visible = {0};
    add_visible(&visible, text);
    bool is_kept = str_equal(buf_str(&visible), text);
    buf_free(&visible);
    return is_kept && str_find_char(text, '\n') == STR_NONE && str_find_char(text, '\r') == STR_NONE;
}

bool lines_next(struct lines *lines, struct str *line)
{
    while (!find_line_end(lines))
        read_more(lines);
    struct str found = str_skip(str_head(buf_str(&lines->text), lines->end), lines->start);
    bool is_ended = lines->end < lines->text.len;
    if (!is_ended && (!found.len || lines->failure))
        return false;
    lines->after_cr = is_ended && lines->text.ptr[lines->end] == '\r';
    lines->start = lines->end += is_ended;
    lines->number++;
    lines->too_long = found.len > LINES_MAX_LENGTH;
    lines->line.len = 0;
    add_visible(&lines->line, str_head(found, LINES_MAX_LENGTH));
    *line = buf_str(&lines->line);
    return true;
}

bool lines_error(const struct lines *lines, struct error *error, const char *format, ...)
{
    char message[sizeof error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return error_set(error, "%s:%" PRIu64 ": %s", lines->name, lines->number, message);
}

bool lines_is_guessed(const struct lines *lines, struct str value)
{
    return lines->has_guessed && !charset_is_ascii(value);
}

void lines_warn_of_guess(const struct lines *lines, struct str value)
{
    if (lines_is_guessed(lines, value))
        log_warn("%s:%" PRIu64 ": %s", lines->name, lines->number, LINES_GUESS);
}

bool lines_close(struct lines *lines, struct error *error)
{
    close(lines->fd);
    if (lines->decoder)
        charset_decoder_end(lines->decoder);
    buf_free(&lines->text);
    buf_free(&lines->line);
    return !lines->failure || error_set(error, "cannot read %s: %s", lines->name, strerror(lines->failure));
}
