/* choice - which pages are worth a browser: the rule of `render = auto`. No I/O.
 *
 * A page with no script never is, and the shell of an application always. The rest fall into groups by their
 * origin, their first folder and their scripts. Pages 1, 4, 16 and so on of each group are rendered as
 * samples. Once a sample gains by it, the whole group is rendered, its earlier pages too. */
#pragma once

#include "store/render/groups.h"
#include "store/render/rendering.h"
#include "web/links/document.h"

/* What the page alone says. If that is RENDERING_GROUP_IS_STATIC, `group` is set, and has the last word. */
enum rendering_choice choice_by_page(struct document *page, uint64_t *group);

/* Counts one more page of the group in this pass. */
enum rendering_choice choice_by_group(struct group_row *group, uint32_t pass);

/* Whether the rendering has ten more words than the page, or a link on its site that the page lacks. */
bool choice_has_gained(struct document *page, struct document *rendered);
