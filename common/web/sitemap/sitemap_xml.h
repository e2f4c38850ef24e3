/* sitemap_xml - read XML with expat, and go on after its errors. Private to sitemap.
 *
 * Expat gives up at the first fault, so a new parser takes over at the next tag. Start and end tags
 * therefore need not pair up. Names keep their prefixes, and namespaces are not looked at. */
#pragma once

#include "web/sitemap/sitemap.h"

struct sitemap_xml_handlers {
    /* `attributes` is names and values in turn, then NULL. */
    void (*open)(void *context, struct str name, const char **attributes);
    void (*close)(void *context, struct str name);
    void (*text)(void *context, struct str text);
};

struct sitemap_xml *sitemap_xml_begin(const struct sitemap_xml_handlers *handlers, void *context);

/* Takes UTF-8. False once there have been SITEMAP_MAX_FAULTS. */
bool sitemap_xml_add(struct sitemap_xml *xml, struct str text);

/* Reads what is left, frees the reader, and returns the number of faults. */
size_t sitemap_xml_end(struct sitemap_xml *xml);
