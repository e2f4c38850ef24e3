/* Lines are links, each on the page before. All get a shape, and one label comes to cover them all. */
#include "frontier/junk/shape.h"

#include <assert.h>

#include "frontier/junk/label.h"
#include "frontier/junk/novelty.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void cover(struct buf *label, struct str path)
{
    struct buf wider = {0};
    if (label_widen(&wider, buf_str(label), path)) {
        buf_free(label);
        *label = wider;
        assert(!label_widen(&(struct buf){0}, buf_str(label), path));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = {(const char *)data, size};
    struct buf texts[2] = {{0}}, label = {0}, lines = {0};
    struct url page, url;
    struct shape_guess guess = {0};
    url_split(STR("http://a.test/"), &page);
    uint32_t depth = 0;
    for (struct str rest = input; rest.len;) {
        struct buf *text = &texts[depth % 2];
        text->len = 0;
        if (url_resolve(text, &page, str_cut(&rest, '\n'), NULL, &url) != URL_OK)
            continue;
        guess = shape_guess(&url, &(struct shape_source){&page, guess.kin, .depth = ++depth});
        assert(guess.fine && guess.coarse && guess.kind < SHAPE_KIND_COUNT);
        if (str_find_char(url.text, '*') == STR_NONE)
            cover(&label, url_path_and_query(&url));
        page = url;
    }
    assert(novelty_compare(input, input, &lines).is_same && !lines.len);
    buf_free(&texts[0]);
    buf_free(&texts[1]);
    buf_free(&label);
    return 0;
}
