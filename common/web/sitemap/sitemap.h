/* sitemap - list the URLs in a sitemap or a feed: urlset, sitemapindex, plain text, RSS or Atom. No I/O.
 *
 * The format is recognised by content, which comes decompressed and in pieces of any size. Damage loses as
 * little as it can. Memory does not grow with the size, and entities cannot blow up. */
#pragma once

#include "web/charset/charset.h"

enum {
    SITEMAP_MAX_SIZE = 1024 * MIB, /* sitemaps.org allows 50 MB */
    SITEMAP_MAX_URLS = 10000000,   /* and 50,000 */
    SITEMAP_MAX_DEPTH = 10000,     /* of elements, within one entry */
    SITEMAP_MAX_FAULTS = 1000000,  /* places where the XML is not well formed */
    SITEMAP_MAX_URL = 64 * KIB,    /* a longer one is passed over */
};

enum sitemap_format {
    SITEMAP_UNKNOWN,
    SITEMAP_URLSET,
    SITEMAP_INDEX,
    SITEMAP_FEED, /* RSS or Atom */
    SITEMAP_TEXT, /* starts with an http(s) URL, which makes it a sitemap only if it was named as one */
};

/* Tells the format from the root element, given the first few kilobytes or more. Cheap. */
enum sitemap_format sitemap_sniff(struct str start);

/* The same for UTF-8 that was named as a sitemap, where a comment or a script's warnings may come first. */
enum sitemap_format sitemap_sniff_named(struct str start);

enum sitemap_kind {
    SITEMAP_LINK_PAGE,    /* also a feed's items, enclosures and other pages */
    SITEMAP_LINK_SITEMAP, /* an entry of an index */
    SITEMAP_LINK_EMBED,   /* an image or a video that a page shows */
};

/* Valid only during the callback. */
struct sitemap_link {
    struct str url;  /* trimmed UTF-8, with XML's escapes removed; not resolved */
    struct str base; /* to resolve it against: the sitemap's URL, as xml:base changes it */
    enum sitemap_kind kind;
};

/* False stops the reading. */
typedef bool sitemap_callback(void *context, const struct sitemap_link *link);

enum sitemap_result {
    SITEMAP_WHOLE,
    SITEMAP_DAMAGED,    /* some of it could not be read */
    SITEMAP_OVER_LIMIT, /* one of the limits above ended the reading */
    SITEMAP_STOPPED,    /* the callback did */
};

struct sitemap_source {
    struct str url;                /* copied */
    const struct charset *charset; /* from the header, or NULL. Only a byte order mark outranks it */
    size_t max_size;
};

/* Starts a reader. Input that is not XML is read as a text sitemap, with a URL on each line. */
struct sitemap *sitemap_begin(const struct sitemap_source *source, sitemap_callback *callback, void *context);

/* Reads the next piece. False once the reading has ended, by a limit or by the callback. */
bool sitemap_feed(struct sitemap *sitemap, struct str bytes);
struct sink sitemap_sink(struct sitemap *sitemap);

/* Reports the last links, and frees the reader. */
enum sitemap_result sitemap_end(struct sitemap *sitemap);

/* Begins, feeds and ends a reader, for a document that is all in memory. */
enum sitemap_result sitemap_read(const struct sitemap_source *source, struct str text,
                                 sitemap_callback *callback, void *context);
