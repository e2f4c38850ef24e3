/* Any page can be rewritten, and whatever it links to gets a name that stays below the copy's folder. */
#include <stdlib.h>

#include "export/mirror_name.h"
#include "export/mirror_page.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct str find(void *names, const struct url *url, struct buf *fragment)
{
    (void)fragment;
    struct str path = mirror_name_take(
        names, url, (struct mirror_type){url->text.len % 2 ? STR("text/html") : STR(""), url_query(url)});
    if (path.len > MIRROR_NAME_MAX || str_find_char(path, '\0') != STR_NONE)
        abort();
    for (struct str rest = path; rest.len;) {
        struct str part = str_cut(&rest, '/');
        if (!part.len || part.len > 255 || part.ptr[0] == '.')
            abort();
    }
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const heads[] = {"Content-Type: text/html\n", "Content-Type: text/css\n",
                                        "Content-Type: image/svg+xml\n"};
    struct mirror_names names = {0};
    struct document document = {0};
    struct buf out = {0};
    struct url url;
    url_split(STR("http://a.test/b/c"), &url);
    document_open(&document, &(struct document_input){.url = &url,
                                                      .head = str_of(heads[size % COUNT_OF(heads)]),
                                                      .body = {(const char *)data, size}});
    mirror_page_write(&document, STR("a.test/b/c.html"), find, &names, sink_to_buf(&out));
    buf_free(&out);
    document_free(&document);
    mirror_names_free(&names);
    return 0;
}
