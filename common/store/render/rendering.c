#include "store/render/rendering.h"

#include "store/damage.h"
#include "store/derived.h"
#include "store/pages.h"

static const char *const choices[] = {
#define CHOICE(id, text) text,
#include "store/render/rendering.def"
};

static const struct {
    enum url_rendering state;
    const char *text;
} ends[] = {
#define END(id, state, text) {state, text},
#include "store/render/rendering.def"
};

bool rendering_get(struct txn *txn, uint64_t page, struct rendering *rendering)
{
    struct rendering_row *row = &rendering->row;
    struct str bytes;
    struct page response;
    if (!derived_try_get(txn, page, DERIVED_RENDERING, &bytes) && pages_get(txn, page, &response))
        damage_pass_over("the rendering of %.*s", STR_ARG(response.url));
    if (bytes.len < sizeof *row)
        return false;
    memcpy(row, bytes.ptr, sizeof *row);
    rendering->miss = str_skip(bytes, sizeof *row);
    return row->choice < RENDERING_CHOICES && row->end < RENDERING_ENDS && row->size <= RENDERING_MOST_BYTES;
}

bool rendering_is_chosen(enum rendering_choice choice)
{
    return choice != RENDERING_NO_SCRIPT && choice != RENDERING_GROUP_IS_STATIC;
}

uint64_t rendering_in_force(struct txn *txn, uint64_t page, struct rendering *rendering)
{
    const uint64_t *counts = txn->totals.renderings;
    bool has_any = txn->totals.renders || counts[URL_RENDERED] || counts[URL_RENDERED_IN_PART];
    for (struct page response;; page = response.row.previous) {
        if (rendering_get(txn, page, rendering) &&
            (rendering->row.end != RENDERING_NOT_TRIED || !rendering_is_chosen(rendering->row.choice)))
            return page;
        if (!has_any || !pages_get(txn, page, &response) || response.row.body_of == page ||
            response.row.previous >= page)
            break;
    }
    *rendering = (struct rendering){0};
    return 0;
}

bool rendering_read_dom(struct txn *txn, struct packer *packer, uint64_t page,
                        const struct rendering_row *row, struct str *dom)
{
    struct str packed;
    return derived_try_get(txn, page, DERIVED_DOM, &packed) && packed.len &&
           packer_unpack(packer, packed, STR(""), row->size, dom);
}

void rendering_put(struct txn *txn, uint64_t page, const struct rendering *rendering, struct str packed_dom)
{
    struct buf bytes = {0};
    buf_add(&bytes, (struct str){(const char *)&rendering->row, sizeof rendering->row});
    buf_add(&bytes, rendering->miss);
    derived_put(txn, page, DERIVED_RENDERING, buf_str(&bytes));
    buf_free(&bytes);
    if (packed_dom.len)
        derived_put(txn, page, DERIVED_DOM, packed_dom);
    else
        derived_remove(txn, page, DERIVED_DOM);
}

enum url_rendering rendering_state(const struct rendering_row *row)
{
    return ends[row->end].state;
}

const char *rendering_choice_text(enum rendering_choice choice)
{
    return choices[choice];
}

const char *rendering_end_text(enum rendering_end end)
{
    return ends[end].text;
}
