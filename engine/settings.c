/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "settings.h"

struct settings settings = {.costs = COST(FETCHES)};

static const HChar *after(const HChar *argument, const HChar *prefix)
{
    SizeT length = VG_(strlen)(prefix);
    return VG_(strncmp)(argument, prefix, length) == 0 ? argument + length : NULL;
}

/* The command has checked it. */
static struct geometry read_geometry(const HChar *text)
{
    HChar *end;
    UInt size = VG_(strtoll10)(text, &end);
    UInt ways = VG_(strtoll10)(end + 1, &end);
    return (struct geometry){size, ways, VG_(strtoll10)(end + 1, &end)};
}

Bool settings_take(const HChar *argument)
{
    static const HChar *const caches[CACHES] = {"--icache=", "--dcache=", "--llcache="};
    const HChar *value;
    for (int i = 0; i < CACHES; i++) {
        if ((value = after(argument, caches[i]))) {
            settings.caches[i] = read_geometry(value);
            return True;
        }
    }
    if ((value = after(argument, "--folder="))) {
        settings.folder = value;
    } else if ((value = after(argument, "--costs="))) {
        settings.costs |= VG_(strtoll10)(value, NULL);
    } else if ((value = after(argument, "--region="))) {
        settings.regions = VG_(realloc)("regions", settings.regions,
                                        (settings.region_count + 1) * sizeof *settings.regions);
        settings.regions[settings.region_count++] = value;
    } else if (VG_(strcmp)(argument, "--functions") == 0) {
        settings.functions = true;
    } else if (VG_(strcmp)(argument, "--fixed-random") == 0) {
        settings.fixed_random = true;
    } else {
        return False;
    }
    return True;
}

void settings_usage(void)
{
    VG_(printf)("    This engine is started by 'tare stat --simulate'.\n");
}
