/* Any link resolves to a URL that resolves to itself, and so does its key. */
#include "web/url/url.h"

#include <assert.h>

#include "frontier/trap.h"
#include "web/charset/charset.h"
#include "web/url/domain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_settled(struct str text)
{
    struct buf out = {0};
    struct url resolved, split;
    bool valid = url_resolve(&out, NULL, text, NULL, &resolved) == URL_OK && url_split(text, &split);
    assert(valid && str_equal(resolved.text, text));
    assert(split.host == resolved.host && split.port == resolved.port);
    assert(split.path == resolved.path && split.query == resolved.query);
    buf_free(&out);
}

static void check(const struct url *url)
{
    struct buf key = {0};
    url_key(&key, url);
    assert(key.len <= url->text.len);
    check_settled(url->text);
    check_settled(buf_str(&key));
    buf_free(&key);
    trap_in_path(url_path(url));
    trap_in_query(url_path_and_query(url));
    assert(str_find(url_hostname(url), domain_of(url_hostname(url))) != STR_NONE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const labels[] = {"utf-8", "windows-1252", "shift_jis", "iso-2022-jp"};
    const struct charset *charset = charset_by_label(str_of(labels[size % COUNT_OF(labels)]));
    struct str input = {(const char *)data, size};
    struct buf out = {0};
    struct url base, url;
    url_split(STR("https://me@example.org:81/a/b?c"), &base);
    if (url_resolve(&out, &base, input, charset, &url) == URL_OK)
        check(&url);
    if (url_from_user(&out, input, &url) == URL_OK)
        check(&url);
    if (url_split(input, &url))
        url_key(&out, &url);
    url_fragment(&out, input);
    buf_free(&out);
    return 0;
}
