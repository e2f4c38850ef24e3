/* form - find the login form of a page, and fill it in as a browser would. No I/O. */
#pragma once

#include "base/arena.h"
#include "web/links/document.h"

enum { FORM_MOST_FIELDS = 1000 }; /* a form with more is no login form */

struct form_field {
    struct str name, value; /* UTF-8 */
};

/* All zeros is empty. */
struct form {
    struct str action; /* not resolved; empty for the page itself */
    struct str base;   /* the page's <base href>, or empty */
    const char *place; /* where its password box is in the page's text */
    bool is_post;      /* or else GET */
    bool is_multipart; /* or else URL-encoded */
    const struct charset *charset;

    /* What a browser would send on Enter: hidden and prefilled fields, ticked boxes, and the first button. */
    struct form_field *fields;
    size_t count;
    size_t user, password; /* indexes of `fields`; `user` is FORM_NO_FIELD if it asks only for a password */

    struct arena arena; /* private */
};

#define FORM_NO_FIELD SIZE_MAX

/* A login form has exactly one password box. Of several, the one with the fewest other boxes to type in is
 * taken, which passes over a sign-up form on the same page. Free the form whatever the result. */
bool form_find_login(struct form *form, struct document *page);

/* Replaces the value of the field with this name, or adds the field. Both are copied. */
void form_set(struct form *form, struct str name, struct str value);

/* Appends the fields, encoded as the body of a POST or the query of a GET. Returns their Content-Type. */
const char *form_encode(struct form *form, struct buf *out);

void form_free(struct form *form);
