/* packer - deflate the pieces of bodies for the store, and inflate them again. For one thread. */
#pragma once

#include "base/buf.h"

struct packer *packer_new(void);
void packer_free(struct packer *packer);

/* Appends a raw deflate stream, which stands alone. Call it outside any write transaction. */
void packer_pack(struct packer *packer, struct str piece, struct buf *out);

/* Takes that stream in two parts, of which the second may be empty. False unless it holds exactly `size`
 * bytes. They last until the next call. */
bool packer_unpack(struct packer *packer, struct str packed, struct str rest, size_t size, struct str *piece);
