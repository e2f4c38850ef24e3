#include "spiderd/secrets.h"

#include "store/shelf.h"

static struct str with_scheme(struct buf *out, const char *scheme, struct str origin)
{
    buf_printf(out, "%s%.*s", scheme, STR_ARG(str_skip(origin, str_find_char(origin, ':'))));
    return buf_str(out);
}

struct conf *secrets_load(struct txn *txn, struct str origin)
{
    if (!shelf_has_secrets(txn))
        return NULL;
    struct buf twin = {0};
    struct str stored = shelf_secrets(txn, origin);
    if (!stored.len)
        stored = shelf_secrets(txn, with_scheme(&twin, "http", origin));
    buf_free(&twin);
    if (!stored.len)
        return NULL;
    struct settings settings = {0};
    struct error error;
    struct conf *conf = settings_decode(&settings, stored, &error) ? conf_new(&settings, &error) : NULL;
    if (!conf)
        log_fatal("cannot use the credentials stored for %.*s: %s", STR_ARG(origin), error.text);
    settings_free(&settings);
    return conf;
}

/* Whether the user named this host with https, and never with http. */
static bool was_given_as_https(const struct host *host)
{
    struct buf twin = {0};
    struct host_entry entry;
    bool given =
        !(host->flags & HOST_SEED) &&
        hosts_find(spider_txn(host->spider), with_scheme(&twin, "https", str_of(host->origin)), &entry) &&
        (entry.row.flags & HOST_SEED);
    buf_free(&twin);
    return given;
}

static void add(struct secrets *secrets, size_t rank, const struct options *options)
{
    secrets->headers[rank] = &options->header;
    secrets->user = secrets->user ? secrets->user : options->user;
    secrets->password = secrets->password ? secrets->password : options->password;
}

struct secrets secrets_for(const struct job *job)
{
    struct secrets secrets = {0};
    const struct options *section = host_options(job->host);
    bool is_https = url_is_https(&job->url);
    if (!is_https && ((job->way.flags & WAY_DOWNGRADED) || job->purpose == JOB_PROBE)) /* which has no way */
        return secrets;
    if ((section->user || section->password || section->header.count) &&
        (is_https || !was_given_as_https(job->host)))
        add(&secrets, 0, section);
    if (job->host->secrets)
        add(&secrets, 1, job->host->secrets->global);
    return secrets;
}
