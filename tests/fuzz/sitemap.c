/* Any bytes give the same links whole as in pieces. */
#include "web/sitemap/sitemap.h"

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
    struct str text = {(const char *)data, size};
    const struct charset *given[] = {NULL, NULL, charset_windows_1252, charset_utf16le};
    struct sitemap_source source = {STR("http://example.com/map"), given[size % COUNT_OF(given)],
                                    SITEMAP_MAX_SIZE};
    uint64_t whole = 0, pieces = 0;
    sitemap_sniff(text);
    sitemap_sniff_named(text);
    enum sitemap_result result = sitemap_read(&source, text, digest_link, &whole);

    struct sitemap *sitemap = sitemap_begin(&source, digest_link, &pieces);
    for (size_t len = 1 + size % 61; text.len; text = str_skip(text, len))
        sitemap_feed(sitemap, str_head(text, len));
    if (sitemap_end(sitemap) != result || pieces != whole)
        abort();
    return 0;
}
