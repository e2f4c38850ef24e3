#include "web/session/form.h"

#include "tests/support/test.h"

#define BOXES "<input name=u><input type=password name=p>"

/* What is sent for the user "a b" and the password "é%&". NULL if the page has no login form. */
static const struct {
    const char *page, *sent;
} pages[] = {
    {"<form><input type=hidden name=t value='1&amp;2'>" BOXES
     "<button name=go value=in></button><button name=no>",
     "t=1%262&u=a+b&p=%C3%A9%25%26&go=in"},
    {"<meta charset=latin1><form>" BOXES, "u=a+b&p=%E9%25%26"},
    {"<meta charset=koi8-r><form>" BOXES, "u=a+b&p=%26%23233%3B%25%26"},
    {"<meta charset=latin1><form accept-charset=utf-8>" BOXES, "u=a+b&p=%C3%A9%25%26"},
    {"<form><input type=password name=p><input type=image name=i>", "p=%C3%A9%25%26&i.x=0&i.y=0"},
    {"<form><input name=q></form><form><input name=n><input name=mail><input type=password name=new></form>"
     "<form>" BOXES "</form>",
     "u=a+b&p=%C3%A9%25%26"},
    {"<form><input name=u><input name=trap tabindex=-1><input type=password name=p><input name=code>",
     "u=a+b&trap=&p=%C3%A9%25%26&code="},
    {"<form><input name=u autocomplete=username><input name=firm value=x><input type=password name=p>",
     "u=a+b&firm=x&p=%C3%A9%25%26"},
    {"<form>" BOXES "<input type=checkbox name=a checked><input type=checkbox name=b><input name=c disabled>"
     "<select name=s><option>one<option selected> two </select><textarea name=t>x</textarea>",
     "u=a+b&p=%C3%A9%25%26&a=on&s=two&t=x"},
    {"<form id=f>" BOXES
     "<input type=hidden name=other form=g></form><input type=hidden name=t value=1 form=f>",
     "u=a+b&p=%C3%A9%25%26&t=1"},
    {"<form><input type=password name=new><input type=password name=again></form>", NULL},
    {"<form><input name=password></form>" BOXES, NULL},
    {"<!-- <form>" BOXES "</form> -->", NULL},
};

static bool fill(struct form *form, const char *html)
{
    struct document page = {0};
    struct url url;
    url_split(STR("http://example.com/login"), &url);
    document_open(&page, &(struct document_input){&url, DOCUMENT_HTML_HEAD, .body = str_of(html)});
    bool found = form_find_login(form, &page);
    if (found && form->user != FORM_NO_FIELD)
        form->fields[form->user].value = STR("a b");
    if (found)
        form->fields[form->password].value = STR("é%&");
    document_free(&page);
    return found;
}

TEST_ROWS(sends_what_a_browser_would, COUNT_OF(pages))
{
    struct form form;
    struct buf sent = {0};
    ck_assert_int_eq(fill(&form, pages[_i].page), pages[_i].sent != NULL);
    form_encode(&form, &sent);
    ASSERT_STR(buf_str(&sent), pages[_i].sent);
    form_free(&form);
    buf_free(&sent);
}

TEST(sends_multipart_with_the_users_fields)
{
    struct form form;
    struct buf sent = {0};
    ck_assert(fill(&form, "<base href=/b/><form method=POST action=in enctype=multipart/form-data>" BOXES));
    form_set(&form, STR("u"), STR("other"));
    form_set(&form, STR("a\"b"), STR("c"));
    struct str boundary = str_of(form_encode(&form, &sent));
    ASSERT_STR(str_cut(&boundary, '='), "multipart/form-data; boundary");
    ck_assert_uint_eq(str_find(buf_str(&sent), boundary), 2);
    ASSERT_CONTAINS(buf_str(&sent), "name=\"u\"\r\n\r\nother\r\n--");
    ASSERT_CONTAINS(buf_str(&sent), "name=\"p\"\r\n\r\né%&\r\n--");
    ASSERT_CONTAINS(buf_str(&sent), "name=\"a%22b\"\r\n\r\nc\r\n--");
    ASSERT_STR(form.action, "in");
    ASSERT_STR(form.base, "/b/");
    form_free(&form);
    buf_free(&sent);
}
