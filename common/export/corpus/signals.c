#include "export/corpus/signals.h"

#include <stdlib.h>

#include "archive/versions.h"
#include "store/origins.h"
#include "web/robots/robots.h"

bool signals_find(struct signals *signals, struct txn *txn, const struct url *url, struct str agent,
                  uint32_t pass, unsigned *opt_out)
{
    struct origin_entry origin;
    struct url_entry file;
    if (!origins_find(txn, url_origin(url), &origin) || !urls_get(txn, origin.row.robots, &file))
        return true;
    if (!versions_rewind(txn, &file.row, pass))
        return false;
    if (!file.row.page || file.row.status / 100 != 2)
        return true;

    struct signals_of_origin *cached = &signals->cache[origin.id % SIGNALS_CACHED];
    if (cached->page != file.row.page) {
        if (!reader_open(&signals->reader, NULL, txn, &file, READER_BODY)) {
            reader_pass_over(&signals->reader);
            return false;
        }
        signals->reader.max_size = ROBOTS_MAX_SIZE + 1;
        free(cached->rules);
        *cached = (struct signals_of_origin){file.row.page,
                                             robots_new_signals(reader_body(&signals->reader), agent)};
    }
    *opt_out |= robots_opt_out(cached->rules, url_path_and_query(url));
    return true;
}

void signals_free(struct signals *signals)
{
    for (size_t i = 0; i < SIGNALS_CACHED; i++)
        free(signals->cache[i].rules);
    reader_free(&signals->reader);
}
