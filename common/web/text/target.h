/* target - the absolute URLs of a page's links and images, as a reader may be given them. */
#pragma once

#include "web/html/tree.h"
#include "web/url/url.h"

struct target {
    struct url page, base;
    const struct charset *charset;
    struct buf page_text, base_text, url, scratch;
};

/* `base` is the page's <base> element, or NULL. Release with target_free(). */
void target_start(struct target *target, const struct url *page, const struct tree_node *base,
                  const struct charset *charset);

/* These last until the next call. They are empty for what leads nowhere, and for javascript:, data: and other
 * schemes that are not safe to follow. */
struct str target_of_link(struct target *target, const struct tree_node *link);
struct str target_of_image(struct target *target, const struct tree_node *image);

/* Whether a URL from above is a place on the page itself. */
bool target_is_here(const struct target *target, struct str url);

void target_free(struct target *target);
