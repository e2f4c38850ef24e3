#include "archive/pdf.h"

#include "base/jail.h"

enum { CPU_SECONDS = 30, WALL_SECONDS = 300, MOST_MEMORY = 1024 * MIB };

bool pdf_read(struct pdf *pdf, struct str file, size_t most, struct buf *out, struct error *error)
{
    static const char *const command[] = {"pdftotext", "-q", "-enc", "UTF-8", "-htmlmeta", "-", "-", NULL};
    struct error cause;
    out->len = 0;
    if (!jail_run(command, file, &(struct jail_limits){CPU_SECONDS, WALL_SECONDS, MOST_MEMORY, most}, out,
                  &cause))
        return error_set(error, "%.200s%s", cause.text,
                         strstr(cause.text, "not installed") ? "; it is in the package poppler-utils" : "");

    /* With -htmlmeta the text comes between these tags, and is not escaped. */
    const struct str start = STR("<pre>\n"), end = STR("</pre>\n</body>\n</html>\n");
    struct str all = buf_str(out);
    size_t at = str_find(all, start);
    *pdf = (struct pdf){str_head(all, at), str_skip(str_skip(all, at), start.len), out->len == most};
    if (str_ends(pdf->text, end))
        pdf->text.len -= end.len;
    return true;
}
