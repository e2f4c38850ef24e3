/* reader - the one way to read a stored page: its head, its body as it came, that body decoded, and the
 * document in it. links.h finds the links of that document, and versions.h the page of an earlier pass.
 *
 *     store_read(store, &txn);
 *     versions_rewind(&txn, &entry.row, pass);
 *     bool sound = reader_open(&reader, conf, &txn, &entry, READER_BODY);
 *     store_end(&txn);
 *     if (sound)
 *         use(document_text(reader_document(&reader)));
 *
 * Opening copies all that is needed, so the transaction can end before the slow work begins. Large bodies go
 * to a spill, so memory stays flat. All zeros is ready for use, and a reader can be opened again and again:
 * whatever it returns lasts until then. */
#pragma once

#include "base/arena.h"
#include "base/spill.h"
#include "conf/conf.h"
#include "store/pages.h"
#include "store/urls.h"
#include "web/http/coding.h"
#include "web/links/document.h"

/* How much to read. A body that is not read counts as empty. */
enum reader_need {
    READER_HEAD,
    READER_MARKUP, /* the body too, if its type can hold links: HTML, but not a film */
    READER_BODY,
};

struct reader {
    struct page page;
    struct str raw;         /* the body as it came, with its content coding */
    struct str coding_head; /* the head that came with `raw`: an earlier response's, if nothing had changed */
    struct str dom;         /* the page after its scripts, or empty. See reader_add_dom() */
    struct error damage;    /* why the page could not be opened, beginning with its URL */

    /* How to decode and parse it. Opening sets these, and the caller may change them before it asks for the
     * body or the document. */
    struct url url;    /* as requested, without any user and password */
    uint64_t max_size; /* of the decoded body */
    struct str agent;  /* our product token, for robots meta tags */
    bool is_sitemap;   /* robots.txt or a sitemap index named it as one */

    /* Set when the body is decoded: there was more than `max_size`, or the coding does not end properly. */
    bool is_partial;

    /* Private. */
    struct arena arena;
    struct buf url_text, dom_head;
    struct url base; /* `url` without a hash route */
    struct spill raw_spill, decoded_spill;
    struct packer *packer;
    struct coding *coding;
    struct document document;
};

/* Opens the page of a URL that has one. `conf` gives the size limit and the user agent of its host; with
 * NULL there is neither. False if the page is damaged. */
bool reader_open(struct reader *reader, const struct conf *conf, struct txn *txn,
                 const struct url_entry *entry, enum reader_need need);

/* The same for any stored response, by its fetch id. */
bool reader_open_fetch(struct reader *reader, const struct conf *conf, struct txn *txn, uint64_t id,
                       enum reader_need need);

/* Reads the DOM that stands for the open page, if it has been rendered. `latest` is its URL's latest response
 * at the time in question. reader_open() does this by itself. The body must have been read. */
bool reader_add_dom(struct reader *reader, struct txn *txn, uint64_t latest);

/* Opens a response that is not in the store, such as one in the ring. Nothing is copied, and there is no size
 * limit or user agent until the caller sets them. */
void reader_open_fresh(struct reader *reader, const struct page *page, struct str raw);

/* For a caller that can go on without the page: names it to damage_pass_over(). */
void reader_pass_over(const struct reader *reader);

/* For a caller that cannot go on without the page: ends the process, and says what is damaged. */
_Noreturn void reader_fail(const struct reader *reader, struct txn *txn);

/* The bytes that the server meant: the body without its content coding. Each call decodes anew. */
struct str reader_body(struct reader *reader);

/* The same bytes, written as they are decoded. */
void reader_write_body(struct reader *reader, struct sink out);

/* The page as everything that wants its text or its links should see it, which is rendered if it has been.
 * Each call opens it anew. */
struct document *reader_document(struct reader *reader);

/* Replaces `out` with the head that goes with a page's DOM, which is always HTML in UTF-8. */
struct str reader_head_of_dom(struct buf *out, struct str head);

/* Leaves all zeros. */
void reader_free(struct reader *reader);
