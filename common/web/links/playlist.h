/* playlist - the URLs in an HLS playlist (RFC 8216): its segments, keys and further playlists. No I/O. */
#pragma once

#include "base/str.h"

/* By its first bytes. A plain M3U list is none: it names radio streams, which have no end. */
bool playlist_sniff(struct str start);

/* Takes the next URL from `*rest`, which starts as the whole playlist. */
bool playlist_next(struct str *rest, struct str *url);
