/* site_log - questions about the requests that the test site has had. */
#include <stdlib.h>

#include "tests/support/site_private.h"

bool site_path_matches(const char *pattern, const char *path)
{
    struct str wanted = str_of(pattern);
    if (str_ends(wanted, STR("*")))
        return str_starts(str_of(path), str_head(wanted, wanted.len - 1));
    return str_equal(wanted, str_of(path));
}

static bool visit_matches(const struct visit *visit, const char *pattern)
{
    char *end;
    if (*pattern != '{')
        return site_path_matches(pattern, visit->path);
    return strtol(pattern + 1, &end, 10) == visit->host && site_path_matches(end + 1, visit->path);
}

struct str visit_header(const struct visit *visit, const char *name)
{
    for (struct str lines = visit->head; lines.len;) {
        struct str line = str_cut(&lines, '\n');
        if (str_equal_nocase(str_cut(&line, ':'), str_of(name)))
            return str_trim(line);
    }
    return STR("");
}

/* Counts the matches, and finds the one at `index`. */
static int search(struct site *site, const char *path, int index, const struct visit **found)
{
    int hits = 0;
    pthread_mutex_lock(&site->mutex);
    for (size_t i = 0; i < site->log_count; i++)
        if (visit_matches(site->log[i], path) && hits++ == index)
            *found = site->log[i];
    pthread_mutex_unlock(&site->mutex);
    return hits;
}

int site_hits(struct site *site, const char *path)
{
    const struct visit *first;
    return search(site, path, 0, &first);
}

const struct visit *site_visit(struct site *site, const char *path, int index)
{
    const struct visit *visit = NULL;
    int hits = search(site, path, index, &visit);
    ck_assert_msg(visit != NULL, "%s had %d requests, so none has the index %d", path, hits, index);
    return visit;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Ends in NULL. */
static const char **sorted_paths(struct site *site)
{
    pthread_mutex_lock(&site->mutex);
    const char **paths = scratch_alloc((site->log_count + 1) * sizeof *paths);
    size_t count = 0;
    for (size_t i = 0; i < site->log_count; i++) {
        const struct visit *visit = site->log[i];
        if (!visit_matches(visit, "/robots.txt") && !visit_matches(visit, "/sitemap.xml"))
            paths[count++] =
                visit->host == 1 ? visit->path : scratch_printf("{%d}%s", visit->host, visit->path);
    }
    pthread_mutex_unlock(&site->mutex);
    qsort(paths, count, sizeof *paths, compare_paths);
    return paths;
}

struct str site_paths(struct site *site)
{
    struct buf joined = {0};
    for (const char **path = sorted_paths(site); *path; path++)
        buf_printf(&joined, "%s%s", joined.len ? " " : "", *path);
    return scratch_take(&joined);
}

int site_repeats(struct site *site)
{
    int repeats = 0;
    for (const char **path = sorted_paths(site); path[0] && path[1]; path++)
        repeats += strcmp(path[0], path[1]) == 0;
    return repeats;
}

static int read_count(struct site *site, const int *count)
{
    pthread_mutex_lock(&site->mutex);
    int value = *count;
    pthread_mutex_unlock(&site->mutex);
    return value;
}

int site_held(struct site *site)
{
    return read_count(site, &site->held);
}

int site_connections(struct site *site)
{
    return read_count(site, &site->connections);
}

int site_most_at_once(struct site *site, int host)
{
    return read_count(site, &site->hosts[host].most_at_once);
}
