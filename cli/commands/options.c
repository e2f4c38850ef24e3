/* options - print the options that a crawl has stored. */
#include "base/hash.h"
#include "base/json.h"
#include "base/set.h"
#include "cli/command.h"
#include "conf/show.h"
#include "export/output.h"
#include "proc/crawl.h"
#include "store/credentials/secrets.h"

/* A config file has no section for one origin, so even those that need no mask, as `login`, are comments. */
static void add_as_comments(struct buf *out, const struct settings *secrets)
{
    struct buf lines = {0};
    show_as_config(&lines, secrets);
    for (struct str rest = buf_str(&lines); rest.len;) {
        struct str line = str_cut(&rest, '\n');
        buf_printf(out, "%s%.*s\n", str_starts(line, STR("#")) ? "" : "# ", STR_ARG(line));
    }
    buf_free(&lines);
}

static void add_secrets(struct buf *out, struct str origin, struct str encoded, bool json)
{
    struct settings secrets = {0};
    struct error error;
    if (!settings_decode(&secrets, encoded, &error))
        log_fatal("cannot read the credentials stored for %.*s: %s", STR_ARG(origin), error.text);
    if (json) {
        json_open(out, NULL, '{');
        json_add_text(out, "origin", origin);
        show_as_json(out, &secrets);
        json_close(out, '}');
    } else {
        buf_printf(out, "\n# Sent only to %.*s:\n", STR_ARG(origin));
        add_as_comments(out, &secrets);
    }
    settings_free(&secrets);
}

/* Secrets are stored by a hash of their origin, so the origins are found through the seeds. */
static void list_secrets(struct output *output, struct txn *txn, bool json)
{
    struct set listed = {0};
    if (json)
        json_open(&output->pending, "secrets", '[');
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);) {
        struct str origin = url_origin(&seed.url), encoded = secrets_get(txn, origin);
        if (encoded.len && set_add(&listed, hash_64(origin, 0)))
            add_secrets(&output->pending, origin, encoded, json);
    }
    if (json)
        json_close(&output->pending, ']');
    set_free(&listed);
}

static enum exit_code run(struct args *args)
{
    struct crawl crawl;
    struct txn txn;
    struct settings settings = {0};
    struct output output;
    bool json = args_has(args, "json");
    crawl_open(&crawl, args->dir, STORE_READ);
    output_open(&output, NULL);
    store_read(crawl.store, &txn);
    crawl_settings(&crawl, &txn, &settings);
    if (json)
        json_open(&output.pending, NULL, '{');
    (json ? show_as_json : show_as_config)(&output.pending, &settings);
    if (secrets_any(&txn))
        list_secrets(&output, &txn, json);
    if (json) {
        json_close(&output.pending, '}');
        buf_add_char(&output.pending, '\n');
    }
    store_end(&txn);
    output_close(&output);
    settings_free(&settings);
    crawl_close(&crawl);
    return EXIT_DONE;
}

const struct command command_options = {
    .name = "options",
    .operands = "",
    .summary = "print the stored options as a config file",
    .about = "Only those that were given; the others have their defaults. A password, a\n"
             "header and the like are masked, in a comment.\n",
    .examples = "  ringcrawl options > news.conf\n"
                "  ringcrawl options --json | jq .exclude\n",
    .flags = (const struct flag[]){{"json", NULL, "print one JSON object", NULL}, {0}},
    .run = run,
};
