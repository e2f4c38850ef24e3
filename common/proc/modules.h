/* modules - load the user's modules, and call their hooks. ringcrawl/module.h is the contract.
 * A hot path tests `modules_have` before it prepares anything for a hook. */
#pragma once

#include <ringcrawl/module.h>

#include "conf/options.h"
#include "shm/run_state.h"
#include "store/route.h"

/* Whether any running module has each hook. */
extern struct modules_have {
    bool accept, request, parsed, stored;
} modules_have;

/* The running modules, then one whose name is NULL. */
const struct ringcrawl_module *modules_list(void);

/* Whether they all load and start with these options. It stops them again. */
bool modules_try(const char *directory, const struct options *options, struct error *error);

/* Failure is fatal. Until modules_stop(), modules_follow() restarts them if their options change. */
void modules_start(const char *directory, const struct options *options);
void modules_follow(const struct options *options);
void modules_stop(void);

/* If not, `why` names the module. The URL's text must have a NUL after it, here and below. */
bool modules_accept(struct str url, const struct route *route, struct error *why);

/* `set_header` is given only what is safe to send. An empty value removes the header. */
void modules_request(struct str url, void (*set_header)(void *context, struct str name, struct str value),
                     void *context);

/* run_state_enter() for a phase that is not the last, telling the modules if it is a change. */
void modules_enter_phase(struct ring *ring, enum phase phase);

/* Tells them how the run ended, if it has and no other process has told them. */
void modules_tell_end(struct ring *ring);
