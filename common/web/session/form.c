#include "web/session/form.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "web/charset/charset.h"
#include "web/html/entity.h"
#include "web/session/words.h"

/* The form that is being read, with what decides whether it is the login form. */
struct candidate {
    struct form form;
    struct str id;
    size_t passwords, boxes;
    bool has_button;
    bool names_user; /* a box says by `autocomplete` that it is the user's name */
};

struct reader {
    struct html html;
    struct html_token token;
    struct buf scratch;
    struct candidate *candidate;
};

static struct str attribute(struct reader *reader, const char *name)
{
    struct str value;
    html_find_attribute(&reader->token, str_of(name), &value);
    return entity_view(&reader->scratch, value, ENTITY_IN_ATTRIBUTE);
}

static struct str kept_attribute(struct reader *reader, const char *name)
{
    return arena_copy(&reader->candidate->form.arena, attribute(reader, name));
}

static bool has_attribute(const struct reader *reader, const char *name)
{
    return html_find_attribute(&reader->token, str_of(name), &(struct str){0});
}

/* Returns its index. A field with no name is not sent. */
static size_t add_field(struct form *form, struct str name, struct str value)
{
    if (!name.len)
        return FORM_NO_FIELD;
    form->fields = mem_resize(form->fields, form->count + 1, sizeof *form->fields);
    form->fields[form->count] = (struct form_field){name, value};
    return form->count++;
}

static size_t add_control(struct reader *reader)
{
    struct str name = kept_attribute(reader, "name");
    return add_field(&reader->candidate->form, name, kept_attribute(reader, "value"));
}

/* Enter presses the form's first submit button. An image sends the place of the click. */
static void read_button(struct reader *reader, bool is_image)
{
    struct candidate *candidate = reader->candidate;
    if (candidate->has_button)
        return;
    candidate->has_button = true;
    if (has_attribute(reader, "formaction"))
        candidate->form.action = kept_attribute(reader, "formaction");
    if (!is_image) {
        add_control(reader);
        return;
    }
    struct str name = kept_attribute(reader, "name");
    for (const char *axis = "xy"; *axis; axis++) {
        reader->scratch.len = 0;
        buf_printf(&reader->scratch, "%.*s%s%c", STR_ARG(name), name.len ? "." : "", *axis);
        form_set(&candidate->form, buf_str(&reader->scratch), STR("0"));
    }
}

/* The user's name goes in the box that says so, or else in the last one before the password. A box that is
 * kept from the keyboard is a trap for spam robots, and stays empty. */
static void read_text_box(struct reader *reader)
{
    struct candidate *candidate = reader->candidate;
    size_t field = add_control(reader);
    if (field == FORM_NO_FIELD || has_attribute(reader, "hidden") ||
        str_equal(attribute(reader, "tabindex"), STR("-1")))
        return;
    bool says_so = str_find_nocase(attribute(reader, "autocomplete"), STR("username")) != STR_NONE;
    if (says_so || (!candidate->names_user && !candidate->passwords))
        candidate->form.user = field;
    candidate->names_user |= says_so;
    candidate->boxes++;
}

static void read_input(struct reader *reader)
{
    struct candidate *candidate = reader->candidate;
    struct str type = kept_attribute(reader, "type");
    if (words_has(" password ", type)) {
        size_t field = add_control(reader);
        if (field != FORM_NO_FIELD && !has_attribute(reader, "hidden")) {
            candidate->form.password = field;
            candidate->form.place = reader->token.text.ptr;
            candidate->passwords++;
            /* Sign-up forms say this, but so do login forms that want no help from the browser. */
            candidate->boxes += words_has(" new-password ", attribute(reader, "autocomplete"));
        }
    } else if (words_has(" checkbox radio ", type)) {
        size_t field = has_attribute(reader, "checked") ? add_control(reader) : FORM_NO_FIELD;
        if (field != FORM_NO_FIELD && !has_attribute(reader, "value"))
            candidate->form.fields[field].value = STR("on");
    } else if (words_has(" submit image ", type)) {
        read_button(reader, words_has(" image ", type));
    } else if (words_has(" hidden ", type)) {
        add_control(reader);
    } else if (!words_has(" button reset file ", type)) {
        read_text_box(reader);
    }
}

/* The text that follows the current tag. */
static struct str text_ahead(struct reader *reader)
{
    struct html ahead = reader->html;
    struct html_token text;
    if (!html_next(&ahead, &text) || text.type != HTML_TOKEN_TEXT)
        return STR("");
    return arena_copy(&reader->candidate->form.arena,
                      entity_view(&reader->scratch, text.text, ENTITY_IN_TEXT));
}

/* It sends the option that is selected, or else its first. */
static void read_select(struct reader *reader)
{
    struct str name = kept_attribute(reader, "name"), value = {0};
    struct html_token *token = &reader->token;
    while (html_next(&reader->html, token) && token->tag != HTML_SELECT && token->tag != HTML_FORM)
        if (token->tag == HTML_OPTION && token->type == HTML_TOKEN_START &&
            (!value.ptr || has_attribute(reader, "selected")))
            value = has_attribute(reader, "value") ? kept_attribute(reader, "value")
                                                   : str_trim(text_ahead(reader));
    if (value.ptr)
        add_field(&reader->candidate->form, name, value);
}

static void read_control(struct reader *reader)
{
    enum html_tag tag = reader->token.tag;
    if (reader->token.type != HTML_TOKEN_START || has_attribute(reader, "disabled") ||
        reader->candidate->form.count > FORM_MOST_FIELDS)
        return;
    if (tag == HTML_INPUT) {
        read_input(reader);
    } else if (tag == HTML_BUTTON && !words_has(" button reset ", attribute(reader, "type"))) {
        read_button(reader, false);
    } else if (tag == HTML_SELECT) {
        read_select(reader);
    } else if (tag == HTML_TEXTAREA) {
        struct str name = kept_attribute(reader, "name");
        add_field(&reader->candidate->form, name, text_ahead(reader));
        reader->candidate->boxes++;
    }
}

/* From a <form> tag to its end. Forms do not nest: a browser ignores a <form> within another. */
static void read_form(struct reader *reader, struct document *page)
{
    struct form *form = &reader->candidate->form;
    *reader->candidate = (struct candidate){.form.user = FORM_NO_FIELD};
    reader->candidate->id = kept_attribute(reader, "id");
    form->action = kept_attribute(reader, "action");
    form->is_post = words_has(" post ", attribute(reader, "method"));
    form->is_multipart = form->is_post && words_has(" multipart/form-data ", attribute(reader, "enctype"));
    form->charset = charset_by_label(attribute(reader, "accept-charset"));
    form->charset = form->charset ? form->charset : document_charset(page);
    struct html_token *token = &reader->token;
    while (!(token->tag == HTML_FORM && token->type == HTML_TOKEN_END) && html_next(&reader->html, token))
        if (!has_attribute(reader, "form"))
            read_control(reader);
}

/* Adds what may stand anywhere in the page: its base URL, and controls that name the form by its id. */
static void read_outside(struct reader *reader, struct document *page)
{
    struct candidate *candidate = reader->candidate;
    html_start(&reader->html, document_text(page), document_syntax(page));
    while (html_next(&reader->html, &reader->token)) {
        if (reader->token.tag == HTML_BASE && !candidate->form.base.len)
            candidate->form.base = kept_attribute(reader, "href");
        else if (candidate->id.len && str_equal(attribute(reader, "form"), candidate->id))
            read_control(reader);
    }
}

bool form_find_login(struct form *form, struct document *page)
{
    struct candidate best = {0}, next;
    struct reader reader = {.candidate = &next};
    if (document_is_html(page) && str_find_nocase(document_text(page), STR("password")) != STR_NONE)
        html_start(&reader.html, document_text(page), document_syntax(page));
    else
        html_start(&reader.html, STR(""), HTML_SYNTAX_HTML);
    while (html_next(&reader.html, &reader.token)) {
        if (reader.token.tag != HTML_FORM || reader.token.type != HTML_TOKEN_START)
            continue;
        read_form(&reader, page);
        if (next.passwords == 1 && next.form.count <= FORM_MOST_FIELDS &&
            (!best.passwords || MAX(next.boxes, 1) < MAX(best.boxes, 1))) {
            form_free(&best.form);
            best = next;
        } else {
            form_free(&next.form);
        }
    }
    bool found = best.passwords;
    reader.candidate = &best;
    if (found)
        read_outside(&reader, page);
    buf_free(&reader.scratch);
    *form = best.form;
    return found;
}

void form_set(struct form *form, struct str name, struct str value)
{
    value = arena_copy(&form->arena, value);
    for (size_t i = 0; i < form->count; i++) {
        if (str_equal(form->fields[i].name, name)) {
            form->fields[i].value = value;
            return;
        }
    }
    add_field(form, arena_copy(&form->arena, name), value);
}

/* Appends `text` in the form's character set. A character that the set lacks becomes "&#N;". */
static void add_bytes(struct buf *out, const struct charset *charset, struct str text)
{
    struct buf encoded = {0};
    for (size_t percent; text.len; text = str_skip(text, percent + 1)) {
        /* The encoder escapes that "&#N;" for a query. Pieces without a "%" of their own can be unescaped. */
        percent = MIN(str_find_char(text, '%'), text.len);
        encoded.len = 0;
        charset_encode_query(&encoded, charset, str_head(text, percent));
        url_percent_decode(out, buf_str(&encoded));
        buf_add(out, str_head(str_skip(text, percent), 1));
    }
    buf_free(&encoded);
}

/* With `all`, as in a query. Otherwise only what would end a quoted name in a multipart head is escaped. */
static void add_escaped(struct buf *out, const struct charset *charset, struct str text, bool all)
{
    struct buf bytes = {0};
    add_bytes(&bytes, charset, text);
    for (size_t i = 0; i < bytes.len; i++) {
        char c = bytes.ptr[i];
        bool is_plain =
            all ? ascii_is_alpha(c) || ascii_is_digit(c) || (c && strchr("*-._ ", c)) : !strchr("\"\r\n", c);
        if (is_plain)
            buf_add_char(out, all && c == ' ' ? '+' : c);
        else
            buf_printf(out, "%%%02X", (unsigned char)c);
    }
    buf_free(&bytes);
}

static const char *encode_multipart(struct form *form, struct buf *out)
{
    /* No field can hold the hash of all the fields. */
    uint64_t boundary = 0;
    for (size_t i = 0; i < form->count; i++)
        boundary = hash_64(form->fields[i].value, hash_64(form->fields[i].name, boundary));
    for (size_t i = 0; i < form->count; i++) {
        buf_printf(out, "--form%016" PRIx64 "\r\nContent-Disposition: form-data; name=\"", boundary);
        add_escaped(out, form->charset, form->fields[i].name, false);
        buf_add(out, STR("\"\r\n\r\n"));
        add_bytes(out, form->charset, form->fields[i].value);
        buf_add(out, STR("\r\n"));
    }
    buf_printf(out, "--form%016" PRIx64 "--\r\n", boundary);
    struct buf type = {0};
    buf_printf(&type, "multipart/form-data; boundary=form%016" PRIx64, boundary);
    const char *kept = arena_copy(&form->arena, buf_str(&type)).ptr;
    buf_free(&type);
    return kept;
}

const char *form_encode(struct form *form, struct buf *out)
{
    if (form->is_multipart)
        return encode_multipart(form, out);
    for (size_t i = 0; i < form->count; i++) {
        buf_add(out, i ? STR("&") : STR(""));
        add_escaped(out, form->charset, form->fields[i].name, true);
        buf_add_char(out, '=');
        add_escaped(out, form->charset, form->fields[i].value, true);
    }
    return "application/x-www-form-urlencoded";
}

void form_free(struct form *form)
{
    free(form->fields);
    arena_free(&form->arena);
    *form = (struct form){0};
}
