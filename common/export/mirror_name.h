/* mirror_name - the path of a URL's file in an offline copy, as "example.com/docs/list@page=2.html".
 *
 * A path stays below the copy's folder, is valid on Linux, macOS and Windows, and ends in an extension that
 * tells a browser the type. No two are the same even if case is ignored, and no file's is a folder's. */
#pragma once

#include <locale.h>

#include "base/set.h"
#include "web/url/url.h"

enum { MIRROR_NAME_MAX = 900 };

/* The paths that have been given out. All zeros is ready for use. */
struct mirror_names {
    struct set taken;
    locale_t unicode; /* for case beyond ASCII */
    struct buf path, decoded, folded;
};

/* What a response says of its kind, which decides the extension. */
struct mirror_type {
    struct str media;       /* as in "text/html"; may be empty */
    struct str disposition; /* the value of Content-Disposition; may be empty */
};

/* Whether the URL's last segment can be the file's name as it is. Such URLs should choose first. */
bool mirror_name_is_natural(const struct url *url, struct mirror_type type);

/* Keeps a name at the top for a file of the caller's. */
void mirror_name_reserve(struct mirror_names *names, struct str name);

/* A new path, valid until the next call. */
struct str mirror_name_take(struct mirror_names *names, const struct url *url, struct mirror_type type);

/* Appends the relative URL that leads from one such file to another. */
void mirror_name_add_link(struct buf *out, struct str from, struct str to);

/* Whether files of this type get this extension, as "js" for "text/javascript". */
bool mirror_name_is_type(struct str media, struct str extension);

void mirror_names_free(struct mirror_names *names);
