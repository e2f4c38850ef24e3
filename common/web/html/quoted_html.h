/* quoted_html - the HTML that a JSON or XML file carries in its strings, as the answers of many APIs do. No
 * I/O.
 */
#pragma once

#include "base/buf.h"

enum quoted_html_in { QUOTED_HTML_IN_JSON, QUOTED_HTML_IN_XML };

/* Appends the file with the attributes of that HTML emptied, except for href. So {"a":"<p id=\"x7\">Hi"}
 * becomes {"a":"<p id=\"\">Hi"}. Only values in double quotes are emptied, and an XML file's own tags stay.
 */
void quoted_html_empty_attributes(struct buf *out, struct str file, enum quoted_html_in format);
