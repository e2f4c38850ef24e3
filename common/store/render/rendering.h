/* rendering - what a browser made of a stored page, or why none was asked. It belongs to the response that
 * was its URL's latest, since an unchanged page may show new data in each pass. */
#pragma once

#include "store/packer.h"
#include "store/store.h"

enum { RENDERING_MOST_BYTES = 32 * MIB };

/* Why a page goes to the browser or not. */
enum rendering_choice {
#define CHOICE(id, text) RENDERING_##id,
#include "store/render/rendering.def"
    RENDERING_CHOICES
};

/* How it went there. */
enum rendering_end {
#define END(id, state, text) RENDERING_##id,
#include "store/render/rendering.def"
    RENDERING_ENDS
};

struct rendering_row {
    int64_t duration;  /* without the waits for the spider */
    uint64_t settings; /* a hash of the options that it was done with */
    uint64_t digest;   /* of the DOM */
    uint32_t size;     /* of the DOM, or 0 if none is kept */
    uint16_t requests; /* that the page made */
    uint16_t missed;   /* of those, the ones that were not sent, or got an error or no response */
    uint8_t choice;    /* enum rendering_choice */
    uint8_t end;       /* enum rendering_end */
    uint16_t outages;  /* requests that got 5xx, 429 or no response when the DOM was made */
    uint8_t held_over; /* the passes in a row for which the DOM has been RENDERING_HELD_OVER */
    uint8_t spare[3];
};

struct rendering {
    struct rendering_row row;
    struct str miss; /* the gravest of the missed requests, and what came of it */
};

/* `page` is a fetch id. False if there is none, or it is damaged. `miss` is a view. */
bool rendering_get(struct txn *txn, uint64_t page, struct rendering *rendering);

/* The rendering that stands for a URL whose latest response is `page`. Until a response that brought nothing
 * new has had its turn, that is the one of the response before. Returns the fetch id that it belongs to, or
 * 0. */
uint64_t rendering_in_force(struct txn *txn, uint64_t page, struct rendering *rendering);

/* The DOM as UTF-8, which lasts until the packer is used again. False if it is damaged. */
bool rendering_read_dom(struct txn *txn, struct packer *packer, uint64_t page,
                        const struct rendering_row *row, struct str *dom);

/* `packed_dom` is from packer_pack(), or empty. */
void rendering_put(struct txn *txn, uint64_t page, const struct rendering *rendering, struct str packed_dom);

/* Whether a page with this choice goes to the browser. */
bool rendering_is_chosen(enum rendering_choice choice);

/* For url_row.rendering. */
enum url_rendering rendering_state(const struct rendering_row *row);

/* Clauses for `why`. */
const char *rendering_choice_text(enum rendering_choice choice);
const char *rendering_end_text(enum rendering_end end);
