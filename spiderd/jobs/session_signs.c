#include "spiderd/jobs/session_signs.h"

#include <sys/mman.h>

#include "proc/spool.h"
#include "web/http/coding.h"
#include "web/http/headers.h"

/* False if it is too large. */
static bool decode(struct spill *out, struct str head, struct download *body)
{
    if (body->spool)
        download_spool(body);
    struct str raw = body->spool ? spool_map(body->pool->directory, body->spool) : buf_str(&body->memory);
    struct coding *coding = coding_new();
    enum coding_result result = coding_decode(coding, head, raw, SESSION_LARGEST_PAGE, spill_sink(out));
    coding_free(coding);
    if (body->spool)
        munmap((void *)raw.ptr, raw.len);
    return result != CODING_OVER_LIMIT;
}

void session_page_open(struct session_page *page, const struct job *job, const struct outcome *outcome)
{
    struct str head = buf_str(&outcome->response->head), type = headers_content_type(head).media;
    bool may_be_html = !type.len || str_find_nocase(type, STR("html")) != STR_NONE;
    struct document_input input = {.url = &job->url};
    if (may_be_html && outcome->response->body.size && outcome->response->body.size <= SESSION_LARGEST_PAGE &&
        decode(&page->decoded, head, &outcome->response->body))
        input = (struct document_input){&job->url, head, .body = spill_view(&page->decoded)};
    document_open(&page->document, &input);
}

void session_page_free(struct session_page *page)
{
    document_free(&page->document);
    spill_free(&page->decoded);
}

bool session_signs_redirect(const struct job *job, const struct outcome *outcome, struct buf *text,
                            struct url *url)
{
    struct str location = headers_get(buf_str(&outcome->response->head), STR("Location"));
    struct buf resolved = {0};
    bool redirects = headers_is_redirect(outcome->status) && location.len &&
                     url_resolve(&resolved, &job->url, location, NULL, url) == URL_OK;
    if (redirects)
        url_without_userinfo(text, url, url);
    buf_free(&resolved);
    return redirects;
}

/* Whether it is the user's login URL, perhaps with further parameters. */
static bool extends_login_url(const struct job *job, const struct url *url, struct url *login)
{
    const char *given = secrets_for(job).login;
    return given && url_split(str_of(given), login) && url_same_origin(login, url) &&
           str_equal(url_path(login), url_path(url)) &&
           str_find(url_query(url), str_skip(url_query(login), 1)) != STR_NONE;
}

/* With further parameters the user's login URL may be any page, where one script serves a whole site. */
static bool is_login_url(const struct job *job, const struct url *url)
{
    struct url login;
    return sign_in_is_login_url(url) ||
           (extends_login_url(job, url, &login) && str_equal(url_query(url), url_query(&login)));
}

static void suspect(struct session_signs *signs, enum suspicion suspicion, const char *what)
{
    signs->suspicion = suspicion;
    signs->what = what;
}

static void read_redirect(struct session_signs *signs, const struct job *job, const struct url *target)
{
    bool may_be_login = extends_login_url(job, target, &(struct url){0});
    bool returns = sign_in_returns_to(target, &job->url);
    /* The form may be on the home page, where pages that have moved redirect too. */
    bool is_home = str_equal(url_path_and_query(target), STR("/"));
    if ((is_login_url(job, target) && !is_home) || (may_be_login && returns))
        suspect(signs, SUSPICION_STRONG, "it redirects to a login form");
    else if (may_be_login)
        suspect(signs, SUSPICION_WEAK, "it redirects to the path of the login form");
    else if (returns)
        suspect(signs, SUSPICION_WEAK, "it redirects to a page that offers to come back");
}

static void read_body(struct session_signs *signs, const struct job *job, const struct outcome *outcome)
{
    const struct patterns *signed_in = &origin_options(job->owner)->signed_in;
    struct session_page page = {0};
    session_page_open(&page, job, outcome);
    if (document_is_html(&page.document)) {
        struct sign_in_page seen = sign_in_read(&page.document);
        signs->is_page = outcome->status / 100 == 2;
        signs->has_form = seen.has_form;
        signs->shows_session = signed_in->count
                                   ? patterns_match(signed_in, document_text(&page.document)) != NULL
                                   : seen.has_logout;
        if (!signs->shows_session && seen.is_login_page)
            suspect(signs, SUSPICION_STRONG, "it is a login form");
        else if (!signs->shows_session && signed_in->count)
            suspect(signs, SUSPICION_WEAK, "it does not match signed-in");
    }
    session_page_free(&page);
}

struct session_signs session_signs_read(const struct job *job, const struct outcome *outcome, bool was_good)
{
    struct session_signs signs = {0};
    int status = outcome->status;
    struct buf text = {0};
    struct url target;
    bool redirects = session_signs_redirect(job, outcome, &text, &target);
    if (status == 403 || (was_good && (redirects || status == 404)))
        suspect(&signs, SUSPICION_WEAK, "it is refused, or has gone");
    if (redirects)
        read_redirect(&signs, job, &target);
    else if (status != 304 && status < 500)
        read_body(&signs, job, outcome);
    if (status == 401)
        suspect(&signs, SUSPICION_STRONG, "it answers 401");
    buf_free(&text);
    /* The login page is a page like any other, if a link leads there. But it shows nothing of the session. */
    if (is_login_url(job, &job->url))
        signs = (struct session_signs){.shows_session = signs.shows_session, .has_form = signs.has_form};
    else if (signs.shows_session)
        signs.suspicion = SUSPICION_NONE;
    return signs;
}
