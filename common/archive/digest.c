#include "archive/digest.h"

#include <openssl/evp.h>
#include <stdlib.h>

#include "base/log.h"

static const struct spelling {
    const char *algorithm, *label, *digits;
    unsigned digit_bits; /* divides the digest's length, so there is no padding */
} spellings[] = {
    [DIGEST_SHA1] = {"SHA1", "sha1:", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 5},
    [DIGEST_SHA256] = {"SHA256", "sha256:", "0123456789abcdef", 4},
};

struct digest {
    const struct spelling *spelling;
    EVP_MD_CTX *context;
};

struct digest *digest_begin(enum digest_kind kind)
{
    struct digest *digest = mem_alloc(sizeof *digest);
    *digest = (struct digest){&spellings[kind], mem_check(EVP_MD_CTX_new())};
    if (!EVP_DigestInit_ex(digest->context, EVP_get_digestbyname(digest->spelling->algorithm), NULL))
        log_fatal("OpenSSL refuses to compute %s; allow it in openssl.cnf", digest->spelling->algorithm);
    return digest;
}

void digest_add(struct digest *digest, struct str bytes)
{
    EVP_DigestUpdate(digest->context, bytes.ptr, bytes.len);
}

struct digest_text digest_end(struct digest *digest)
{
    const struct spelling *spelling = digest->spelling;
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned len = 0;
    EVP_DigestFinal_ex(digest->context, bytes, &len);
    EVP_MD_CTX_free(digest->context);
    free(digest);

    struct digest_text result = {0};
    char *to = stpcpy(result.text, spelling->label);
    for (unsigned i = 0, bits = 0, held = 0; i < len; i++) {
        bits = bits << 8 | bytes[i];
        for (held += 8; held >= spelling->digit_bits; held -= spelling->digit_bits)
            *to++ =
                spelling->digits[bits >> (held - spelling->digit_bits) & ((1U << spelling->digit_bits) - 1)];
    }
    return result;
}

struct digest_text digest_of(enum digest_kind kind, struct str first, struct str second)
{
    struct digest *digest = digest_begin(kind);
    digest_add(digest, first);
    digest_add(digest, second);
    return digest_end(digest);
}
