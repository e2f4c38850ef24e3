/* actions - the dashboard's buttons. Each replies once the crawl has been asked, and the page sees it happen.
 */
#include "cli/control.h"
#include "cli/serve/reply.h"

static bool acknowledge(bool succeeded, struct buf *out)
{
    buf_add(out, STR("{}"));
    return succeeded;
}

static bool ask_pause(struct crawl *crawl, const void *pause, struct buf *out, struct error *error)
{
    return acknowledge(control_pause(crawl, *(const bool *)pause, false, error), out);
}

static bool ask_stop(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    return acknowledge(control_stop(crawl, false, error), out);
}

static bool store_settings(struct crawl *crawl, const void *settings, struct buf *out, struct error *error)
{
    return acknowledge(control_set(crawl, settings, error), out);
}

static bool replace_worker(struct crawl *crawl, const void *serial, struct buf *out, struct error *error)
{
    return acknowledge(control_kill(crawl, *(const uint32_t *)serial, true, error), out);
}

static void act(const struct call *call, job_work *work, const void *input)
{
    reply_by_job(call, (struct job_plan){work, input, .mode = STORE_WRITE});
}

void actions_answer_pause(struct call *call)
{
    act(call, ask_pause, &(bool){true});
}

void actions_answer_resume(struct call *call)
{
    act(call, ask_pause, &(bool){false});
}

void actions_answer_stop(struct call *call)
{
    act(call, ask_stop, NULL);
}

static bool read_pools(const struct call *call, struct settings *settings, struct error *error)
{
    static const enum option_id pools[] = {OPTION_writers, OPTION_parsers, OPTION_renderers};
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        struct str size = reply_parameter(call, option_table[pools[i]].name);
        if (size.len && !settings_set(settings, pools[i], size.ptr, error))
            return false;
    }
    return settings->count || error_set(error, "give writers=N, parsers=N or renderers=N");
}

void actions_answer_pools(struct call *call)
{
    struct settings settings = {0};
    struct error error;
    if (read_pools(call, &settings, &error))
        act(call, store_settings, &settings);
    else
        reply_error(call->http, HTTP_BADREQUEST, "%s", error.text);
    settings_free(&settings);
}

void actions_answer_replace(struct call *call)
{
    uint64_t serial;
    if (str_to_u64(reply_parameter(call, "serial"), &serial) && serial <= UINT32_MAX)
        act(call, replace_worker, &(uint32_t){(uint32_t)serial});
    else
        reply_error(call->http, HTTP_BADREQUEST, "give serial=N, the serial of a worker");
}
