/* check - verify the store, and name each fault, even one that LMDB does not survive. */
#include <unistd.h>

#include "base/file.h"
#include "base/human.h"
#include "base/progress.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/diagnosis.h"
#include "export/output.h"
#include "store/damage.h"
#include "store/settings.h"
#include "store/verify/verify.h"

static struct output output;

/* It may run in a signal handler, so it calls nothing that allocates or locks. */
static void give_up(const char *cause)
{
    progress_clear();
    const struct str parts[] = {buf_str(&output.pending), STR("data.mdb: "), str_of(cause), STR("\n")};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        file_write_all(STDOUT_FILENO, parts[i]);
    file_write_all(STDERR_FILENO,
                   STR("ringcrawl: the store is too damaged to check the rest; restore it from a copy\n"));
    _exit(EXIT_FAULTS);
}

static void print_fault(void *context, struct str text)
{
    (void)context;
    utf8_add_printable(&output.pending, text);
    buf_add_char(&output.pending, '\n');
}

static void breathe(void *context, struct txn *txn)
{
    const struct verify *verify = context;
    if (!verify->rows)
        progress_begin("checking", "rows", verify->all_rows);
    progress_update(verify->rows);
    output_breathe(&output, txn);
}

static void check_settings(struct verify *verify, struct store *store)
{
    struct txn txn;
    struct settings settings = {0};
    struct error error;
    store_read(store, &txn);
    if (!settings_decode(&settings, settings_get_stored(&txn), &error)) {
        buf_add(&output.pending, STR("options: "));
        print_fault(verify, str_of(error.text));
        verify->faults++;
    }
    store_end(&txn);
    settings_free(&settings);
}

static void advise(const struct verify *verify, const char *directory)
{
    struct buf remedy = {0}, dir_flag = {0};
    diagnosis_add_dir_flag(&dir_flag, directory);
    const char *flag = buf_cstr(&dir_flag);
    if (verify->page_faults == verify->faults)
        buf_printf(&remedy,
                   "`ringcrawl recrawl%s` fetches the damaged pages again. If faults remain after that, "
                   "`ringcrawl prune%s "
                   "--keep 1` removes them, along with the older versions of every page",
                   flag, flag);
    else
        buf_add(&remedy, STR("restore it from a copy, or crawl into a new directory"));
    log_warn("%s has %s fault%s; %s", directory, human_count(verify->faults).text,
             verify->faults == 1 ? "" : "s", buf_cstr(&remedy));
    buf_free(&remedy);
    buf_free(&dir_flag);
}

static enum exit_code run(struct args *args)
{
    struct error error;
    struct verify verify = {print_fault, breathe, .context = &verify};
    output_open(&output, NULL);
    damage_on_fatal(give_up);
    struct store *store = store_open(args->dir, STORE_READ, &error);
    if (!store)
        log_fatal("%s", error.text);
    verify_store(&verify, store);
    check_settings(&verify, store);
    store_close(store);

    progress_clear();
    if (!verify.faults)
        buf_printf(&output.pending, "no faults in %s URLs, %s responses and %s of bodies\n",
                   human_count(verify.urls).text, human_count(verify.responses).text,
                   human_size(verify.bytes).text);
    output_close(&output);
    if (verify.faults)
        advise(&verify, args->dir);
    return verify.faults ? EXIT_FAULTS : EXIT_DONE;
}

const struct command command_check = {
    .name = "check",
    .operands = "",
    .summary = "verify the store",
    .about = "Reads every body and compares it with its digest, follows every row to those\n"
             "that it names, and counts all again. It prints a line for each fault, and then\n"
             "exits with 4. It changes nothing, and the crawl may be running.\n",
    .examples = "  ringcrawl check\n"
                "  ringcrawl check --dir /backup/crawl\n",
    .run = run,
};
