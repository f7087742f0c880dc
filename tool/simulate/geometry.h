/* The shape of a set-associative cache. */
#pragma once

#include "base/number.h"

struct tare_geometry {
    uint32_t size, ways, line;
};

/* Fixed, not the host's, so that two machines agree. */
#define TARE_DEFAULT_L1 "32768,8,64"
#define TARE_DEFAULT_LAST_LEVEL "8388608,16,64"

/* SIZE,WAYS,LINE in bytes; the size may end in K or M. The error names `option`. */
int tare_geometry_parse(struct tare_geometry *geometry, const char *option, const char *text);

struct tare_number tare_geometry_text(struct tare_geometry geometry);

static inline uint32_t tare_geometry_sets(struct tare_geometry geometry)
{
    return geometry.size / geometry.ways / geometry.line;
}
