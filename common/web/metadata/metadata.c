/* metadata - each field has many possible sources. We keep the value of the most trusted one that has any. */
#include "web/metadata/metadata.h"

#include "web/html/entity.h"
#include "web/metadata/byline.h"
#include "web/metadata/date.h"
#include "web/metadata/headline.h"
#include "web/metadata/json_ld.h"
#include "web/robots/opt_out.h"
#include "web/text/plain.h"

enum { LONGEST_LANGUAGE = 35 }; /* RFC 5646, 4.4.1 */

enum trust { NO_VALUE, LAST_RESORT, SEEN, LOOSE_TAG, STANDARD_TAG, STRUCTURED };

/* By the name, property, itemprop or http-equiv of a <meta>. */
static const struct {
    const char *names;
    enum metadata_field field;
    enum trust trust;
} meta_tags[] = {
    {"og:title citation_title", METADATA_HEADLINE, STANDARD_TAG},
    {"twitter:title dc.title dcterms.title", METADATA_HEADLINE, LOOSE_TAG},
    {"author citation_author parsely-author sailthru.author", METADATA_AUTHOR, STANDARD_TAG},
    {"article:author dc.creator dcterms.creator byl", METADATA_AUTHOR, LOOSE_TAG},
    {"article:published_time og:published_time og:article:published_time datepublished citation_date "
     "citation_publication_date parsely-pub-date",
     METADATA_PUBLISHED, STANDARD_TAG},
    {"date pubdate publishdate publish-date publish_date published_time publication_date dc.date "
     "dc.date.issued dcterms.date dcterms.issued dcterms.created datecreated sailthru.date",
     METADATA_PUBLISHED, LOOSE_TAG},
    {"content-language language dc.language", METADATA_LANGUAGE, STANDARD_TAG},
    {"og:locale", METADATA_LANGUAGE, LOOSE_TAG},
    {"description", METADATA_DESCRIPTION, STRUCTURED},
    {"og:description twitter:description dc.description", METADATA_DESCRIPTION, STANDARD_TAG},
};

struct reading {
    struct metadata *metadata;
    struct target *target;
    struct str agent;
    enum trust trusts[METADATA_FIELDS];
    struct json_ld json_ld;
    struct buf site_name, decoded, line, value;
};

/* "en_GB" is Open Graph's spelling of "en-GB". Of a list, the first is taken. */
static void add_language(struct buf *out, struct str text)
{
    text = str_trim(str_cut(&text, ','));
    size_t primary = 0;
    while (primary < text.len && ascii_is_alpha(text.ptr[primary]))
        primary++;
    if (primary < 2 || primary > 3 || text.len > LONGEST_LANGUAGE)
        return;
    for (size_t i = 0; i < text.len; i++) {
        char c = (char)(text.ptr[i] == '_' ? '-' : text.ptr[i]);
        if (c != '-' && !ascii_is_alpha(c) && !ascii_is_digit(c))
            return;
        buf_add_char(out, (char)(i < primary ? ascii_lower(c) : c));
    }
}

/* `written` may have character references, as values in JSON-LD often do too. */
static struct str as_line(struct reading *reading, struct str written)
{
    reading->line.len = 0;
    if (written.len <= METADATA_MAX_TEXT)
        plain_add_line(&reading->line, entity_view(&reading->decoded, written, ENTITY_IN_ATTRIBUTE));
    return buf_str(&reading->line);
}

/* Takes a value if it makes sense for the field, and its source is more trusted than any so far. */
static void offer(struct reading *reading, enum metadata_field field, enum trust trust, struct str written)
{
    if (trust <= reading->trusts[field])
        return;
    struct str line = as_line(reading, written);
    struct buf *value = &reading->value, *kept = &reading->metadata->fields[field];
    value->len = 0;
    if (field == METADATA_PUBLISHED)
        date_find(value, line, buf_str(&reading->metadata->fields[METADATA_LANGUAGE]));
    else if (field == METADATA_LANGUAGE)
        add_language(value, line);
    else
        buf_add(value, field == METADATA_AUTHOR ? byline_name_in(line) : line);
    if (value->len) {
        kept->len = 0;
        buf_add(kept, buf_str(value));
        reading->trusts[field] = trust;
    }
}

static bool is_listed(struct str list, struct str word)
{
    for (struct str name; (name = tree_next_name(&list)).len;)
        if (str_equal_nocase(name, word))
            return true;
    return false;
}

static void read_meta(struct reading *reading, const struct tree_node *meta)
{
    static const struct str naming[] = {STR_INIT("name"), STR_INIT("property"), STR_INIT("itemprop"),
                                        STR_INIT("http-equiv")};
    struct str content = tree_attribute(meta, STR("content"));
    for (size_t i = 0; i < COUNT_OF(naming); i++) {
        struct str name = str_trim(tree_attribute(meta, naming[i]));
        for (size_t j = 0; name.len && j < COUNT_OF(meta_tags); j++)
            if (meta_tags[j].trust > reading->trusts[meta_tags[j].field] &&
                is_listed(str_of(meta_tags[j].names), name))
                offer(reading, meta_tags[j].field, meta_tags[j].trust, content);
        if (str_equal_nocase(name, STR("og:site_name")) && !reading->site_name.len)
            buf_add(&reading->site_name, as_line(reading, content));
        reading->metadata->opt_out |= opt_out_of_field(name, content, reading->agent);
    }
}

static void read_element(struct reading *reading, const struct tree_node *element)
{
    struct buf *canonical = &reading->metadata->fields[METADATA_CANONICAL];
    if (element->tag == HTML_META) {
        read_meta(reading, element);
    } else if (element->tag == HTML_LINK && !canonical->len &&
               is_listed(tree_attribute(element, STR("rel")), STR("canonical"))) {
        struct str url = target_of_link(reading->target, element);
        buf_add(canonical, str_starts(url, STR("http")) ? str_cut(&url, '#') : STR(""));
    } else if (element->tag == HTML_SCRIPT && element->first &&
               str_starts_nocase(tree_attribute(element, STR("type")), STR("application/ld+json"))) {
        json_ld_add(&reading->json_ld, element->first->source, &reading->metadata->json_ld);
    }
}

static void read_json_ld(struct reading *reading)
{
    struct json_ld *json_ld = &reading->json_ld;
    offer(reading, METADATA_LANGUAGE, LAST_RESORT, json_ld_get(json_ld, "inLanguage"));
    offer(reading, METADATA_HEADLINE, STRUCTURED, json_ld_get(json_ld, "headline"));
    offer(reading, METADATA_AUTHOR, STRUCTURED, json_ld_get(json_ld, "author"));
    offer(reading, METADATA_PUBLISHED, STRUCTURED, json_ld_get(json_ld, "datePublished"));
    offer(reading, METADATA_PUBLISHED, LOOSE_TAG, json_ld_get(json_ld, "dateCreated"));
    offer(reading, METADATA_DESCRIPTION, LAST_RESORT, json_ld_get(json_ld, "description"));
}

static void read_visible(struct reading *reading, const struct tree *tree)
{
    struct buf *fields = reading->metadata->fields;
    const struct tree_node *heading =
        headline_choose(&fields[METADATA_HEADLINE], tree, buf_str(&reading->site_name));
    if (reading->trusts[METADATA_AUTHOR] < SEEN)
        byline_find_author(&fields[METADATA_AUTHOR], tree, heading);
    if (reading->trusts[METADATA_PUBLISHED] < SEEN)
        byline_find_date(&fields[METADATA_PUBLISHED], tree, heading, buf_str(&fields[METADATA_LANGUAGE]));
    if (!fields[METADATA_PUBLISHED].len)
        offer(reading, METADATA_PUBLISHED, LAST_RESORT, url_path(&reading->target->page));
}

void metadata_read(struct metadata *metadata, const struct tree *tree, struct target *target,
                   struct str agent)
{
    for (size_t i = 0; i < METADATA_FIELDS; i++)
        metadata->fields[i].len = 0;
    metadata->json_ld.len = metadata->opt_out = 0;

    struct reading reading = {.metadata = metadata, .target = target, .agent = agent};
    offer(&reading, METADATA_LANGUAGE, STRUCTURED, tree_attribute(tree->html, STR("lang")));
    offer(&reading, METADATA_LANGUAGE, STRUCTURED, tree_attribute(tree->html, STR("xml:lang")));
    for (const struct tree_node *node = tree->html; node; node = tree_following(node, tree->html))
        read_element(&reading, node);
    read_json_ld(&reading);
    read_visible(&reading, tree);

    json_ld_free(&reading.json_ld);
    buf_free(&reading.site_name);
    buf_free(&reading.decoded);
    buf_free(&reading.line);
    buf_free(&reading.value);
}

const char *metadata_name(enum metadata_field field)
{
    static const char *const names[METADATA_FIELDS] = {"headline", "author",      "published",
                                                       "language", "description", "canonical"};
    return names[field];
}

void metadata_free(struct metadata *metadata)
{
    for (size_t i = 0; i < METADATA_FIELDS; i++)
        buf_free(&metadata->fields[i]);
    buf_free(&metadata->json_ld);
    metadata->opt_out = 0;
}
