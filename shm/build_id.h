/* build_id - what tells one build of ringcrawl from another. Two builds may lay out the ring, or the records
 * in it, differently even if the sizes happen to agree, so only programs of one build ever share a ring. */
#pragma once

enum { BUILD_ID_SIZE = 48 };

/* The version and a digest of the sources, padded with zeros: "ringcrawl 0.2.0 9f2c...". */
extern const char build_id[BUILD_ID_SIZE];
