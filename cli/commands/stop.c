/* pause, resume, stop and kill - steer a running crawl. */
#include "cli/command.h"
#include "cli/control.h"
#include "cli/nodes.h"

enum order { PAUSE, RESUME, STOP, KILL };

static enum exit_code give(const struct args *args, enum order order, uint32_t serial)
{
    struct crawl crawl;
    struct error error;
    /* Opening the store for writing could migrate it, under the daemons of an older release. */
    crawl_open(&crawl, args->dir, order == KILL ? STORE_WRITE : STORE_READ);
    bool obeyed = order == KILL   ? control_kill(&crawl, serial, args_has(args, "replace"), &error)
                  : order == STOP ? control_stop(&crawl, true, &error)
                                  : control_pause(&crawl, order == PAUSE, true, &error);
    if (order == STOP)
        segment_sweep(); /* a crawl that was killed has left its segment behind */
    if (!obeyed)
        log_warn("%s", error.text);
    bool is_done = obeyed || (order == STOP && !control_is_running(&crawl));
    crawl_close(&crawl);
    return is_done ? EXIT_DONE : EXIT_TROUBLE;
}

static enum exit_code give_to_all(const struct args *args, enum order_kind order)
{
    struct crawl crawl;
    struct error error;
    crawl_open(&crawl, args->dir, STORE_WRITE);
    if (!nodes_order(&crawl, order, &error) || (order == ORDER_STOP && !control_await_end(&crawl, &error)))
        log_fatal("%s", error.text);
    crawl_close(&crawl);
    return EXIT_DONE;
}

static enum exit_code run_pause(struct args *args)
{
    return args_has(args, "all-nodes") ? give_to_all(args, ORDER_PAUSE) : give(args, PAUSE, 0);
}

static enum exit_code run_resume(struct args *args)
{
    return args_has(args, "all-nodes") ? give_to_all(args, ORDER_RESUME) : give(args, RESUME, 0);
}

static enum exit_code run_stop(struct args *args)
{
    return args_has(args, "all-nodes") ? give_to_all(args, ORDER_STOP) : give(args, STOP, 0);
}

static enum exit_code run_kill(struct args *args)
{
    uint64_t serial;
    if (!str_to_u64(str_of(args->operands[0]), &serial) || serial > UINT32_MAX)
        log_usage("%s is not a worker's serial; `ringcrawl status` lists them", args->operands[0]);
    return give(args, KILL, (uint32_t)serial);
}

const struct command command_pause = {
    .name = "pause",
    .operands = "",
    .summary = "begin no more transfers until `resume`",
    .about = "It returns once those in flight have ended. They have 10 s; what is dropped\n"
             "then stays queued.\n",
    .examples = "  ringcrawl pause\n",
    .flags = (const struct flag[]){NODES_FLAG("pause every node of the cluster"), {0}},
    .run = run_pause,
};

const struct command command_resume = {
    .name = "resume",
    .operands = "",
    .summary = "go on after a pause",
    .about = "A crawl that has stopped is resumed by `ringcrawl crawl`.\n",
    .examples = "  ringcrawl resume\n",
    .flags = (const struct flag[]){NODES_FLAG("resume every node of the cluster"), {0}},
    .run = run_resume,
};

const struct command command_stop = {
    .name = "stop",
    .operands = "",
    .summary = "stop a running crawl, to be resumed later",
    .about = "It returns once the daemons have exited. Transfers in flight have 10 s; a second\n"
             "stop drops them at once. What is dropped stays queued.\n",
    .examples = "  ringcrawl stop\n",
    .flags = (const struct flag[]){NODES_FLAG("stop every node of the cluster"), {0}},
    .run = run_stop,
};

const struct command command_kill = {
    .name = "kill",
    .operands = "SERIAL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "kill one worker; its slots go to the others",
    .about = "Without --replace, its pool shrinks by one. `ringcrawl status` lists the\n"
             "serials.\n",
    .examples = "  ringcrawl kill 4 --replace\n",
    .flags = (const struct flag[]){{"replace", NULL, "start another in its place", NULL}, {0}},
    .run = run_kill,
};
