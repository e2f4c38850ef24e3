/* charset - the character sets of the WHATWG Encoding Standard. Safe in any thread.
 * Each is one constant object, so pointers to them can be compared. */
#pragma once

#include "base/sink.h"

struct charset;

extern const struct charset *const charset_utf8,
    *const charset_utf16le, *const charset_utf16be, *const charset_windows_1252, *const charset_user_defined;

/* By any of its labels, in any case and with space around it. NULL if there is no such label. */
const struct charset *charset_by_label(struct str label);

/* The standard's name, such as "Shift_JIS". */
const char *charset_name(const struct charset *charset);

/* If `*bytes` begins with a byte order mark, takes it off and returns what it stands for. Otherwise NULL. */
const struct charset *charset_take_bom(struct str *bytes);

bool charset_is_ascii(struct str bytes);
bool charset_is_valid_utf8(struct str bytes);

/* For text that does not say: UTF-8 if it is valid (but for a cut last character), then a guess from a
 * bounded sample, then windows-1252. Never NULL. */
const struct charset *charset_detect(struct str bytes);

/* Whether every byte below 0x80 is that ASCII character wherever it stands, so that markup can be tokenized
 * first and only its values decoded. True of UTF-8 and the sets of one byte per character. */
bool charset_is_ascii_safe(const struct charset *charset);

/* Writes `bytes` as valid UTF-8, in pieces of whole characters, with U+FFFD for what cannot be decoded.
 * A byte order mark is not looked for. False only if the sink asked to stop. */
bool charset_decode(const struct charset *charset, struct str bytes, struct sink out);

/* The same for bytes that come in pieces, cut anywhere. charset_decoder_end() frees the decoder.
 * `charset` is NULL for a file that cannot declare one and may be too long to look through first. It is then
 * UTF-16 if a byte order mark or its zero bytes say so, and otherwise UTF-8 with windows-1252 for stray
 * bytes. */
struct charset_decoder *charset_decoder_begin(const struct charset *charset, struct sink out);
bool charset_decoder_add(struct charset_decoder *decoder, struct str bytes);
bool charset_decoder_end(struct charset_decoder *decoder);

/* Whether a decoder that was given no charset has read a byte as windows-1252 so far. */
bool charset_decoder_has_guessed(const struct charset_decoder *decoder);

/* Appends the bytes, not yet percent-encoded, that stand for UTF-8 `text` in the query of a link on a page in
 * `charset`. A character that the set lacks becomes "&#N;", written "%26%23N%3B". */
void charset_encode_query(struct buf *out, const struct charset *charset, struct str text);
