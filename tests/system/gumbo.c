/* Every page of three of Debian's manuals, as we read it and as gumbo does. */
#include <glob.h>
#include <stdio.h>

#include "base/file.h"
#include "tests/support/markup.h"
#include "tests/support/test.h"
#include "web/charset/charset.h"

static const char *const manuals[] = {"python3.11-doc/html", "postgresql-doc-15/html", "sqlite3"};

TEST_ROWS(reads_the_manuals_as_gumbo_does, COUNT_OF(manuals))
{
    struct buf pattern = {0}, file = {0}, page = {0};
    glob_t found;
    buf_printf(&pattern, "/usr/share/doc/%s/{,*/,*/*/}*.html", manuals[_i]);
    ck_assert_msg(glob(buf_cstr(&pattern), GLOB_BRACE, NULL, &found) == 0, "%s is not installed",
                  manuals[_i]);

    struct markup_totals totals = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        file.len = page.len = 0;
        ck_assert(file_read(found.gl_pathv[i], &file));
        charset_decode(charset_utf8, buf_str(&file), sink_to_buf(&page));
        markup_compare_with_gumbo(buf_str(&page), found.gl_pathv[i], &totals);
        markup_compare_with_portable(buf_str(&page), found.gl_pathv[i]);
    }
    printf("%s: %zu pages, %zu tags and %zu links agree\n", manuals[_i], found.gl_pathc, totals.tags,
           totals.links);
    ck_assert_uint_gt(totals.links, 10000);

    globfree(&found);
    buf_free(&pattern);
    buf_free(&file);
    buf_free(&page);
}
