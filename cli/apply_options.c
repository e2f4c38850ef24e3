#include "cli/apply_options.h"

#include "base/log.h"
#include "cluster/member.h"
#include "conf/input/cookie_file.h"
#include "conf/input/seeds.h"
#include "frontier/rescan.h"
#include "frontier/settle.h"
#include "proc/modules.h"
#include "store/cookies.h"
#include "store/secrets.h"
#include "store/settings.h"
#include "web/http/cookie.h"
#include "web/url/domain.h"

enum { SEEDS_IN_ONE_COMMIT = 50000 };

/* The options that can change what is owed, and the reasons that each may undo. */
static const unsigned undoes[OPTION_COUNT] = {
    [OPTION_scope] = REASON_BIT(REASON_SCOPE),
    [OPTION_include] = REASON_BIT(REASON_SCOPE),
    [OPTION_exclude] = REASON_BIT(REASON_SCOPE),
    [OPTION_check_links] = REASON_BIT(REASON_SCOPE),
    [OPTION_max_depth] = REASON_BIT(REASON_DEPTH),
    [OPTION_max_pages] = REASON_BIT(REASON_LIMIT),
    [OPTION_block] = REASON_BIT(REASON_BLOCKED),
    [OPTION_module] = REASON_BIT(REASON_BLOCKED) | REASON_BIT(REASON_CRASH),
    [OPTION_module_option] = REASON_BIT(REASON_BLOCKED),
    [OPTION_robots] = REASON_BIT(REASON_ROBOTS) | REASON_BIT(REASON_PROTOCOL),
    [OPTION_user_agent] = REASON_BIT(REASON_ROBOTS),
    [OPTION_actions] = REASON_BIT(REASON_ACTION),
    [OPTION_allow_net] = REASON_BIT(REASON_ADDRESS),
    [OPTION_deny_net] = REASON_BIT(REASON_ADDRESS),
    [OPTION_insecure] = REASON_BIT(REASON_TLS),
    [OPTION_ca_certificate] = REASON_BIT(REASON_TLS),
    [OPTION_proxy] = REASON_BIT(REASON_TLS) | REASON_BIT(REASON_PROTOCOL) | REASON_BIT(REASON_ADDRESS),
};

/* New settings that are ready to be stored. */
struct change {
    struct conf *conf;
    struct buf encoded;
    unsigned reasons; /* the REASON_BITs that they may undo */
};

struct seeding {
    struct crawl *crawl;
    struct txn *txn;
    const struct settings *secrets;
    struct buf bare;
    uint64_t count;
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

/* A rescan reads every URL, so it is only asked for if it could change one. */
static void rescan_if_needed(struct txn *txn, unsigned reasons)
{
    bool may_follow_more = reasons & (REASON_BIT(REASON_SCOPE) | REASON_BIT(REASON_ROBOTS));
    bool needed = may_follow_more && txn->totals.run;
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
        rescan_if_needed(txn, change.reasons);
        note_credentials(txn, newer);
        settings_put_stored(txn, buf_str(&change.encoded));
        txn->totals.generation++;
        crawl_adopt(crawl, txn, change.conf);
        change.conf = NULL;
    }
    free_change(&change);
    return valid;
}

static void give_secrets(struct txn *txn, struct str origin, const struct settings *secrets)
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
    secrets_put(txn, buf_str(&name), buf_str(&bytes));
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
            give_secrets(txn, url_origin(&seed.url), &secrets);
    settings_free(&options);
    settings_free(&secrets);
    return stored;
}

/* A user and a password in a seed are secrets like any other, and never part of a stored URL. */
static bool take_userinfo(struct txn *txn, struct str userinfo, struct str origin, struct error *error)
{
    struct settings login = {0};
    struct buf user = {0}, password = {0};
    url_percent_decode(&user, str_cut(&userinfo, ':'));
    url_percent_decode(&password, userinfo);
    bool valid = settings_set(&login, OPTION_user, buf_cstr(&user), error) &&
                 settings_set(&login, OPTION_password, buf_cstr(&password), error);
    if (valid)
        give_secrets(txn, origin, &login);
    settings_free(&login);
    buf_free(&user);
    buf_free(&password);
    return valid;
}

static bool add_seed(void *context, const struct url *given, struct error *error)
{
    struct seeding *seeding = context;
    struct txn *txn = seeding->txn;
    struct url url;
    seeding->bare.len = 0;
    url_without_userinfo(&seeding->bare, given, &url);
    if (seeding->secrets->count)
        give_secrets(txn, url_origin(&url), seeding->secrets);
    if (url_userinfo(given).len && !take_userinfo(txn, url_userinfo(given), url_origin(&url), error))
        return false;
    if (frontier_add_seed(txn, &seeding->crawl->rules, &url))
        rescan_if_needed(txn, REASON_BIT(REASON_SCOPE) | REASON_BIT(REASON_ADDRESS));
    if (++seeding->count % SEEDS_IN_ONE_COMMIT == 0)
        rules_renew(&seeding->crawl->rules, txn);
    return true;
}

static bool add_cookie(void *txn, struct str domain, struct str line, struct error *error)
{
    struct cookie_jar jar = {0};
    struct buf saved = {0};
    struct str site = domain_of(domain);
    (void)error;
    cookie_load(&jar, cookies_get(txn, site), clock_wall());
    cookie_load(&jar, line, clock_wall());
    cookie_save(&jar, &saved);
    /* Newer than all that the runs so far have stored, and older than what the next one will. */
    cookies_put(txn, site, (uint64_t)(((struct txn *)txn)->totals.run + 1) << REPORT_RUN_SHIFT,
                buf_str(&saved));
    ((struct txn *)txn)->totals.has_credentials = true;
    cookie_jar_free(&jar);
    buf_free(&saved);
    return true;
}

static struct url operand_url(struct buf *text, const char *operand)
{
    struct url url;
    text->len = 0;
    enum url_result result = url_from_user(text, str_of(operand), &url);
    if (result != URL_OK) /* what comes before an @ may be a password */
        log_usage("%.200s %s", strchr(operand, '@') ? strrchr(operand, '@') : operand,
                  url_result_text(result));
    return url;
}

void apply_options_check(const struct args *args)
{
    struct buf text = {0};
    for (size_t i = 0; i < args->operand_count; i++)
        operand_url(&text, args->operands[i]);
    buf_free(&text);
}

bool apply_options_names_seeds(const struct args *args)
{
    return args->operand_count || settings_next(&args->settings, OPTION_seeds, &(size_t){0});
}

static bool add_seeds(struct seeding *seeding, const struct args *args, const struct settings *files,
                      struct error *error)
{
    struct buf text = {0};
    bool added = true;
    for (size_t i = 0; i < args->operand_count && added; i++) {
        struct url url = operand_url(&text, args->operands[i]);
        added = add_seed(seeding, &url, error);
    }
    buf_free(&text);
    const char *path;
    for (size_t position = 0; added && (path = settings_next(files, OPTION_seeds, &position));)
        added = seeds_read(path, &(struct seeds_reader){add_seed, .context = seeding}, error);
    return added;
}

static bool add_cookies(struct txn *txn, const struct settings *files, struct error *error)
{
    const char *path;
    for (size_t position = 0; (path = settings_next(files, OPTION_cookies, &position));)
        if (!cookie_file_read(path, &(struct cookie_file_reader){add_cookie, .context = txn}, error))
            return false;
    return true;
}

/* Secrets that come with seeds are for those seeds alone, so apply_options_add() stores them. */
void apply_options_begin(struct crawl *crawl, struct txn *txn, const struct args *args)
{
    struct settings options = {0}, left = {0};
    struct error error;
    settings_merge(&options, &args->settings);
    if (apply_options_names_seeds(args))
        settings_take(&options, OPTION_SECRET, &left);
    settings_take(&options, OPTION_ONCE, &left);
    if (!apply_options_merge(crawl, txn, &options, &error))
        log_usage("%s", error.text);
    settings_free(&options);
    settings_free(&left);
}

void apply_options_add(struct crawl *crawl, struct txn *txn, struct args *args)
{
    struct settings files = {0}, secrets = {0};
    struct seeding seeding = {crawl, txn, .secrets = &secrets};
    struct error error;
    if (apply_options_names_seeds(args))
        settings_take(&args->settings, OPTION_SECRET, &secrets);
    settings_take(&args->settings, OPTION_ONCE, &files);
    if (!add_cookies(txn, &files, &error) || !add_seeds(&seeding, args, &files, &error))
        log_usage("%s", error.text);
    txn->totals.generation++;
    buf_free(&seeding.bare);
    settings_free(&files);
    settings_free(&secrets);
}
