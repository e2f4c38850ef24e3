#include "frontier/junk/learn.h"

#include "frontier/junk/junk.h"
#include "frontier/rescan.h"

enum {
    CLEAR_CHARGE = JUNK_DEBT / 5, /* so five clear signs in a row make a new shape junk */
    CREDIT_STEPS = 3,             /* as from an event back to its day and its month */
    REVIVED_AT_ONCE = 8192,
};

/* How a page has turned out. With a `sign` it has not paid. */
struct outcome {
    enum shape_sign sign;
    unsigned charge;
    bool clears;  /* its shape's debt */
    bool credits; /* the pages that led to it */
};

static void revive(struct txn *txn, const struct shape *shape)
{
    struct url_entry entry;
    for (unsigned count = 0; shapes_first_skipped(txn, shape, &entry.id); count++) {
        if (count == REVIVED_AT_ONCE) {
            rescan_ask(txn, REASON_BIT(REASON_JUNK));
            return;
        }
        urls_need(txn, entry.id, &entry);
        urls_want_fetch(txn, &entry.row);
        entry.row.band = BAND_NORMAL;
        urls_save(txn, &entry);
    }
}

/* Saves the shape, with its charges cleared up to `mark`. */
static void clear(struct txn *txn, struct shape *shape, uint64_t mark)
{
    bool was_junk = junk_debt(&shape->row) >= JUNK_DEBT;
    shape->row.cleared = MAX(shape->row.cleared, mark);
    bool is_revived = was_junk && junk_debt(&shape->row) < JUNK_DEBT;
    shape->row.held = is_revived ? 0 : shape->row.held;
    shapes_save(txn, shape);
    if (is_revived)
        revive(txn, shape);
}

static void take_back(struct txn *txn, struct url_entry *entry)
{
    struct shape shape;
    uint64_t mark = entry->row.charged - 1;
    entry->row.charged = 0;
    urls_save(txn, entry);
    if (!shapes_of_url(txn, &entry->row, &shape))
        return;
    shape.row.unpaid--;
    clear(txn, &shape, mark);
}

void learn_credit(struct txn *txn, uint64_t id)
{
    struct url_entry entry;
    for (int steps = 0; steps < CREDIT_STEPS && id && urls_get(txn, id, &entry) && entry.row.charged;) {
        steps += entry.row.status / 100 != 3;
        id = entry.row.route.via;
        take_back(txn, &entry);
    }
}

/* Whether enough of the text is in lines that no other sample of this origin has had. */
static bool has_new_lines(struct txn *txn, const struct sampler *sampler, const struct sample *sample,
                          uint32_t origin)
{
    uint64_t worth = 0;
    for (size_t i = 0; i < sample->novelty.line_count; i++) {
        struct novelty_line line;
        memcpy(&line, sampler->lines.ptr + (sample->first_line + i) * sizeof line, sizeof line);
        worth += shapes_add_print(txn, origin, line.print, sample->url) ? line.worth : 0;
    }
    return worth >= NOVELTY_ENOUGH;
}

/* The more pages of a shape have paid, the more evidence it takes against it: up to a hundred pages in a row.
 */
static struct outcome clear_sign(enum shape_sign sign, const struct shape_row *shape)
{
    uint64_t paid = junk_paid(shape);
    return (struct outcome){sign,
                            .charge = paid <= 3 ? CLEAR_CHARGE : (unsigned)MAX(2 * CLEAR_CHARGE / paid, 1)};
}

/* A page that an ordinary page lists is junk only on clear signs. Its text may well differ from its
 * neighbours' in no more than a number. */
static struct outcome weigh_listed(const struct sample *sample, const struct url_row *row,
                                   struct shape_row *shape, bool is_new, bool is_copy)
{
    /* Views are one to a page. Many noindex URLs on one page are more likely what that page is a list of. */
    if (sample->viewed) {
        bool is_same_page = sample->viewed == shape->last_viewed;
        shape->last_viewed = sample->viewed;
        return is_same_page ? (struct outcome){SIGN_NOINDEX, .charge = 0} : clear_sign(SIGN_NOINDEX, shape);
    }
    /* A template that names the same page as canonical everywhere is only broken. */
    if (!shape->first_canonical)
        shape->first_canonical = sample->canonical;
    if (sample->canonical && sample->canonical != shape->first_canonical)
        return clear_sign(SIGN_CANONICAL, shape);
    if (sample->is_read && !sample->is_thin && (sample->novelty.is_same || is_copy))
        return clear_sign(is_copy ? SIGN_COPY : SIGN_SAME_AS_REFERRER, shape);
    return (struct outcome){.clears = sample->is_read, .credits = is_new || !(row->kin & KIN_VIEW)};
}

/* A shape that feeds itself must keep bringing new text. Folders are endless far less often than queries are,
 * so there any new word or number will do, and so will reaching the bottom. */
static struct outcome weigh_self_fed(const struct sample *sample, const struct url_row *row, bool is_new)
{
    bool is_folder = (row->kin & (KIN_NARROWED | KIN_DYNAMIC)) == KIN_NARROWED;
    if (sample->disowned && !is_folder)
        return (struct outcome){sample->disowned, .charge = 1};
    if (!sample->is_read || is_new || (is_folder && (sample->is_leaf || !sample->novelty.has_no_news)))
        return (struct outcome){.clears = sample->is_read, .credits = sample->is_read};
    return (struct outcome){SIGN_LITTLE_NEW, .charge = 1};
}

/* Another format of a page, such as its feed, is no reason to fetch more pages like that one. Any other PDF
 * or image may be the very thing that the page offers. */
static bool repeats_referrer(struct txn *txn, const struct sample *sample, const struct url_entry *entry)
{
    struct url_entry referrer;
    if (sample->type == SAMPLE_HTML || !(entry->row.kin & KIN_VIEW))
        return false;
    return sample->type == SAMPLE_DATA || (urls_get(txn, entry->row.route.via, &referrer) &&
                                           shape_is_other_format(&entry->url, &referrer.url));
}

static struct outcome weigh(struct txn *txn, const struct sampler *sampler, const struct sample *sample,
                            const struct url_entry *entry, struct shape_row *shape)
{
    const struct url_row *row = &entry->row;
    if (sample->type == SAMPLE_EMPTY)
        return (struct outcome){SIGN_NO_PAGE, .charge = 0};
    bool is_copy = sample->is_read && !shapes_add_print(txn, row->origin, sample->novelty.print, sample->url);
    if (row->route.embeds && is_copy)
        return (struct outcome){SIGN_BEACON, .charge = 0};
    if (sample->type != SAMPLE_HTML || !junk_may_be(&row->route))
        return (struct outcome){.clears = true, .credits = !repeats_referrer(txn, sample, entry)};
    bool is_new = sample->is_read && has_new_lines(txn, sampler, sample, row->origin);
    if (shape->kind == SHAPE_LISTED)
        return weigh_listed(sample, row, shape, is_new, is_copy);
    return weigh_self_fed(sample, row, is_new);
}

static void charge(struct txn *txn, struct url_entry *entry, struct shape *shape, struct outcome outcome)
{
    shape->row.unpaid++;
    shape->row.charged += outcome.charge;
    if (outcome.charge || outcome.sign == SIGN_BEACON) {
        shape->row.sign = (uint8_t)outcome.sign;
        shape->row.example = entry->id;
    }
    shapes_save(txn, shape);
    entry->row.charged = shape->row.charged + 1;
    urls_save(txn, entry);
}

void learn_from(struct txn *txn, const struct sampler *sampler, const struct sample *sample)
{
    struct url_entry entry;
    struct shape shape;
    if (sample->type == SAMPLE_NOTHING || !urls_get(txn, sample->url, &entry) ||
        !shapes_of_url(txn, &entry.row, &shape))
        return;
    const struct shape_row before = shape.row;
    struct outcome outcome = weigh(txn, sampler, sample, &entry, &shape.row);
    if (outcome.sign && !entry.row.charged)
        charge(txn, &entry, &shape, outcome);
    else if (outcome.clears && !entry.row.charged && junk_debt(&shape.row))
        clear(txn, &shape, shape.row.charged);
    else if (memcmp(&before, &shape.row, sizeof before) != 0)
        shapes_save(txn, &shape);
    if (outcome.clears && entry.row.charged &&
        entry.row.page) /* it has become better since an earlier pass */
        take_back(txn, &entry);
    if (outcome.credits)
        learn_credit(txn, entry.row.route.via);
}
