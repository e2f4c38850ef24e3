/* A login with a credentials file, to a server whose operator, accounts and user are made here. */
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "tests/support/cluster.h"

enum { KEY_SIZE = 32, SIGNATURE_SIZE = 64 };

/* The letter that a key's text begins with. */
enum kind { ACCOUNT = 'A' - 'A', OPERATOR = 'O' - 'A', SEED = 'S' - 'A', USER = 'U' - 'A' };

struct identity {
    uint8_t secret[KEY_SIZE];
    const char *name, *seed;
};

/* Base 32 or base 64, without padding. */
static const char *spell(struct str bytes, int bits)
{
    const char *digits = bits == 5 ? "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
                                   : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    struct buf text = {0};
    for (size_t start = 0; start < 8 * bytes.len; start += bits) {
        unsigned digit = 0;
        for (size_t bit = start; bit < start + bits; bit++)
            digit = digit << 1 | (bit < 8 * bytes.len && (uint8_t)bytes.ptr[bit / 8] & 0x80 >> bit % 8);
        buf_add_char(&text, digits[digit]);
    }
    return scratch_take(&text).ptr;
}

/* An nkey: the prefix, the key, and their CRC-16. */
static const char *spell_key(struct str prefix, const uint8_t key[KEY_SIZE])
{
    struct buf bytes = {0};
    buf_add(&bytes, prefix);
    buf_add(&bytes, (struct str){(const char *)key, KEY_SIZE});
    unsigned sum = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        sum ^= (unsigned)(uint8_t)bytes.ptr[i] << 8;
        for (int bit = 0; bit < 8; bit++)
            sum = sum << 1 ^ (sum & 0x8000 ? 0x1021 : 0);
    }
    buf_add(&bytes, (struct str){(char[]){(char)sum, (char)(sum >> 8)}, 2});
    return spell(scratch_take(&bytes), 5);
}

static EVP_PKEY *key_of(const struct identity *identity)
{
    return mem_check(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, identity->secret, KEY_SIZE));
}

static struct identity new_identity(enum kind kind)
{
    struct identity identity;
    uint8_t public[KEY_SIZE];
    ck_assert(RAND_bytes(identity.secret, KEY_SIZE));
    EVP_PKEY *key = key_of(&identity);
    ck_assert(EVP_PKEY_get_raw_public_key(key, public, &(size_t){KEY_SIZE}));
    EVP_PKEY_free(key);
    identity.name = spell_key((struct str){(char[]){(char)(kind << 3)}, 1}, public);
    identity.seed = spell_key((struct str){(char[]){(char)(SEED << 3 | kind >> 2), (char)(kind << 6)}, 2},
                              identity.secret);
    return identity;
}

static const char *vouch(const struct identity *issuer, const struct identity *subject, const char *claims)
{
    const char *body = scratch_printf("{\"iss\":\"%s\",\"sub\":\"%s\",\"nats\":{\"version\":2,%s}}",
                                      issuer->name, subject->name, claims);
    struct str text = str_of(scratch_printf(
        "%s.%s", spell(STR("{\"typ\":\"JWT\",\"alg\":\"ed25519-nkey\"}"), 6), spell(str_of(body), 6)));
    uint8_t signature[SIGNATURE_SIZE];
    EVP_PKEY *key = key_of(issuer);
    EVP_MD_CTX *signer = mem_check(EVP_MD_CTX_new());
    ck_assert(
        EVP_DigestSignInit(signer, NULL, NULL, NULL, key) &&
        EVP_DigestSign(signer, signature, &(size_t){SIGNATURE_SIZE}, (const uint8_t *)text.ptr, text.len));
    EVP_MD_CTX_free(signer);
    EVP_PKEY_free(key);
    return scratch_printf("%s.%s", text.ptr, spell((struct str){(const char *)signature, SIGNATURE_SIZE}, 6));
}

#define NO_LIMITS "\"subs\":-1,\"data\":-1,\"payload\":-1"

TEST(logs_in_with_a_credentials_file)
{
    struct identity owner = new_identity(OPERATOR), system = new_identity(ACCOUNT),
                    account = new_identity(ACCOUNT), user = new_identity(USER);
    struct nats *nats = cluster_start_server(cluster_new_server(scratch_printf(
        "operator: \"%s\"\nsystem_account: %s\nresolver: MEMORY\nresolver_preload { %s: \"%s\", %s: \"%s\" }",
        vouch(&owner, &owner, "\"type\":\"operator\""), system.name, system.name,
        vouch(&owner, &system, "\"type\":\"account\",\"limits\":{\"conn\":-1," NO_LIMITS "}"), account.name,
        vouch(&owner, &account,
              "\"type\":\"account\",\"limits\":{\"conn\":-1,\"disk_storage\":-1," NO_LIMITS "}"))));
    const char *credentials = scratch_write(
        "user.creds",
        str_of(scratch_printf("-----BEGIN NATS USER JWT-----\n%s\n------END NATS USER JWT------\n\n"
                              "-----BEGIN USER NKEY SEED-----\n%s\n------END USER NKEY SEED------\n",
                              vouch(&account, &user, "\"type\":\"user\"," NO_LIMITS), user.seed)));
    struct cluster *cluster = cluster_new(nats, 1);
    struct site *site = site_start((struct site_plan){.pages = 5});
    struct test_crawl *node = NODE_START(cluster, 1, site_url(site, "/"));
    ASSERT_CONTAINS(crawl_wait(node, EXIT_TROUBLE)->run->err, "--cluster-credentials");
    cluster_assert_whole(CLUSTER_START(cluster, "--cluster-credentials", credentials), site, 0);
}
