/* digest - the labelled digests that archive formats ask for. */
#pragma once

#include "base/str.h"

enum digest_kind {
    DIGEST_SHA1,   /* "sha1:" and base 32, as in WARC */
    DIGEST_SHA256, /* "sha256:" and hexadecimal, as in WACZ */
};

struct digest_text {
    char text[72];
};

/* digest_end() frees the digest. */
struct digest *digest_begin(enum digest_kind kind);
void digest_add(struct digest *digest, struct str bytes);
struct digest_text digest_end(struct digest *digest);

/* Of `first` and then `second`. */
struct digest_text digest_of(enum digest_kind kind, struct str first, struct str second);
