/* declared - the character set that a document names for itself. Each returns NULL if it names none that is
 * known. The bytes have no byte order mark. */
#pragma once

#include "web/charset/charset.h"

/* From a meta tag in the first 1,024 bytes or, as in Chromium, anywhere in the head. Failing that, as in XML.
 */
const struct charset *declared_in_html(struct str bytes);

const struct charset *declared_in_xml(struct str bytes);
const struct charset *declared_in_css(struct str bytes);
