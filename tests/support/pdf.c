#include "tests/support/pdf.h"

struct str pdf_with(const char *title, const char *line)
{
    const char *drawing = scratch_printf("BT /F 10 Tf 20 50 Td (%s) Tj ET", line);
    const char *fonts = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>";
    const char *objects[] = {
        scratch_printf("<</Title(%s)>>", title),
        "<</Type/Catalog/Pages 3 0 R>>",
        "<</Type/Pages/Count 1/Kids[4 0 R]>>",
        scratch_printf("<</Type/Page/Parent 3 0 R/Contents 5 0 R/MediaBox[0 0 400 100]/Resources%s>>", fonts),
        scratch_printf("<</Length %zu>>stream\n%s\nendstream", strlen(drawing), drawing),
    };
    struct buf file = {0}, offsets = {0};
    buf_add(&file, STR("%PDF-1.5\n"));
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        buf_printf(&offsets, "%010zu 00000 n \n", file.len);
        buf_printf(&file, "%zu 0 obj\n%s\nendobj\n", i + 1, objects[i]);
    }
    buf_printf(&file,
               "xref\n0 6\n0000000000 65535 f \n%strailer\n<</Size 6/Info 1 0 R/Root 2 0 "
               "R>>\nstartxref\n%zu\n%%%%EOF\n",
               scratch_take(&offsets).ptr, file.len);
    return scratch_take(&file);
}
