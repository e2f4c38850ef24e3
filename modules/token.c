/* token - a module that sends a bearer token which something else keeps fresh, for crawls that outlast a
 * login.
 *
 *     module-option = token.file=/run/secrets/wiki
 *     module-option = token.prefix=https://wiki.example.com/
 *
 * Each request whose URL has that prefix carries the file's first line as it is at that moment. Replace the
 * file by renaming another to it, so that it is never read half written.
 *
 * Build it with: cc -shared -fPIC -o token.so token.c */
#include <ringcrawl/module.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { TOKEN_SIZE = 16384 };

static const char *path, *prefix;
static char authorization[sizeof "Bearer " + TOKEN_SIZE];

/* On failure the last token stays. */
static bool read_token(void)
{
    static char token[TOKEN_SIZE];
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    int len = fgets(token, sizeof token, file) ? (int)strcspn(token, "\r\n") : 0;
    fclose(file);
    if (len)
        snprintf(authorization, sizeof authorization, "Bearer %.*s", len, token);
    return len > 0;
}

static const char *start(const struct ringcrawl_setup *setup)
{
    path = setup->option("token.file");
    prefix = setup->option("token.prefix");
    if (!path || *path != '/')
        return "give it --module-option token.file=FILE, with an absolute path";
    /* Without the slash, https://example.com would cover https://example.com.example.net too. */
    const char *host = prefix ? strstr(prefix, "://") : NULL;
    if (!host || !strchr(host + strlen("://"), '/'))
        return "give it --module-option token.prefix=URL, with a slash after the host";
    return read_token() ? NULL : "token.file is empty or cannot be read";
}

static void add_token(struct ringcrawl_request *request)
{
    if (strncmp(request->url, prefix, strlen(prefix)) != 0)
        return;
    read_token();
    request->set_header(request, "Authorization", authorization);
}

const struct ringcrawl_module ringcrawl_module = {RINGCRAWL_MODULE("token"), .start = start,
                                                  .request = add_token};
