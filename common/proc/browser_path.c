#include "proc/browser_path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first takes a third of the CPU time of the second. */
static const char *const names[] = {"chromium-headless-shell", "chromium"};

static bool is_program(const char *file, char path[PATH_MAX])
{
    struct stat status;
    if (!realpath(file, path) || stat(path, &status) < 0 || access(path, X_OK) < 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(status.st_mode);
}

bool browser_path_find(const struct options *options, char path[PATH_MAX], struct error *error)
{
    if (options->browser)
        return is_program(options->browser, path) ||
               error_set(error, "cannot run the browser %s: %s; give --browser the path of a Chromium",
                         options->browser, strerror(errno));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (struct str folders = str_of(getenv("PATH")); folders.len;) {
            char file[PATH_MAX];
            struct str folder = str_cut(&folders, ':');
            snprintf(file, sizeof file, "%.*s/%s", STR_ARG(folder), names[i]);
            if (is_program(file, path))
                return true;
        }
    }
    return error_set(
        error, "rendering needs a browser, and neither chromium-headless-shell nor chromium is on PATH; "
               "run `apt install chromium-headless-shell`, or name one with --browser");
}
