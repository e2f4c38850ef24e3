/* referrer - how much of a page's URL a request may reveal in its Referer, by the W3C's Referrer Policy. */
#pragma once

#include "web/url/url.h"

/* These numbers are stored. */
enum referrer_policy {
    REFERRER_UNSET, /* browsers then use strict-origin-when-cross-origin */
    REFERRER_NO_REFERRER,
    REFERRER_NO_REFERRER_WHEN_DOWNGRADE,
    REFERRER_SAME_ORIGIN,
    REFERRER_ORIGIN,
    REFERRER_STRICT_ORIGIN,
    REFERRER_ORIGIN_WHEN_CROSS_ORIGIN,
    REFERRER_STRICT_ORIGIN_WHEN_CROSS_ORIGIN,
    REFERRER_UNSAFE_URL,
    REFERRER_POLICY_COUNT
};

/* From least to most. */
enum referrer_extent { REFERRER_NOTHING, REFERRER_ONLY_ORIGIN, REFERRER_WHOLE_URL };

/* From the Referrer-Policy fields of a response. The last word that is known counts. */
enum referrer_policy referrer_policy_of_head(struct str head);

/* From the content of <meta name=referrer>, which may also be one of four older words, such as "never". */
enum referrer_policy referrer_policy_of_meta(struct str content);

/* From the attributes of one tag, as they are written: rel=noreferrer, or else referrerpolicy. */
enum referrer_policy referrer_policy_of_tag(struct str attributes);

/* A number that is no policy counts as REFERRER_UNSET. */
enum referrer_extent referrer_extent(unsigned policy, const struct url *page, const struct url *target);

/* A view of that much of the page's URL. Of a URL that is too long for servers, it is only the origin. */
struct str referrer_text(const struct url *page, enum referrer_extent extent);
