/* Any bytes give the same links whole as in pieces. */
#include "web/sitemap.h"

#include <stdlib.h>

#include "base/hash.h"

static bool digest_link(void *context, const struct sitemap_link *link)
{
    uint64_t *digest = context;
    *digest = hash_64(link->url, hash_64(link->base, *digest + link->kind));
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size}, url = STR("http://example.com/map");
    uint64_t whole = 0, pieces = 0;
    sitemap_sniff(text);
    enum sitemap_result result = sitemap_read(url, text, digest_link, &whole);

    struct sitemap *sitemap = sitemap_begin(url, digest_link, &pieces);
    for (size_t len = 1 + size % 61; text.len; text = str_skip(text, len))
        sitemap_feed(sitemap, str_head(text, len));
    if (sitemap_end(sitemap) != result || pieces != whole)
        abort();
    return 0;
}
