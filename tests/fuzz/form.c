/* Any page can be read for a login form and for signs of a session, and any URL for an action. */
#include "web/session/form.h"

#include <assert.h>

#include "web/session/action.h"
#include "web/session/sign_in.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = {(const char *)data, size};
    struct url base, url;
    struct buf out = {0};
    url_split(STR("http://example.com/a"), &base);
    if (url_resolve(&out, &base, input, NULL, &url) == URL_OK) {
        action_in_url(&url);
        sign_in_is_login_url(&url);
        sign_in_returns_to(&url, &base);
    }
    struct document page = {0};
    struct form form;
    document_open(&page, &(struct document_input){&base, DOCUMENT_HTML_HEAD, .body = input});
    bool found = form_find_login(&form, &page);
    assert(!found || (form.password < form.count && (form.user == FORM_NO_FIELD || form.user < form.count)));
    assert(sign_in_read(&page).has_form == found);
    form_encode(&form, &out);
    form_free(&form);
    document_free(&page);
    buf_free(&out);
    return 0;
}
