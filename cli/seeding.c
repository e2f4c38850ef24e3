#include "cli/seeding.h"

#include "base/log.h"
#include "cli/apply_options.h"
#include "cli/control.h"
#include "conf/input/cookie_file.h"
#include "conf/input/seeds.h"
#include "frontier/rescan.h"
#include "frontier/settle.h"
#include "store/credentials/cookies.h"
#include "web/http/cookie.h"
#include "web/url/domain.h"
#include "web/url/url_variant.h"

enum { BATCH_MOST_SEEDS = 50000, BATCH_MOST_BYTES = 16 * MIB };

/* Each new seed sweeps its own host for URLs to revive. One rescan of all URLs costs less only if the seeds
 * are more than these, and a fair share of the crawl. */
enum { FEW_SEEDS = 100, URLS_TO_A_SEED = 16 };

struct seeding {
    struct crawl *crawl;
    struct txn *txn;
    struct seeding_hook hook;
    struct settings options, secrets, files;
    bool has_begun; /* the options and the cookies are stored */

    /* Read and not yet stored. Each text ends in a NUL, and a cookie is its domain and then its line. */
    struct buf cookies, seeds;
    size_t seed_count;

    uint64_t new_seeds;
};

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

void seeding_check(const struct args *args)
{
    struct buf text = {0};
    for (size_t i = 0; i < args->operand_count; i++)
        operand_url(&text, args->operands[i]);
    buf_free(&text);
    for (struct str notes = buf_str(&args->notes); notes.len;) {
        struct str note = str_cut(&notes, '\n');
        log_warn("%.*s", STR_ARG(note));
    }
}

bool seeding_names_seeds(const struct args *args)
{
    return args->operand_count || settings_next(&args->settings, OPTION_seeds, &(size_t){0});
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
        apply_options_give_secrets(txn, origin, &login);
    settings_free(&login);
    buf_free(&user);
    buf_free(&password);
    return valid;
}

static void store_seed(struct seeding *seeding, struct str text, struct buf *scratch)
{
    struct txn *txn = seeding->txn;
    struct url given, url;
    struct error error;
    if (!url_split(text, &given))
        log_panic("a seed that was resolved cannot be split");
    scratch->len = 0;
    url_without_userinfo(scratch, &given, &url);
    struct url route = url;
    url = url_without_variant(&route);
    if (url_variant(&route).len &&
        conf_for_host(seeding->crawl->conf, url_hostname(&url))->render != RENDER_NEVER)
        frontier_add_seed(txn, &seeding->crawl->rules,
                          &route); /* and its document too, which makes the scope */
    if (seeding->secrets.count)
        apply_options_give_secrets(txn, url_origin(&url), &seeding->secrets);
    if (url_userinfo(&given).len && !take_userinfo(txn, url_userinfo(&given), url_origin(&url), &error))
        log_usage("%s", error.text);
    if (frontier_add_seed(txn, &seeding->crawl->rules, &url) &&
        ++seeding->new_seeds > FEW_SEEDS + txn->totals.last_url / URLS_TO_A_SEED)
        apply_options_rescan(txn, REASON_BIT(REASON_SCOPE));
}

static void store_cookie(struct txn *txn, struct str domain, struct str line)
{
    struct cookie_jar jar = {0};
    struct buf saved = {0};
    struct str site = domain_of(domain);
    cookie_load(&jar, cookies_get(txn, site), clock_wall());
    cookie_load(&jar, line, clock_wall());
    cookie_save(&jar, &saved);
    /* Newer than all that the runs so far have stored, and older than what the next one will. */
    cookies_put(txn, site, (uint64_t)(txn->totals.run + 1) << REPORT_RUN_SHIFT, buf_str(&saved));
    cookies_note_users(txn, site);
    cookie_jar_free(&jar);
    buf_free(&saved);
}

static void begin(struct seeding *seeding)
{
    struct error error;
    if (!apply_options_merge(seeding->crawl, seeding->txn, &seeding->options, &error))
        log_usage("%s", error.text);
    if (seeding->hook.run)
        seeding->hook.run(seeding->txn, seeding->hook.context);
    for (struct str rest = buf_str(&seeding->cookies); rest.len;) {
        struct str domain = str_cut(&rest, '\0');
        store_cookie(seeding->txn, domain, str_cut(&rest, '\0'));
    }
    seeding->has_begun = true;
}

/* Begins a write transaction, and leaves it open. */
static void store_batch(struct seeding *seeding)
{
    if (seeding->has_begun)
        rules_write(&seeding->crawl->rules, seeding->crawl->store, seeding->txn);
    else
        begin(seeding);
    struct buf scratch = {0};
    for (struct str rest = buf_str(&seeding->seeds); rest.len;)
        store_seed(seeding, str_cut(&rest, '\0'), &scratch);
    buf_free(&scratch);
    seeding->seeds.len = seeding->seed_count = 0;
    seeding->txn->totals.generation++;
}

static void add_text(struct buf *list, struct str text)
{
    buf_add(list, text);
    buf_add_char(list, '\0');
}

static bool on_cookie(void *context, struct str domain, struct str line, struct error *error)
{
    struct seeding *seeding = context;
    (void)error;
    add_text(&seeding->cookies, domain);
    add_text(&seeding->cookies, line);
    return true;
}

static bool on_seed(void *context, const struct url *url, struct error *error)
{
    struct seeding *seeding = context;
    (void)error;
    add_text(&seeding->seeds, url->text);
    if (++seeding->seed_count == BATCH_MOST_SEEDS || seeding->seeds.len > BATCH_MOST_BYTES) {
        store_batch(seeding);
        store_end(seeding->txn);
        control_notify(seeding->crawl);
    }
    return true;
}

static void on_pause(void *context)
{
    struct seeding *seeding = context;
    if (!seeding->seed_count)
        return;
    store_batch(seeding);
    rescan_run(seeding->txn, &seeding->crawl->rules);
    store_end(seeding->txn);
    control_notify(seeding->crawl);
}

static bool read_input(struct seeding *seeding, const struct args *args, struct error *error)
{
    const char *path;
    for (size_t position = 0; (path = settings_next(&seeding->files, OPTION_cookies, &position));)
        if (!cookie_file_read(path, &(struct cookie_file_reader){on_cookie, .context = seeding}, error))
            return false;
    struct buf text = {0}, route = {0};
    for (size_t i = 0; i < args->operand_count; i++) {
        struct url url = operand_url(&text, args->operands[i]);
        route.len = 0;
        url_add_route(&route, &url, str_of(args->operands[i]), &url);
        on_seed(seeding, &url, error);
    }
    buf_free(&route);
    buf_free(&text);
    struct seeds_reader reader = {on_seed, .on_pause = on_pause, .context = seeding, .keeps_routes = true};
    for (size_t position = 0; (path = settings_next(&seeding->files, OPTION_seeds, &position));)
        if (!seeds_read(path, &reader, error))
            return false;
    return true;
}

void seeding_run(struct crawl *crawl, struct txn *txn, const struct args *args, struct seeding_hook hook)
{
    struct seeding seeding = {crawl, txn, .hook = hook};
    struct error error;
    settings_merge(&seeding.options, &args->settings);
    if (seeding_names_seeds(args))
        settings_take(&seeding.options, OPTION_SECRET, &seeding.secrets);
    settings_take(&seeding.options, OPTION_ONCE, &seeding.files);
    if (!read_input(&seeding, args, &error))
        log_usage("%s", error.text);
    store_batch(&seeding);

    settings_free(&seeding.options);
    settings_free(&seeding.secrets);
    settings_free(&seeding.files);
    buf_free(&seeding.cookies);
    buf_free(&seeding.seeds);
}
