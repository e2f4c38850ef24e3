#include "proc/crawl.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "proc/modules.h"
#include "store/settings.h"

void crawl_settings(const struct crawl *crawl, struct txn *txn, struct settings *settings)
{
    struct error error;
    /* A crawl that a release without these options began goes on as it was, unless it is told otherwise. */
    if (txn->totals.first_format == 2) {
        settings_set(settings, OPTION_junk, "fetch", &error);
        settings_set(settings, OPTION_drop_param, "", &error);
    }
    if (!settings_decode(settings, settings_get_stored(txn), &error))
        log_fatal("cannot use the options stored in %s: %s", crawl->directory, error.text);
}

void crawl_adopt(struct crawl *crawl, struct txn *txn, struct conf *conf)
{
    conf_free(crawl->conf);
    crawl->conf = conf;
    crawl->settings_digest = hash_128(settings_get_stored(txn), 0);
    scope_use(&crawl->scope, conf);
}

bool crawl_refresh(struct crawl *crawl, struct txn *txn)
{
    if (txn->writing || (crawl->conf && crawl->generation == txn->totals.generation))
        return false;
    struct settings settings = {0};
    struct error error;
    crawl_settings(crawl, txn, &settings);
    struct conf *conf = conf_new(&settings, &error);
    if (!conf)
        log_fatal("cannot use the options stored in %s: %s", crawl->directory, error.text);
    settings_free(&settings);
    crawl_adopt(crawl, txn, conf);
    crawl->generation = txn->totals.generation;
    if (!crawl->is_view) /* modules belong to the main thread */
        modules_follow(crawl->conf->global);
    return true;
}

/* New seeds raise the generation too. They are no reason to leave the lock, and may come without end. */
bool crawl_is_current(const struct crawl *crawl, struct txn *txn)
{
    return crawl->conf && (crawl->generation == txn->totals.generation ||
                           hash_equal(crawl->settings_digest, hash_128(settings_get_stored(txn), 0)));
}

static void follow_settings(void *context, struct txn *txn)
{
    struct crawl *crawl = context;
    while (!crawl_is_current(crawl, txn)) {
        store_end(txn);
        store_read(crawl->store, txn);
        crawl_refresh(crawl, txn);
        store_end(txn);
        store_write(crawl->store, txn);
    }
}

struct verdict crawl_judge(struct crawl *crawl, struct txn *txn, const struct url *url,
                           const struct route *route)
{
    crawl_refresh(crawl, txn);
    return scope_judge(&crawl->scope, txn, url, route);
}

/* Whether it is a folder like /tmp, which must not be made private. The sticky bit alone does not tell: an
 * empty tmpfs that was mounted for the crawl has it too. */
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

void crawl_make_directory(const char *directory, const char *flag)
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
        log_fatal("cannot write in %s: %s; choose another place with %s", directory, strerror(errno), flag);
    if (!S_ISDIR(folder.st_mode))
        log_fatal("%s is not a directory; choose another place with %s", directory, flag);
    if (is_shared(directory, &folder))
        log_fatal("%s is shared with other users; name a directory inside it with %s", directory, flag);
    if ((folder.st_mode & 077) && chmod(directory, 0700) < 0)
        log_fatal("cannot make %s private: %s; choose a directory of your own with %s", directory,
                  strerror(errno), flag);
}

static void prepare(struct crawl *crawl, const char *directory)
{
    *crawl = (struct crawl){directory, .rules = {&crawl->scope, follow_settings, crawl}};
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
        crawl_make_directory(directory, "--dir");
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
