/* jsonl - a corpus as JSON Lines: one object for each document. */
#include <errno.h>
#include <poll.h>

#include "export/corpus/corpus.h"
#include "export/corpus/row.h"
#include "export/output.h"

static void write_row(void *context, struct str row)
{
    struct output *output = context;
    row_add_json(&output->pending, row);
    output_write(output, STR(""));
}

/* A follower whose reader has gone, as `head` does, ends without waiting for another page. */
static void flush(void *context)
{
    struct output *output = context;
    struct pollfd reader = {.fd = output->fd};
    output_flush(output);
    if (poll(&reader, 1, 0) > 0 && (reader.revents & POLLERR)) {
        errno = EPIPE;
        output_fail(output->path);
    }
}

void export_jsonl(struct export_job *job)
{
    struct output output;
    output_open_text(&output, job->path);
    if (job->is_running)
        output_publish(&output);
    corpus_run(job, (struct corpus_writer){write_row, flush, &output});
    output_close(&output);
}
