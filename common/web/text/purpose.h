/* purpose - what an element says that it is for, by its tag, role, class and id.
 * It is only a claim: furniture.c weighs it against what the element holds and where it stands. */
#pragma once

#include "web/html/tree.h"

/* Where an element makes several claims, the last in this list wins. */
enum purpose {
    PURPOSE_NONE,
    PURPOSE_WRAPPER, /* its name only mentions furniture, as in "sidebar-layout" */
    PURPOSE_CONTENT,
    PURPOSE_MENU, /* links to elsewhere, if it has links: "menu" may be a restaurant's */
    PURPOSE_BRAND,
    PURPOSE_HEADER,
    PURPOSE_FOOTER,
    PURPOSE_SIDEBAR,
    PURPOSE_CONTENTS, /* a table of contents */
    PURPOSE_NOTE,     /* beside the text, but part of it */
    PURPOSE_CLUTTER,  /* cookie banners, advertisements and the like */
    PURPOSE_LANDMARK, /* declared to be navigation or the like, by its tag or role */
    PURPOSE_ARTICLE,
    PURPOSE_MAIN,
};

enum purpose purpose_of_tag(enum html_tag tag);
enum purpose purpose_of_attribute(const struct tree_node *element, struct str name, struct str value);
