#include "export/mirror_name.h"

#include <inttypes.h>
#include <wctype.h>

#include "base/utf8.h"
#include "export/export.h"

enum {
    LONGEST_PART = 200,    /* of the 255 bytes that file systems allow */
    LONGEST_FOLDERS = 400, /* those that would begin after this are left out */
    LONGEST_EXTENSION = 12,
};

enum kind { KIND_FILE, KIND_FOLDER };

/* The first extension is added to a name that has none of them. */
static const struct type {
    const char *media, *extensions;
} types[] = {
    {"text/html", "html htm"},
    {"application/xhtml+xml", "xhtml xht"},
    {"image/svg+xml", "svg"},
    {"text/xml application/xml application/rss+xml application/atom+xml", "xml xsl xslt"},
    {"text/css", "css"},
    {"text/javascript application/javascript application/x-javascript application/ecmascript", "js mjs"},
    {"application/json", "json map"},
    {"text/plain", "txt"},
    {"text/markdown text/x-markdown", "md markdown"},
    {"text/vtt", "vtt"},
    {"application/pdf", "pdf"},
    {"application/wasm", "wasm"},
    {"image/png", "png"},
    {"image/jpeg", "jpg jpeg"},
    {"image/gif", "gif"},
    {"image/webp", "webp"},
    {"image/avif", "avif"},
    {"image/x-icon image/vnd.microsoft.icon", "ico"},
    {"font/woff", "woff"},
    {"font/woff2", "woff2"},
    {"audio/mpeg", "mp3"},
    {"video/mp4", "mp4 m4v"},
    {"video/webm", "webm"},
};

/* Types of downloads. A URL's own extension is kept unless it is a script's: "a.tar.gz", but "get.php.zip".
 */
static const struct type downloads[] = {
    {"application/zip application/x-zip-compressed", "zip"},
    {"application/gzip application/x-gzip", "gz"},
    {"application/x-tar", "tar"},
    {"application/x-bzip2", "bz2"},
    {"application/x-xz", "xz"},
    {"application/zstd", "zst"},
    {"application/x-7z-compressed", "7z"},
    {"application/vnd.rar application/x-rar-compressed", "rar"},
    {"application/epub+zip", "epub"},
    {"application/rtf text/rtf", "rtf"},
    {"application/postscript", "ps"},
    {"application/msword", "doc"},
    {"application/vnd.ms-excel", "xls"},
    {"application/vnd.ms-powerpoint", "ppt"},
    {"application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"},
    {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"},
    {"application/vnd.openxmlformats-officedocument.presentationml.presentation", "pptx"},
    {"application/vnd.oasis.opendocument.text", "odt"},
    {"application/vnd.oasis.opendocument.spreadsheet", "ods"},
    {"application/vnd.oasis.opendocument.presentation", "odp"},
    {"application/vnd.google-earth.kml+xml", "kml"},
    {"application/gpx+xml", "gpx"},
    {"application/vnd.apple.mpegurl application/x-mpegurl", "m3u8"},
    {"text/csv", "csv"},
    {"text/tab-separated-values", "tsv"},
    {"text/calendar", "ics"},
    {"text/vcard text/x-vcard", "vcf"},
    {"image/tiff", "tiff"},
    {"image/bmp", "bmp"},
    {"font/ttf", "ttf"},
    {"font/otf", "otf"},
    {"audio/ogg application/ogg", "ogg"},
    {"audio/wav audio/x-wav", "wav"},
    {"audio/flac", "flac"},
    {"audio/mp4 audio/x-m4a", "m4a"},
    {"video/quicktime", "mov"},
    {"video/x-matroska", "mkv"},
    {"video/x-msvideo", "avi"},
    {"video/mp2t", "ts"},
};

/* These name the program that sent a file, and say nothing of the file. */
#define SCRIPT_EXTENSIONS "php php3 php5 phtml asp aspx ashx axd jsp do action cfm cgi fcgi pl py rb dll"

/* A browser opens such a file as a page and runs its scripts, so only a page may have one of these. */
#define ACTIVE_EXTENSIONS "html htm shtml shtm xhtml xht xhtm svg svgz mht mhtml xml xsl xslt"

/* After ".tar" these make one extension with it, as in "a.tar.gz". */
#define COMPRESSION_EXTENSIONS "gz bz2 xz zst lz lz4 lzma br z"

#define WINDOWS_DEVICES                                                                                     \
    "con prn aux nul com1 com2 com3 com4 com5 com6 com7 com8 com9 lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 " \
    "lpt9"

static bool is_among(const char *words, struct str word)
{
    for (struct str rest = str_of(words); rest.len;)
        if (str_equal_nocase(str_cut(&rest, ' '), word))
            return true;
    return false;
}

static const struct type *find_in(const struct type *table, size_t count, struct str media)
{
    for (size_t i = 0; i < count; i++)
        if (is_among(table[i].media, media))
            return &table[i];
    return NULL;
}

static const struct type *find_type(struct str media)
{
    return find_in(types, COUNT_OF(types), media);
}

bool mirror_name_is_type(struct str media, struct str extension)
{
    const struct type *type = find_type(media);
    return type && is_among(type->extensions, extension);
}

/* Without its dot, and empty unless it is a few letters and digits, or the like of "tar.gz". */
static struct str extension_of(struct str name)
{
    size_t dot = str_find_last_char(name, '.');
    struct str extension = dot == STR_NONE || dot == 0 ? STR("") : str_skip(name, dot + 1);
    for (size_t i = 0; i < extension.len; i++)
        if (i == LONGEST_EXTENSION || !(ascii_is_alpha(extension.ptr[i]) || ascii_is_digit(extension.ptr[i])))
            return STR("");
    size_t tar = strlen(".tar");
    if (is_among(COMPRESSION_EXTENSIONS, extension) && dot > tar &&
        str_starts_nocase(str_skip(name, dot - tar), STR(".tar")))
        return str_skip(name, dot - tar + 1);
    return extension;
}

/* The extension of the name in `attachment; filename="maps.zip"`, or in its `filename*`, which outranks it.
 */
static struct str offered_extension(struct str disposition)
{
    struct str offered = {0};
    while (disposition.len) {
        size_t end = 0;
        for (bool quoted = false; end < disposition.len && (quoted || disposition.ptr[end] != ';'); end++)
            quoted ^= disposition.ptr[end] == '"';
        struct str value = str_head(disposition, end), name = str_trim(str_cut(&value, '='));
        disposition = str_skip(disposition, end + 1);
        value = str_trim(value);
        value.len -= str_ends(value, STR("\""));
        if (str_equal_nocase(name, STR("filename*")) ||
            (str_equal_nocase(name, STR("filename")) && !offered.len))
            offered = extension_of(value);
    }
    return offered;
}

/* A type that browsers show must have one of its own extensions. Otherwise the server's name for the file
 * decides, then the URL's, then the type. Servers call anything text/plain, so their name outranks that. */
static struct str choose_extension(struct str own, struct mirror_type of)
{
    const struct type *shown = find_type(of.media),
                      *download = find_in(downloads, COUNT_OF(downloads), of.media);
    struct str offered = offered_extension(of.disposition);
    if (offered.len && !is_among(ACTIVE_EXTENSIONS, offered) &&
        (!shown || mirror_name_is_type(of.media, STR("txt"))))
        return offered;
    bool own_fits =
        shown ? is_among(shown->extensions, own)
              : !is_among(ACTIVE_EXTENSIONS, own) && !(download && is_among(SCRIPT_EXTENSIONS, own));
    struct str usual = str_of(shown ? shown->extensions : download ? download->extensions : "bin");
    return own.len && own_fits ? own : str_cut(&usual, ' ');
}

/* Returns the extension for a file of this type, and takes it off `*name` if that has it. */
static struct str cut_extension(struct str *name, struct mirror_type type)
{
    struct str own = extension_of(*name), chosen = choose_extension(own, type);
    if (!str_equal_nocase(own, chosen))
        return chosen;
    name->len -= own.len + 1;
    return own;
}

static struct str last_segment(struct str path)
{
    return str_skip(path, str_find_last_char(path, '/') + 1);
}

bool mirror_name_is_natural(const struct url *url, struct mirror_type type)
{
    struct str name = last_segment(url_path(url)), stem = name;
    cut_extension(&stem, type);
    return stem.len < name.len && !url_query(url).len;
}

static bool is_safe(uint32_t c)
{
    if (c < 0x7f)
        return c >= ' ' && !strchr("/\\:*?\"<>|", (int)c);
    bool is_invisible =
        (c >= 0x200b && c <= 0x200f) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2060 && c <= 0x206f);
    return c >= 0xa0 && c != UTF8_REPLACEMENT && !is_invisible;
}

/* Appends URL text to the part that begins at `start`, for as long as there is room. */
static void add_text(struct mirror_names *names, size_t start, struct str text)
{
    names->decoded.len = 0;
    url_percent_decode(&names->decoded, text);
    for (struct str rest = buf_str(&names->decoded); rest.len && names->path.len - start < LONGEST_PART;) {
        uint32_t c = utf8_next(&rest);
        utf8_add(&names->path, is_safe(c) ? c : '_');
    }
}

/* Makes one part of a path safe: not empty, not hidden, not "..", and nothing that Windows refuses, such as a
 * final dot or the name "con". */
static void mend_part(struct buf *path, size_t start)
{
    if (path->len == start)
        buf_add_char(path, '_');
    char *first = &path->ptr[start], *last = &path->ptr[path->len - 1];
    if (*first == '.' || *first == ' ')
        *first = '_';
    if (*last == '.' || *last == ' ')
        *last = '_';
    struct str part = str_skip(buf_str(path), start), stem = str_cut(&part, '.');
    if (is_among(WINDOWS_DEVICES, stem))
        first[stem.len - 1] = '_';
}

static uint64_t hash_path(struct mirror_names *names, enum kind kind)
{
    if (!names->unicode)
        names->unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    names->folded.len = 0;
    for (struct str rest = buf_str(&names->path); rest.len;) {
        uint32_t c = utf8_next(&rest);
        utf8_add(&names->folded, names->unicode ? towlower_l(c, names->unicode) : towlower(c));
    }
    return hash_64(buf_str(&names->folded), kind);
}

/* Two segments can give one folder, as "A" and "a" do. That is harmless, since the files in it still differ.
 */
static void add_folder(struct mirror_names *names, struct str segment)
{
    size_t start = names->path.len;
    add_text(names, start, segment);
    mend_part(&names->path, start);
    if (set_has(&names->taken, hash_path(names, KIND_FILE)))
        buf_add_char(&names->path, '_'); /* a file has that name; none ends in '_' */
    set_add(&names->taken, hash_path(names, KIND_FOLDER));
    buf_add_char(&names->path, '/');
}

static bool take_file(struct mirror_names *names)
{
    return !set_has(&names->taken, hash_path(names, KIND_FOLDER)) &&
           set_add(&names->taken, hash_path(names, KIND_FILE));
}

static void add_file(struct mirror_names *names, const struct url *url, struct mirror_type type)
{
    struct str stem = last_segment(url_path(url)), extension = cut_extension(&stem, type);
    size_t start = names->path.len;
    add_text(names, start, stem.len ? stem : STR("index"));
    if (url_query(url).len) {
        add_text(names, start, STR("@"));
        add_text(names, start, str_skip(url_query(url), 1));
    }
    mend_part(&names->path, start);
    size_t stem_end = names->path.len;
    buf_printf(&names->path, ".%.*s", STR_ARG(extension));
    for (uint64_t seed = 0; !take_file(names); seed++) {
        names->path.len = stem_end;
        buf_printf(&names->path, "~%08" PRIx32 ".%.*s", (uint32_t)hash_64(url->text, seed),
                   STR_ARG(extension));
    }
}

void mirror_name_reserve(struct mirror_names *names, struct str name)
{
    names->path.len = 0;
    buf_add(&names->path, name);
    take_file(names);
}

struct str mirror_name_take(struct mirror_names *names, const struct url *url, struct mirror_type type)
{
    names->path.len = 0;
    add_folder(names, url_host(url));
    struct str rest = str_skip(url_path(url), 1);
    while (str_find_char(rest, '/') != STR_NONE && names->path.len < LONGEST_FOLDERS)
        add_folder(names, str_cut(&rest, '/'));
    add_file(names, url, type);
    return buf_str(&names->path);
}

void mirror_name_add_link(struct buf *out, struct str from, struct str to)
{
    size_t shared = 0;
    for (size_t i = 0; i < MIN(from.len, to.len) && from.ptr[i] == to.ptr[i]; i++)
        if (from.ptr[i] == '/')
            shared = i + 1;
    for (size_t i = shared; i < from.len; i++)
        if (from.ptr[i] == '/')
            buf_add(out, STR("../"));
    export_add_path(out, str_skip(to, shared));
}

void mirror_names_free(struct mirror_names *names)
{
    set_free(&names->taken);
    if (names->unicode)
        freelocale(names->unicode);
    buf_free(&names->path);
    buf_free(&names->decoded);
    buf_free(&names->folded);
    *names = (struct mirror_names){0};
}
