#include "proc/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "base/buf.h"
#include "base/log.h"

enum { MOST_MODULES = 64 };

struct modules_have modules_have;

/* Copies, in which the hooks that an older module does not know of are NULL. */
static struct ringcrawl_module running[MOST_MODULES + 1];
static size_t running_count;

static struct ringcrawl_setup setup;
static struct arena arena; /* for the setup */
static struct buf recipe;  /* the options that they were started with */
static bool following;

const struct ringcrawl_module *modules_list(void)
{
    return running;
}

static const char *find_option(const char *name)
{
    size_t len = strlen(name);
    for (const char *const *option = setup.options; *option; option++)
        if (strncmp(*option, name, len) == 0 && (*option)[len] == '=')
            return *option + len + 1;
    return NULL;
}

static void log_for_module(const char *message)
{
    log_event("%s", message);
}

static void set_up(const char *directory, const struct texts *given)
{
    const char **options = arena_zalloc(&arena, (given->count + 1) * sizeof *options);
    for (size_t i = 0; i < given->count; i++)
        options[i] = arena_copy(&arena, str_of(given->items[i])).ptr;
    setup = (struct ringcrawl_setup){program_invocation_short_name, directory, options, find_option,
                                     log_for_module};
}

/* A library is never closed: it may have left a thread or an exit handler behind. */
static const struct ringcrawl_module *load(const char *path, struct error *error)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct ringcrawl_module *module = library ? dlsym(library, "ringcrawl_module") : NULL;
    if (!library)
        error_set(error,
                  "cannot load a module: %s; mend that, or drop all modules with --module=", dlerror());
    else if (!module)
        error_set(error, "%s is not a module, since it defines no ringcrawl_module; see ringcrawl/module.h",
                  path);
    else if (module->version < 1 || module->version > RINGCRAWL_MODULE_VERSION)
        error_set(
            error,
            "the module %s was built for version %u of ringcrawl/module.h, and this ringcrawl has %d; build "
            "it again",
            path, module->version, RINGCRAWL_MODULE_VERSION);
    else if (module->size < offsetof(struct ringcrawl_module, start) || !module->name)
        error_set(error, "the module %s has no name; begin it with RINGCRAWL_MODULE(\"name\")", path);
    else
        return module;
    return NULL;
}

static bool start_one(const char *path, struct error *error)
{
    const struct ringcrawl_module *found = load(path, error);
    if (!found)
        return false;
    for (size_t i = 0; i < running_count; i++)
        if (running[i].name == found->name) /* the same file by another path */
            return true;
    if (running_count == MOST_MODULES)
        return error_set(error, "a crawl can have at most %d modules", MOST_MODULES);

    struct ringcrawl_module module = {0};
    memcpy(&module, found, MIN(found->size, sizeof module));
    const char *trouble = module.start ? module.start(&setup) : NULL;
    if (trouble)
        return error_set(error, "the module %s cannot start: %s", path, trouble);
    running[running_count++] = module;
    modules_have.accept |= module.accept != NULL;
    modules_have.request |= module.request != NULL;
    modules_have.parsed |= module.parsed != NULL;
    modules_have.stored |= module.stored != NULL;
    return true;
}

static bool start_all(const char *directory, const struct options *options, struct error *error)
{
    set_up(directory, &options->module_option);
    for (size_t i = 0; i < options->module.count; i++)
        if (!start_one(options->module.items[i], error))
            return false;
    return true;
}

void modules_stop(void)
{
    while (running_count) {
        struct ringcrawl_module module = running[--running_count];
        running[running_count] = (struct ringcrawl_module){0};
        if (module.stop)
            module.stop();
    }
    modules_have = (struct modules_have){0};
    following = false;
    arena_free(&arena);
    buf_free(&recipe);
}

bool modules_try(const char *directory, const struct options *options, struct error *error)
{
    bool started = start_all(directory, options, error);
    modules_stop();
    return started;
}

static struct buf recipe_of(const struct options *options)
{
    struct buf text = {0};
    for (size_t i = 0; i < options->module.count; i++)
        buf_printf(&text, "%s%c", options->module.items[i], '\0');
    for (size_t i = 0; i < options->module_option.count; i++)
        buf_printf(&text, "%s%c", options->module_option.items[i], '\0');
    return text;
}

void modules_start(const char *directory, const struct options *options)
{
    struct error error;
    modules_stop();
    if (!start_all(directory, options, &error))
        log_fatal("%s", error.text);
    recipe = recipe_of(options);
    following = true;
}

void modules_follow(const struct options *options)
{
    if (!following)
        return;
    struct buf wanted = recipe_of(options);
    if (!str_equal(buf_str(&wanted), buf_str(&recipe)))
        modules_start(setup.directory, options);
    buf_free(&wanted);
}

bool modules_accept(struct str url, const struct route *route, struct error *why)
{
    const struct ringcrawl_candidate candidate = {url.ptr, route->depth, route->embeds > 0};
    for (const struct ringcrawl_module *module = running; module->name; module++) {
        const char *objection = module->accept ? module->accept(&candidate) : NULL;
        if (objection)
            return error_set(why, "module %s: %s", module->name, objection);
    }
    return true;
}

struct request_call {
    struct ringcrawl_request request;
    void (*set_header)(void *context, struct str name, struct str value);
    void *context;
};

static bool may_set(struct str name, struct str value)
{
    /* Any of these could make the server see another request than the one that was meant. */
    static const struct str reserved[] = {STR_INIT("Host"), STR_INIT("Content-Length"),
                                          STR_INIT("Transfer-Encoding")};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (str_equal_nocase(name, reserved[i]))
            return false;
    for (size_t i = 0; i < name.len; i++)
        if (!ascii_is_alpha(name.ptr[i]) && !ascii_is_digit(name.ptr[i]) &&
            !strchr("!#$%&'*+-.^_`|~", name.ptr[i]))
            return false;
    for (size_t i = 0; i < value.len; i++)
        if (((unsigned char)value.ptr[i] < ' ' && value.ptr[i] != '\t') || value.ptr[i] == 0x7f)
            return false;
    return name.len > 0;
}

static int set_checked_header(struct ringcrawl_request *request, const char *name, const char *value)
{
    struct request_call *call = CONTAINER_OF(request, struct request_call, request);
    if (!may_set(str_of(name), str_of(value)))
        return false;
    call->set_header(call->context, str_of(name), str_trim(str_of(value)));
    return true;
}

void modules_request(struct str url, void (*set_header)(void *context, struct str name, struct str value),
                     void *context)
{
    struct request_call call = {{url.ptr, set_checked_header}, set_header, context};
    for (const struct ringcrawl_module *module = running; module->name; module++)
        if (module->request)
            module->request(&call.request);
}

static void tell(enum phase phase)
{
    for (const struct ringcrawl_module *module = running; module->name; module++)
        if (module->state)
            module->state(run_state_phase_name(phase));
}

void modules_enter_phase(struct ring *ring, enum phase phase)
{
    if (run_state_enter(ring, phase))
        tell(phase);
}

void modules_tell_end(struct ring *ring)
{
    if (run_state_claim_end(ring))
        tell(run_state_phase(ring));
}
