#include "proc/crawl.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "proc/modules.h"
#include "store/shelf.h"

void crawl_settings(const struct crawl *crawl, struct txn *txn, struct settings *settings)
{
    struct error error;
    if (!settings_decode(settings, shelf_settings(txn), &error))
        log_fatal("cannot use the options stored in %s: %s", crawl->directory, error.text);
}

bool crawl_refresh(struct crawl *crawl, struct txn *txn)
{
    if (crawl->conf && crawl->generation == txn->totals.generation)
        return false;
    struct settings settings = {0};
    struct error error;
    crawl_settings(crawl, txn, &settings);
    conf_free(crawl->conf);
    crawl->conf = conf_new(&settings, &error);
    if (!crawl->conf)
        log_fatal("cannot use the options stored in %s: %s", crawl->directory, error.text);
    settings_free(&settings);
    crawl->scope.conf = crawl->conf;
    crawl->generation = txn->totals.generation;
    if (!crawl->is_view) /* modules belong to the main thread */
        modules_follow(crawl->conf->global);
    return true;
}

static bool has_name(void *txn, struct str name)
{
    return shelf_has_scope(txn, name);
}

struct verdict crawl_judge(struct crawl *crawl, struct txn *txn, const struct url *url,
                           const struct route *route)
{
    crawl_refresh(crawl, txn);
    crawl->scope.context = txn;
    return scope_judge(&crawl->scope, url, route);
}

static struct verdict judge(void *crawl, struct txn *txn, const struct url *url, const struct route *route)
{
    return crawl_judge(crawl, txn, url, route);
}

/* All three names go in, so that `scope` can be changed later. */
static enum frontier_growth widen(void *context, struct txn *txn, const struct url *seed)
{
    struct crawl *crawl = context;
    crawl_refresh(crawl, txn);
    crawl->scope.context = txn;
    int chosen = (int)crawl->conf->global->scope;
    bool was_inside = scope_has(&crawl->scope, chosen, seed);
    for (int extent = SCOPE_FOLDER; extent <= SCOPE_DOMAIN; extent++)
        shelf_put_scope(txn, scope_name(&crawl->scope, extent, seed));
    return was_inside ? GREW_NOT : chosen == SCOPE_DOMAIN ? GREW_ON_DOMAIN : GREW_ON_HOST;
}

/* A tmpfs that was mounted for the crawl is sticky too, but it is empty, and none of the system's. */
static bool is_shared(const char *directory, const struct stat *folder)
{
    static const char *const commons[] = {"/tmp", "/var/tmp", "/dev/shm", "/run/lock"};
    if (!(folder->st_mode & S_ISVTX))
        return false;
    struct stat other;
    for (size_t i = 0; i < COUNT_OF(commons); i++)
        if (stat(commons[i], &other) == 0 && other.st_dev == folder->st_dev && other.st_ino == folder->st_ino)
            return true;
    DIR *entries = opendir(directory);
    if (!entries)
        return true;
    bool is_used = false;
    for (const struct dirent *entry; !is_used && (entry = readdir(entries));)
        is_used = strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(entries);
    return is_used;
}

/* It will hold passwords and cookies, so nobody else may look into it. */
static void make_directory(const char *directory)
{
    char *path = str_dup(str_of(directory));
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    free(path);
    struct stat folder;
    if ((mkdir(directory, 0700) < 0 && errno != EEXIST) || stat(directory, &folder) < 0 ||
        access(directory, W_OK) < 0)
        log_fatal("cannot write in %s: %s; choose another place with --dir", directory, strerror(errno));
    if (!S_ISDIR(folder.st_mode))
        log_fatal("%s is not a directory; choose another place with --dir", directory);
    if (is_shared(directory, &folder))
        log_fatal("%s is shared with other users; name a directory inside it with --dir", directory);
    if ((folder.st_mode & 077) && chmod(directory, 0700) < 0)
        log_fatal("cannot make %s private: %s; choose a directory of your own with --dir", directory,
                  strerror(errno));
}

static void prepare(struct crawl *crawl, const char *directory)
{
    *crawl = (struct crawl){directory, .rules = {judge, widen, crawl}, .scope = {.has_name = has_name}};
}

void crawl_open_view(struct crawl *view, const struct crawl *crawl)
{
    prepare(view, crawl->directory);
    view->store = crawl->store;
    view->is_view = true;
}

void crawl_close_view(struct crawl *view)
{
    scope_free(&view->scope);
    conf_free(view->conf);
}

void crawl_open(struct crawl *crawl, const char *directory, enum store_mode mode)
{
    prepare(crawl, directory);
    if (mode == STORE_CREATE)
        make_directory(directory);
    struct error error;
    crawl->store = store_open(directory, mode, &error);
    if (!crawl->store)
        log_fatal("%s", error.text);
    if (mode != STORE_READ) {
        char *path = crawl_path(crawl, "crawl.log");
        log_open(path);
        free(path);
    }
    struct txn txn;
    store_read(crawl->store, &txn);
    crawl_refresh(crawl, &txn);
    store_end(&txn);
}

void crawl_close(struct crawl *crawl)
{
    crawl_close_view(crawl);
    store_close(crawl->store);
}

struct ring_shape crawl_ring_shape(const struct crawl *crawl)
{
    const struct options *options = crawl->conf->global;
    return (struct ring_shape){(uint32_t)options->slots, (uint32_t)options->slot_size,
                               (uint32_t)options_bound(options, options->slots)};
}

char *crawl_path(const struct crawl *crawl, const char *name)
{
    struct buf path = {0};
    buf_printf(&path, "%s/%s", crawl->directory, name);
    return path.ptr;
}
