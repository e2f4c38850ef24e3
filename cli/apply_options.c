#include "cli/apply_options.h"

#include "base/log.h"
#include "cluster/member.h"
#include "frontier/rescan.h"
#include "proc/browser_path.h"
#include "proc/modules.h"
#include "store/credentials/secrets.h"
#include "store/settings.h"

/* For each option, the reasons for which URLs were skipped or failed that a new value may remove. */
static const unsigned undoes[OPTION_COUNT] = {
    [OPTION_scope] = REASON_BIT(REASON_SCOPE),
    [OPTION_include] = REASON_BIT(REASON_SCOPE),
    [OPTION_exclude] = REASON_BIT(REASON_SCOPE),
    [OPTION_sitemaps] = REASON_BIT(REASON_SCOPE),
    [OPTION_check_links] = REASON_BIT(REASON_SCOPE),
    [OPTION_prefer] = REASON_BIT(REASON_SCOPE), /* for the rescan, which moves what is queued */
    [OPTION_junk] = REASON_BIT(REASON_JUNK),
    [OPTION_nofollow] = REASON_BIT(REASON_ROBOTS),
    [OPTION_max_depth] = REASON_BIT(REASON_DEPTH),
    [OPTION_max_pages] = REASON_BIT(REASON_LIMIT),
    [OPTION_max_page_size] = RESCAN_CUT_PAGES,
    [OPTION_block] = REASON_BIT(REASON_BLOCKED),
    [OPTION_module] = REASON_BIT(REASON_BLOCKED) | REASON_BIT(REASON_CRASH),
    [OPTION_module_option] = REASON_BIT(REASON_BLOCKED),
    [OPTION_robots] = REASON_BIT(REASON_ROBOTS) | REASON_BIT(REASON_PROTOCOL),
    [OPTION_user_agent] = REASON_BIT(REASON_ROBOTS),
    [OPTION_actions] = REASON_BIT(REASON_ACTION),
    [OPTION_render] = RESCAN_RENDERING,
    [OPTION_render_timeout] = RESCAN_RENDERING,
    [OPTION_render_post] = RESCAN_RENDERING,
    [OPTION_allow_net] = REASON_BIT(REASON_ADDRESS),
    [OPTION_deny_net] = REASON_BIT(REASON_ADDRESS),
    [OPTION_insecure] = REASON_BIT(REASON_TLS),
    [OPTION_ca_certificate] = REASON_BIT(REASON_TLS),
    [OPTION_certificate] = REASON_BIT(REASON_TLS),
    [OPTION_private_key] = REASON_BIT(REASON_TLS),
    [OPTION_exclude_type] = REASON_BIT(REASON_TYPE),
    [OPTION_proxy] = REASON_BIT(REASON_TLS) | REASON_BIT(REASON_PROTOCOL) | REASON_BIT(REASON_ADDRESS),
};

/* New settings that are ready to be stored. */
struct change {
    struct conf *conf;
    struct buf encoded;
    unsigned reasons; /* the REASON_BITs that they may undo */
};

static struct hash128 digest_of_option(const struct settings *settings, enum option_id id)
{
    struct hash_stream *stream = hash_begin();
    for (const struct setting *item = settings->items; item && item < settings->items + settings->count;
         item++) {
        if (item->option == &option_table[id]) {
            hash_add(stream, (struct str){item->host, strlen(item->host) + 1});
            hash_add(stream, (struct str){item->value, strlen(item->value) + 1});
        }
    }
    return hash_end(stream);
}

void apply_options_rescan(struct txn *txn, unsigned reasons)
{
    bool may_follow_more =
        reasons & (RESCAN_RENDERING | REASON_BIT(REASON_SCOPE) | REASON_BIT(REASON_ROBOTS));
    bool needed = (may_follow_more && txn->totals.run) ||
                  ((reasons & RESCAN_CUT_PAGES) && txn->totals.limits[URL_LIMIT_PAGE_SIZE]);
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        needed |= (reasons & REASON_BIT(reason)) && txn->totals.reasons[reason];
    if (needed || (reasons & REASON_BIT(REASON_ROBOTS)))
        rescan_ask(txn, reasons);
}

static bool names_modules(const struct settings *settings)
{
    return settings_next(settings, OPTION_module, &(size_t){0}) ||
           settings_next(settings, OPTION_module_option, &(size_t){0});
}

static void note_credentials(struct txn *txn, const struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++)
        if ((settings->items[i].option->flags & OPTION_SECRET) && *settings->items[i].value)
            txn->totals.has_credentials = true;
}

/* A command that does not mention rendering must go on working where the browser has been removed. */
static bool has_browser(const struct conf *conf, const struct settings *newer, struct error *error)
{
    char path[PATH_MAX];
    bool is_asked = settings_next(newer, OPTION_render, &(size_t){0}) ||
                    settings_next(newer, OPTION_browser, &(size_t){0});
    return !conf->renders || !is_asked || browser_path_find(conf->global, path, error);
}

/* The slow part, which needs no lock: compiles patterns, and tries the modules. `change->conf` is NULL if the
 * options are not valid. */
static void prepare_change(struct crawl *crawl, const struct settings *newer, struct change *change,
                           struct error *error)
{
    struct settings old = {0}, merged = {0};
    struct txn txn;
    store_read(crawl->store, &txn);
    crawl_refresh(crawl, &txn);
    crawl_settings(crawl, &txn, &old);
    store_end(&txn);
    settings_merge(&merged, &old);
    settings_merge(&merged, newer);
    *change = (struct change){.conf = conf_new(&merged, error)};
    if (change->conf && names_modules(newer) && !modules_try(crawl->directory, change->conf->global, error)) {
        conf_free(change->conf);
        change->conf = NULL;
    }
    if (change->conf && !has_browser(change->conf, newer, error)) {
        conf_free(change->conf);
        change->conf = NULL;
    }
    for (int id = 0; id < OPTION_COUNT; id++)
        if (undoes[id] && !hash_equal(digest_of_option(&old, id), digest_of_option(&merged, id)))
            change->reasons |= undoes[id];
    settings_encode(&merged, &change->encoded);
    settings_free(&old);
    settings_free(&merged);
}

static void free_change(struct change *change)
{
    conf_free(change->conf);
    buf_free(&change->encoded);
}

/* Begins the write transaction. If somebody else changes the settings before we have the lock, we start over.
 */
static bool store_options(struct crawl *crawl, struct txn *txn, const struct settings *newer,
                          struct error *error)
{
    struct change change;
    for (;;) {
        prepare_change(crawl, newer, &change, error);
        store_write(crawl->store, txn);
        if (crawl_is_current(crawl, txn))
            break;
        store_end(txn);
        free_change(&change);
    }
    bool valid = change.conf && member_follow_options(txn, crawl->conf->global, change.conf->global, error);
    if (valid) {
        apply_options_rescan(txn, change.reasons);
        note_credentials(txn, newer);
        settings_put_stored(txn, buf_str(&change.encoded));
        txn->totals.generation++;
        txn->totals.renders = change.conf->renders;
        crawl_adopt(crawl, txn, change.conf);
        change.conf = NULL;
    }
    free_change(&change);
    return valid;
}

void apply_options_give_secrets(struct txn *txn, struct str origin, const struct settings *secrets)
{
    struct settings merged = {0};
    struct buf name = {0}, bytes = {0};
    struct error error;
    buf_add(&name, origin);
    if (!settings_decode(&merged, secrets_get(txn, origin), &error))
        log_fatal("cannot use the credentials stored for %.*s: %s", STR_ARG(origin), error.text);
    note_credentials(txn, secrets);
    settings_merge(&merged, secrets);
    settings_encode(&merged, &bytes);
    bool is_new = !str_equal(secrets_get(txn, buf_str(&name)), buf_str(&bytes));
    secrets_put(txn, buf_str(&name), buf_str(&bytes));
    for (size_t i = 0; is_new && i < secrets->count; i++)
        apply_options_rescan(txn, undoes[options_id(secrets->items[i].option)]);
    settings_free(&merged);
    buf_free(&name);
    buf_free(&bytes);
}

bool apply_options_merge(struct crawl *crawl, struct txn *txn, const struct settings *settings,
                         struct error *error)
{
    struct settings options = {0}, secrets = {0};
    settings_merge(&options, settings);
    settings_take(&options, OPTION_SECRET, &secrets);
    bool stored = store_options(crawl, txn, &options, error);
    bool only_some = secrets_any(txn);
    for (struct url_entry seed = {0}; stored && secrets.count && urls_next_seed(txn, &seed);)
        if (!only_some || secrets_get(txn, url_origin(&seed.url)).len)
            apply_options_give_secrets(txn, url_origin(&seed.url), &secrets);
    settings_free(&options);
    settings_free(&secrets);
    return stored;
}
