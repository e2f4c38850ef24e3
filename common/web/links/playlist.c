#include "web/links/playlist.h"

bool playlist_sniff(struct str start)
{
    return str_starts(str_trim(start), STR("#EXTM3U")) && str_find(start, STR("#EXT-X-")) != STR_NONE;
}

/* As in #EXT-X-KEY:METHOD=AES-128,URI="key.bin". A tag has at most one. */
static struct str uri_of_tag(struct str tag)
{
    size_t at = MIN(str_find(tag, STR(":URI=\"")), str_find(tag, STR(",URI=\"")));
    struct str rest = str_skip(str_skip(tag, at), strlen(":URI=\""));
    return str_cut(&rest, '"');
}

bool playlist_next(struct str *rest, struct str *url)
{
    for (*url = STR(""); rest->len && !url->len;) {
        struct str line = str_trim(str_cut(rest, '\n'));
        if (!str_starts(line, STR("#")))
            *url = line;
        else if (str_starts(line, STR("#EXT-X-")))
            *url = uri_of_tag(line);
    }
    return url->len > 0;
}
