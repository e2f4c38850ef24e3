#include "frontier/junk/sample.h"

#include "frontier/junk/junk.h"
#include "web/http/headers.h"

enum {
    MOST_PARAMETERS = 8, /* that are tried in the search for a plainer URL */
    LARGEST_BEACON = 1 * KIB,
    LARGEST_PAGE = 2 * MIB, /* that is read */
    /* Of a shape that has paid, one page in so many is read, to notice when it runs dry. */
    CHAIN_PERIOD = 32,
    LISTED_PERIOD = 128,
    /* Words. A page with a script may be a shell that the script fills. */
    FEWEST_WORDS = 8,
    FEWEST_WORDS_WITH_SCRIPT = 30,
};

static enum sample_type type_of(const struct sample_input *input)
{
    if (input->status / 100 != 2)
        return SAMPLE_EMPTY;
    if (document_is_html(input->document))
        return SAMPLE_HTML;
    struct str media = headers_content_type(input->document->input.head).media;
    bool is_data = str_starts_nocase(media, STR("text/")) || str_ends(media, STR("json")) ||
                   (str_ends(media, STR("xml")) && !str_starts_nocase(media, STR("image/")));
    return is_data ? SAMPLE_DATA : SAMPLE_MEDIA;
}

/* The id of an indexable page whose URL is this one's with only the first parameter, or the first few, or
 * just one of the others. So /w?id=a&do=diff is a view of /w?id=a, whichever page links to it. */
static uint64_t find_plain_page(struct txn *txn, struct buf *text, const struct url *url)
{
    const struct str query = str_skip(url_query(url), 1);
    struct str rest = query;
    for (int i = 0; i < MOST_PARAMETERS && rest.len; i++) {
        struct str one = str_cut(&rest, '&');
        const struct str choices[] = {one, str_between(query.ptr, one.ptr + one.len)};
        for (const struct str *kept = choices; kept < choices + COUNT_OF(choices); kept++) {
            struct url plain;
            struct url_entry page;
            text->len = 0;
            buf_printf(text, "%.*s?%.*s", STR_ARG(str_head(url->text, url->query)), STR_ARG(*kept));
            if (kept->len < query.len && url_split(buf_str(text), &plain) && urls_find(txn, &plain, &page) &&
                page.row.status == 200 && !(page.row.flags & URL_NOINDEX))
                return page.id;
        }
    }
    return 0;
}

/* Some sites say noindex on every page, and there it means nothing. So it counts only for a view of a page
 * that does not say so, or on a link from such a page. It also counts on a link from a shape that it has put
 * in doubt already, as from a history to an old revision. Returns the id of that other page, or 0. */
static uint64_t find_viewed(struct txn *txn, struct buf *text, const struct url_entry *entry,
                            const struct url_entry *referrer)
{
    const struct url_row *row = &referrer->row;
    struct shape shape;
    uint64_t plain = find_plain_page(txn, text, &entry->url);
    if (plain || row->state != URL_FETCHED || row->route.role != ROLE_PAGE ||
        row->origin != entry->row.origin)
        return plain;
    bool counts = !(row->flags & URL_NOINDEX) ||
                  ((entry->row.kin & KIN_DYNAMIC) && shapes_of_url(txn, row, &shape) &&
                   junk_debt(&shape.row) >= JUNK_DOUBTFUL_DEBT && shape.row.sign == SIGN_NOINDEX);
    return counts ? referrer->id : 0;
}

/* The id of the canonical URL, if it is another page that this crawl takes. A mirror names pages that are out
 * of its reach, and then its own are all that we get. */
static uint64_t find_canonical(struct txn *txn, const struct sample_input *input)
{
    struct url_entry other;
    if (!input->canonical || !url_same_origin(input->canonical, &input->entry->url) ||
        !urls_find(txn, input->canonical, &other) || other.id == input->entry->id)
        return 0;
    return other.row.state == URL_QUEUED || other.row.status == 200 ? other.id : 0;
}

/* The later pages of a list often disown themselves, though they have text of their own. */
static void find_disowning(struct sampler *sampler, struct sample *sample, struct txn *txn,
                           const struct sample_input *input, const struct url_entry *referrer)
{
    if (input->entry->row.kin & KIN_PAGED)
        return;
    sample->viewed = input->document->noindex ? find_viewed(txn, &sampler->url, input->entry, referrer) : 0;
    sample->canonical = sample->viewed ? 0 : find_canonical(txn, input);
    sample->disowned = sample->viewed ? SIGN_NOINDEX : sample->canonical ? SIGN_CANONICAL : SIGN_NONE;
}

/* Filters seldom pay for long, and the lines that they share are only learnt by reading each. */
static bool is_worth_reading(const struct url_entry *entry, const struct shape_row *shape)
{
    bool is_dynamic = entry->row.kin & KIN_DYNAMIC;
    if (entry->row.charged || junk_is_on_trial(&entry->row, shape) ||
        (shape->kind == SHAPE_FILTERS && is_dynamic))
        return true;
    uint64_t dice = hash_64(STR("dice"), entry->id);
    return shape->kind != SHAPE_LISTED ? dice % CHAIN_PERIOD == 0 : is_dynamic && dice % LISTED_PERIOD == 0;
}

/* Leaves the title and the main text in `prose.text`. */
static struct str read_text(struct prose *prose, struct document *document)
{
    prose_read(prose, &(struct prose_input){.html = document_text(document),
                                            .syntax = document_syntax(document),
                                            .url = document->input.url});
    buf_add(&prose->text, buf_str(&prose->title));
    return buf_str(&prose->text);
}

struct leaf_search {
    const struct url *page;
    struct buf *link;
    bool is_leaf;
};

static bool look_below(void *context, const struct reference *reference)
{
    struct leaf_search *search = context;
    struct url url;
    search->link->len = 0;
    if (reference->kind == REFERENCE_LINK && reference_resolve(search->link, reference, &url) == URL_OK &&
        url_same_origin(&url, search->page) && shape_narrows(&url, search->page))
        search->is_leaf = false;
    return search->is_leaf;
}

static void read_page(struct sampler *sampler, struct sample *sample, const struct sample_input *input,
                      bool has_referrer)
{
    struct document *document = input->document;
    struct document *referrer = has_referrer ? reader_document(&sampler->referrer) : NULL;
    sampler->text.len = 0;
    if (referrer && document_is_html(referrer))
        buf_add(&sampler->text, read_text(&sampler->prose, referrer));
    sample->is_read = true;
    sample->first_line = sampler->lines.len / sizeof(struct novelty_line);
    sample->novelty =
        novelty_compare(read_text(&sampler->prose, document), buf_str(&sampler->text), &sampler->lines);
    bool has_script = str_find_nocase(document->input.body, STR("<script")) != STR_NONE;
    sample->is_thin = sample->novelty.words < (has_script ? FEWEST_WORDS_WITH_SCRIPT : FEWEST_WORDS);

    struct leaf_search search = {&input->entry->url, &sampler->url,
                                 (input->entry->row.kin & (KIN_NARROWED | KIN_DYNAMIC)) == KIN_NARROWED};
    if (search.is_leaf)
        document_links(document, look_below, &search);
    sample->is_leaf = search.is_leaf;
}

static void examine(struct sampler *sampler, struct sample *sample, struct store *store,
                    const struct sample_input *input)
{
    const struct url_entry *entry = input->entry;
    struct url_entry referrer = {0};
    struct txn txn;
    store_read(store, &txn);
    bool reads = input->document->input.body.len <= LARGEST_PAGE && is_worth_reading(entry, input->shape);
    urls_get(&txn, entry->row.route.via, &referrer);
    find_disowning(sampler, sample, &txn, input, &referrer);
    bool has_referrer = reads && referrer.row.page && referrer.row.bytes <= LARGEST_PAGE &&
                        reader_open(&sampler->referrer, NULL, &txn, &referrer, READER_MARKUP);
    store_end(&txn);
    sampler->referrer.max_size = LARGEST_PAGE;
    if (reads)
        read_page(sampler, sample, input, has_referrer);
}

struct sample sample_take(struct sampler *sampler, struct store *store, const struct sample_input *input)
{
    const struct url_row *row = &input->entry->row;
    struct sample sample = {.url = input->entry->id};
    if (!row->shape || input->status == 304 || (row->page && !row->charged))
        return sample;
    sample.type = type_of(input);
    if (sample.type == SAMPLE_EMPTY)
        return sample;
    struct str body = input->document->input.body;
    if (row->route.embeds && (row->kin & KIN_DYNAMIC) && body.len <= LARGEST_BEACON) {
        sample.is_read = true;
        sample.novelty.print = hash_64(body, row->shape);
    } else if (sample.type == SAMPLE_HTML && junk_may_be(&row->route) && row->follow == FOLLOW_ALL &&
               (input->document->noindex || input->canonical ||
                is_worth_reading(input->entry, input->shape))) {
        examine(sampler, &sample, store, input);
    }
    return sample;
}

void sample_reset(struct sampler *sampler)
{
    sampler->lines.len = 0;
}

void sample_free(struct sampler *sampler)
{
    buf_free(&sampler->lines);
    prose_free(&sampler->prose);
    reader_free(&sampler->referrer);
    buf_free(&sampler->text);
    buf_free(&sampler->url);
}
