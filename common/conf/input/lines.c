#include "conf/input/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "base/utf8.h"
#include "web/charset/charset.h"

enum { CHUNK_SIZE = 64 * KIB, SAMPLE_SIZE = 4 * KIB };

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

/* Appends the next bytes of the file, unless there are none. */
static void read_chunk(struct lines *lines, struct buf *out)
{
    ssize_t got;
    do
        got = read(lines->fd, buf_reserve(out, CHUNK_SIZE), CHUNK_SIZE);
    while (got < 0 && errno == EINTR);
    lines->failure = got < 0 ? errno : 0;
    lines->ended = got <= 0;
    out->len += MAX(got, 0);
}

static void add_text(struct lines *lines, struct str bytes)
{
    if (!lines->decoder) {
        buf_add(&lines->text, bytes);
        return;
    }
    charset_decoder_add(lines->decoder, bytes);
    if (lines->ended) {
        charset_decoder_end(lines->decoder);
        lines->decoder = NULL;
    }
}

/* These files are mostly ASCII, so in UTF-16 every other byte tends to be zero. */
static const struct charset *guess_utf16(struct str sample)
{
    size_t zeros[2] = {0};
    for (size_t i = 0; i < sample.len; i++)
        zeros[i % 2] += sample.ptr[i] == 0;
    if (MAX(zeros[0], zeros[1]) <= sample.len / 8)
        return NULL;
    return zeros[1] > zeros[0] ? charset_utf16le : charset_utf16be;
}

/* Reads the first bytes and settles their encoding. Returns what the file is if it is not text. */
static const char *start(struct lines *lines)
{
    while (!lines->ended && lines->scratch.len < SAMPLE_SIZE)
        read_chunk(lines, &lines->scratch);
    struct str bytes = buf_str(&lines->scratch);
    for (size_t i = 0; i < COUNT_OF(other_formats); i++)
        if (str_starts(bytes, other_formats[i].magic))
            return other_formats[i].what;

    const struct charset *charset = charset_take_bom(&bytes);
    if (!charset)
        charset = guess_utf16(str_head(bytes, SAMPLE_SIZE));
    if (charset && charset != charset_utf8)
        lines->decoder = charset_decoder_begin(charset, sink_to_buf(&lines->text));
    add_text(lines, bytes);
    if (str_find_char(str_head(buf_str(&lines->text), SAMPLE_SIZE), '\0') != STR_NONE)
        return "not text in UTF-8, UTF-16 or windows-1252; save it as UTF-8";
    return NULL;
}

bool lines_open(struct lines *lines, const char *path, struct error *error)
{
    bool standard = strcmp(path, "-") == 0;
    *lines = (struct lines){.name = standard ? "standard input" : path};
    lines->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (lines->fd < 0)
        return error_set(error, "cannot read %s: %m", lines->name);
    const char *what = start(lines);
    if (!what)
        return true;
    error_set(error, "%s is %s", lines->name, what);
    lines_close(lines, error);
    return false;
}

/* Whether there is text at `position`, after reading more if need be. */
static bool have_text(struct lines *lines)
{
    while (lines->position == lines->text.len && !lines->ended) {
        lines->position = lines->text.len = lines->scratch.len = 0;
        read_chunk(lines, &lines->scratch);
        add_text(lines, buf_str(&lines->scratch));
    }
    return lines->position < lines->text.len;
}

static bool gather_line(struct lines *lines)
{
    lines->line.len = 0;
    lines->too_long = lines->is_guessed = false;
    if (lines->after_cr && have_text(lines) && lines->text.ptr[lines->position] == '\n')
        lines->position++;
    lines->after_cr = false;
    while (have_text(lines)) {
        struct str rest = str_skip(buf_str(&lines->text), lines->position);
        size_t len = 0, room = LINES_MAX_LENGTH - lines->line.len;
        while (len < rest.len && rest.ptr[len] != '\n' && rest.ptr[len] != '\r')
            len++;
        buf_add(&lines->line, str_head(rest, MIN(len, room)));
        lines->too_long |= len > room;
        lines->position += len;
        if (len < rest.len) {
            lines->after_cr = rest.ptr[len] == '\r';
            lines->position++;
            return true;
        }
    }
    return lines->line.len && !lines->failure;
}

static bool is_plain(struct str line)
{
    for (size_t i = 0; i < line.len; i++)
        if ((unsigned char)line.ptr[i] >= 0x80 || line.ptr[i] == 0x1a)
            return false;
    return true;
}

/* The encoding is judged line by line, because lists get pasted together from several sources. */
static void clean_line(struct lines *lines)
{
    lines->scratch.len = 0;
    lines->is_guessed = !charset_is_valid_utf8(buf_str(&lines->line));
    if (lines->is_guessed)
        charset_decode(charset_windows_1252, buf_str(&lines->line), sink_to_buf(&lines->scratch));
    else
        buf_add(&lines->scratch, buf_str(&lines->line));

    lines->line.len = 0;
    for (struct str rest = buf_str(&lines->scratch); rest.len;) {
        uint32_t c = utf8_next(&rest);
        bool space = c == 0xa0 || c == 0x2007 || c == 0x202f || c == 0x3000;
        /* DOS's end of file, zero-width spaces, marks of direction, and the BOM of a file that was appended.
         */
        bool unseen = c == 0x1a || c == 0x200b || c == 0x2060 || c == 0x200e || c == 0x200f || c == 0xfeff;
        if (!unseen)
            utf8_add(&lines->line, space ? ' ' : c);
    }
}

bool lines_next(struct lines *lines, struct str *line)
{
    if (!gather_line(lines))
        return false;
    lines->number++;
    if (!is_plain(buf_str(&lines->line)))
        clean_line(lines);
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

void lines_warn_of_guess(const struct lines *lines, struct str part)
{
    if (lines->is_guessed && !charset_is_ascii(part))
        log_warn("%s:%" PRIu64 ": %s", lines->name, lines->number, LINES_GUESS);
}

bool lines_close(struct lines *lines, struct error *error)
{
    close(lines->fd);
    if (lines->decoder)
        charset_decoder_end(lines->decoder);
    buf_free(&lines->text);
    buf_free(&lines->line);
    buf_free(&lines->scratch);
    return !lines->failure || error_set(error, "cannot read %s: %s", lines->name, strerror(lines->failure));
}
