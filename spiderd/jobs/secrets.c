#include "spiderd/jobs/secrets.h"

#include "spiderd/origin_cache.h"
#include "store/credentials/secrets.h"

static struct str with_scheme(struct buf *out, const char *scheme, struct str name)
{
    buf_printf(out, "%s%.*s", scheme, STR_ARG(str_skip(name, str_find_char(name, ':'))));
    return buf_str(out);
}

struct conf *secrets_load(struct txn *txn, struct str name)
{
    if (!secrets_any(txn))
        return NULL;
    struct buf twin = {0};
    struct str stored = secrets_get(txn, name);
    if (!stored.len)
        stored = secrets_get(txn, with_scheme(&twin, "http", name));
    buf_free(&twin);
    if (!stored.len)
        return NULL;
    struct settings settings = {0};
    struct error error;
    struct conf *conf = settings_decode(&settings, stored, &error) ? conf_new(&settings, &error) : NULL;
    if (!conf)
        log_fatal("cannot use the credentials stored for %.*s: %s", STR_ARG(name), error.text);
    settings_free(&settings);
    return conf;
}

static bool has_secrets(const struct options *section)
{
    return section->login || section->user || section->password || section->header.count ||
           section->certificate;
}

/* Whether the user named the section's hosts with https, and never this one with http. If the section
 * inherits its secrets, the hosts are those of the section that it inherits them from. */
static bool was_given_as_https(const struct origin *origin, const struct options *section)
{
    while (section->parent && section->parent->parent && has_secrets(section->parent))
        section = section->parent;
    return !(origin_cached(origin)->flags & ORIGIN_SEED) &&
           origins_have_https_seed(spider_txn(origin_cached(origin)->spider), str_of(section->host));
}

static void add(struct secrets *secrets, size_t rank, const struct options *options)
{
    secrets->headers[rank] = &options->header;
    secrets->user = secrets->user ? secrets->user : options->user;
    secrets->password = secrets->password ? secrets->password : options->password;
    secrets->login = secrets->login ? secrets->login : options->login;
    if (!secrets->login_fields && options->login_field.count)
        secrets->login_fields = &options->login_field;
    if (!secrets->certificate) {
        secrets->certificate = options->certificate;
        secrets->private_key = options->private_key;
    }
}

struct secrets secrets_for(const struct job *job)
{
    struct secrets secrets = {0};
    const struct options *section = origin_options(job->origin);
    bool is_https = url_is_https(&job->url);
    if (!is_https && (job->route.flags & ROUTE_DOWNGRADED))
        return secrets;
    if (has_secrets(section) && (is_https || !was_given_as_https(job->origin, section)))
        add(&secrets, 0, section);
    if (origin_cached(job->origin)->secrets)
        add(&secrets, 1, origin_cached(job->origin)->secrets->global);
    if (secrets.login) {
        secrets.form_user = secrets.user;
        secrets.form_password = secrets.password;
        secrets.user = secrets.password = NULL;
    }
    return secrets;
}
