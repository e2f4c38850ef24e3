/* site_tls - the self-signed certificate of the test sites, made when a test first needs it. */
#include "tests/support/pki.h"
#include "tests/support/site_private.h"

static SSL_CTX *context;
static const struct pki *identity;

SSL_CTX *site_tls_context(void)
{
    if (!context) {
        identity = pki_leaf(NULL, NULL);
        context = pki_server(identity, NULL);
    }
    return context;
}

const char *site_certificate(void)
{
    site_tls_context();
    return identity->path;
}
