/* sitemap_element - which elements and lines hold URLs, and of what kind. Private to sitemap.
 *
 * An element is known by its local name and its place, since namespaces and nesting are often wrong. */
#pragma once

#include "web/sitemap/sitemap_xml.h"

enum { SITEMAP_ELEMENT_MAX_BASES = 16 }; /* one inside another; deeper ones are ignored */

struct sitemap_base {
    struct buf url;
    uint64_t element; /* the hash of the name that it came with */
    size_t open;      /* elements of that name since then */
};

struct sitemap_elements {
    sitemap_callback *callback;
    void *context;
    enum sitemap_result result;
    unsigned root, place;
    size_t depth, count;
    const struct sitemap_rule *rule; /* the rule that matched the element whose `text` is being read */
    struct buf text;
    struct sitemap_base bases[SITEMAP_ELEMENT_MAX_BASES];
    size_t base;
};

void sitemap_element_init(struct sitemap_elements *elements, struct str url, sitemap_callback *callback,
                          void *context);
void sitemap_element_free(struct sitemap_elements *elements);

/* Their context is a struct sitemap_elements. */
extern const struct sitemap_xml_handlers sitemap_element_handlers;

/* For a text sitemap. A line is reported when its end comes. */
void sitemap_element_add_lines(struct sitemap_elements *elements, struct str text);

static inline bool sitemap_element_is_done(const struct sitemap_elements *elements)
{
    return elements->result == SITEMAP_OVER_LIMIT || elements->result == SITEMAP_STOPPED;
}

/* Sets the result, unless the reading is already done. */
void sitemap_element_note(struct sitemap_elements *elements, enum sitemap_result result);
