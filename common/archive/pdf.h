/* pdf - the text of a PDF file, from poppler's pdftotext, which runs confined: see jail.h. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Views of the caller's buf, in what should be UTF-8. */
struct pdf {
    struct str head; /* the file's title, author and so on, as the tags of an HTML head */
    struct str text; /* a form feed ends each page */
    bool is_cut;     /* there was more than `most` bytes */
};

/* False if pdftotext is missing, cannot read the file, or passes its limits of time or memory. */
bool pdf_read(struct pdf *pdf, struct str file, size_t most, struct buf *out, struct error *error);
