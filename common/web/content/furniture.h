/* furniture - remove what a page itself declares to be around its content: menus, headers, footers, sidebars
 * and cookie banners. In doubt it keeps too much: a page that is only navigation keeps that. */
#pragma once

#include "web/html/tree.h"

/* `root` has been through visible_keep(). Returns the element that holds what is left, measured anew. */
struct tree_node *furniture_remove(struct tree_node *root);
