/* Where one build's hot functions fall in a cache, and how to part those that collide. */
#pragma once

#include "elf/binary.h"
#include "simulate/geometry.h"

enum { TARE_MAP_COLUMNS = 64 };

struct tare_placed {
    const struct tare_function *function;
    uint64_t first_line, lines;
    uint64_t crowded_lines; /* in sets that need more ways than there are */
    char map[TARE_MAP_COLUMNS + 1];
};

struct tare_placement {
    struct tare_geometry cache;
    struct tare_placed *items; /* by address */
    size_t count;
    uint64_t lines, crowded_lines, crowded_sets;
    char map[TARE_MAP_COLUMNS + 1]; /* the most ways that a column's sets need: 1 to 9, or + */
};

/* Free `items` afterwards. */
int tare_place(struct tare_placement *placement, const struct tare_binary *binary,
               struct tare_geometry cache);

/* Whether the hot functions would have no conflict if they lay side by side. */
bool tare_placement_could_fit(const struct tare_placement *placement);

/* The least padding before one hot function that leaves no conflict, if all the code after it moves
 * along. Gives 0 if there is none. */
uint64_t tare_placement_padding(const struct tare_placement *placement,
                                const struct tare_function **before);
