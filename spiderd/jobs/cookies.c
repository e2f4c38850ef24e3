#include "spiderd/jobs/cookies.h"

#include <stdlib.h>

#include "store/credentials/cookies.h"
#include "web/http/headers.h"
#include "web/url/domain.h"

struct cookies *cookies_hold(struct spider *spider, struct str hostname)
{
    struct str domain = domain_of(hostname);
    struct cookies *cookies = map_get(&spider->cookies, domain);
    if (!cookies) {
        cookies = mem_zalloc(sizeof *cookies + domain.len + 1);
        map_put(&spider->cookies, str_of(str_copy_to(cookies->domain, domain.len + 1, domain)), cookies);
        cookie_load(&cookies->jar, cookies_get(spider_txn(spider), domain), clock_wall());
    }
    cookies->holders++;
    return cookies;
}

void cookies_release(struct spider *spider, struct cookies *cookies)
{
    if (--cookies->holders)
        return;
    map_remove(&spider->cookies, str_of(cookies->domain));
    cookie_jar_free(&cookies->jar);
    free(cookies);
}

void cookies_take(struct cookies *cookies, struct str url, struct str head)
{
    for (struct str value; headers_next_named(&head, STR("Set-Cookie"), &value);)
        cookies->is_unsaved |= cookie_set(&cookies->jar, url, value, clock_wall());
}

void cookies_save(struct cookies *cookies, struct record *record, struct buf *text)
{
    if (!cookies->is_unsaved)
        return;
    cookie_save(&cookies->jar, text);
    record->domain = str_of(cookies->domain);
    record->cookies = buf_str(text);
    cookies->is_unsaved = false;
}
