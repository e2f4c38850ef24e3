#include "renderd/choice.h"

#include "base/hash.h"
#include "base/set.h"
#include "web/html/scripts.h"
#include "web/url/url_variant.h"

enum { WORDS_GAINED = 10, SAMPLE_RATIO = 4 };

enum rendering_choice choice_by_page(struct document *page, uint64_t *group)
{
    struct str text = document_text(page);
    uint64_t scripts = scripts_fingerprint(text, document_syntax(page));
    if (!scripts)
        return RENDERING_NO_SCRIPT;
    if (scripts_is_shell(text, document_syntax(page)))
        return RENDERING_SHELL;
    const struct url *url = page->input.url;
    size_t folder = str_find_char(str_skip(url_path(url), 1), '/');
    *group = hash_64(str_head(url->text, url->path + (folder == STR_NONE ? 0 : folder + 1)), scripts);
    return RENDERING_GROUP_IS_STATIC;
}

enum rendering_choice choice_by_group(struct group_row *group, uint32_t pass)
{
    group->pages = (group->pass == pass ? group->pages : 0) + 1;
    group->pass = pass;
    if (group->gains)
        return RENDERING_GROUP_GAINS;
    uint64_t sample = 1;
    while (sample < group->pages)
        sample *= SAMPLE_RATIO;
    return sample == group->pages ? RENDERING_SAMPLE : RENDERING_GROUP_IS_STATIC;
}

struct site_links {
    const struct url *page;
    struct set seen;
    struct buf resolved, route;
    bool has_new;
};

static bool note_link(void *context, const struct reference *reference)
{
    struct site_links *links = context;
    struct url url;
    links->resolved.len = links->route.len = 0;
    if (reference->kind == REFERENCE_EMBED ||
        reference_resolve(&links->resolved, reference, &url) != URL_OK || !url_same_origin(&url, links->page))
        return true;
    url_add_route(&links->route, &url, reference->text, &url);
    links->has_new |= set_add(&links->seen, hash_64(url.text, 0));
    return true;
}

static size_t count_words(struct document *document)
{
    return scripts_count_words(document_text(document), document_syntax(document), SIZE_MAX);
}

bool choice_has_gained(struct document *page, struct document *rendered)
{
    struct site_links links = {.page = page->input.url};
    set_add(&links.seen, hash_64(links.page->text, 0));
    document_links(page, note_link, &links);
    links.has_new = false;
    document_links(rendered, note_link, &links);
    set_free(&links.seen);
    buf_free(&links.resolved);
    buf_free(&links.route);
    return links.has_new || count_words(rendered) >= count_words(page) + WORDS_GAINED;
}
