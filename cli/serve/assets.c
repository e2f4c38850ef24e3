/* assets - the page and its files, which the assembler puts into the program. */
#include "cli/serve/reply.h"

#define TYPE_html "text/html; charset=utf-8"
#define TYPE_css "text/css; charset=utf-8"
#define TYPE_js "text/javascript; charset=utf-8"
#define TYPE_svg "image/svg+xml"

/* Each file becomes a C string. */
/* clang-format off */
#define ASSET(name, kind)                                        \
    __asm__(".pushsection .rodata\n"                             \
            ".globl asset_" #name "\n"                           \
            "asset_" #name ":\n"                                 \
            ".incbin \"cli/serve/page/" #name "." #kind "\"\n"   \
            ".byte 0\n"                                          \
            ".popsection");                                      \
    extern const char asset_##name[];
/* clang-format on */
#include "cli/serve/assets.def"
#undef ASSET

static const struct {
    const char *path, *type, *text;
} assets[] = {
#define ASSET(name, kind) {"/" #name "." #kind, TYPE_##kind, asset_##name},
#include "cli/serve/assets.def"
#undef ASSET
};

bool assets_answer(struct evhttp_request *http, const char *path, int status)
{
    for (size_t i = 0; i < COUNT_OF(assets); i++) {
        if (strcmp(assets[i].path, path) == 0) {
            reply_send(http, status, assets[i].type, str_of(assets[i].text));
            return true;
        }
    }
    return false;
}
