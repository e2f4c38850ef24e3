#include "web/metadata/headline.h"

#include "web/text/plain.h"
#include "web/text/words.h"

enum { LONGEST_HEADLINE = 400, MAX_HEADINGS = 200, LOWEST_LEVEL = 3 };

/* Takes the next part of a title such as "Tides | Harbour Trust". */
static struct str take_part(struct str *rest)
{
    static const struct str separators[] = {STR_INIT(" | "), STR_INIT(" - "), STR_INIT(" – "),
                                            STR_INIT(" — "), STR_INIT(" · "), STR_INIT(" » "),
                                            STR_INIT(" :: ")};
    size_t end = STR_NONE, len = 0;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        size_t at = str_find(*rest, separators[i]);
        len = at < end ? separators[i].len : len;
        end = MIN(at, end);
    }
    struct str part = str_head(*rest, end);
    *rest = str_skip(str_skip(*rest, end), len);
    return part;
}

/* The first part that is not the site's name, unless a later one is far longer. */
static struct str main_part_of(struct str title, struct str site_name)
{
    struct str best = STR(""), rest = title;
    while (rest.len) {
        struct str part = take_part(&rest);
        if (!str_equal_nocase(part, site_name) && part.len > 3 * best.len)
            best = part;
    }
    return best.len ? best : title;
}

/* A blog's name is often an <h1> that links to the home page. */
static bool leads_home(const struct tree_node *heading)
{
    const struct tree_node *link = heading->parent->tag == HTML_A ? heading->parent : NULL;
    TREE_EACH(child, heading)
        link = child->tag == HTML_A ? child : link;
    struct str href = link ? tree_attribute(link, STR("href")) : STR("");
    size_t host = str_find(href, STR("//"));
    struct str path = host == STR_NONE ? href : str_skip(href, host + 2);
    if (host != STR_NONE)
        path = str_skip(path, str_find_char(path, '/'));
    return href.len && (!path.len || str_equal(path, STR("/")));
}

/* How well a heading would do as the headline. An <h1> always has some worth, and a lower heading only if it
 * repeats the title. */
static float worth_of(const struct tree_node *heading, struct str text, const struct words *titles,
                      struct str main_part)
{
    struct words own = {0};
    words_add(&own, text);
    float in_titles = words_share(titles, text), of_main_part = words_share(&own, main_part);
    if (heading->tag == HTML_H1)
        return 0.5F + in_titles * of_main_part;
    return in_titles > 0.9F && of_main_part > 0.6F ? in_titles * of_main_part : 0;
}

/* The sign of a permalink, which documentation puts after its headings. */
static struct str without_sign(struct str text)
{
    static const struct str signs[] = {STR_INIT("¶"), STR_INIT(" #"), STR_INIT("§"), STR_INIT("🔗")};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        text.len -= str_ends(text, signs[i]) ? signs[i].len : 0;
    return str_trim(text);
}

const struct tree_node *headline_choose(struct buf *headline, const struct tree *tree, struct str site_name)
{
    struct buf title = {0}, declared = *headline, text = {0};
    if (tree->title)
        plain_add_element(&title, tree->title, LONGEST_HEADLINE);
    struct words titles = {0};
    words_add(&titles, buf_str(&title));
    words_add(&titles, buf_str(&declared));
    struct str main_part = main_part_of(buf_str(declared.len ? &declared : &title), site_name);
    *headline = (struct buf){0};
    buf_add(headline, main_part);

    const struct tree_node *best = NULL;
    float best_worth = 0;
    size_t count = 0;
    for (const struct tree_node *node = tree->root; node; node = tree_following(node, tree->root)) {
        if (!tree_heading_level(node) || tree_heading_level(node) > LOWEST_LEVEL || ++count > MAX_HEADINGS)
            continue;
        text.len = 0;
        bool is_short = plain_add_element(&text, node, LONGEST_HEADLINE);
        struct str line = without_sign(buf_str(&text));
        if (!is_short || !line.len || str_equal_nocase(line, site_name) || leads_home(node))
            continue;
        float worth = worth_of(node, line, &titles, main_part);
        if (worth > best_worth) {
            best = node;
            best_worth = worth;
            headline->len = 0;
            buf_add(headline, line);
        }
    }
    buf_free(&title);
    buf_free(&declared);
    buf_free(&text);
    return best;
}
