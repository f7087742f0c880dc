/* The heaviest few of any number of items. */
#pragma once

#include <math.h>
#include <stddef.h>

enum { TARE_RANKING_ROOM = 500 };

/* Set `room` and leave the rest zero. Heaviest first, and the earlier of equals. */
struct tare_ranking {
    size_t room, count, left_out;
    double weights[TARE_RANKING_ROOM + 1];
    const void *items[TARE_RANKING_ROOM + 1];
};

static inline void tare_ranking_offer(struct tare_ranking *ranking, const void *item, double weight)
{
    size_t place = ranking->count;
    weight = isnan(weight) ? -INFINITY : weight;
    for (; place > 0 && ranking->weights[place - 1] < weight; place--) {
        ranking->weights[place] = ranking->weights[place - 1];
        ranking->items[place] = ranking->items[place - 1];
    }
    ranking->weights[place] = weight;
    ranking->items[place] = item;
    ++*(ranking->count < ranking->room ? &ranking->count : &ranking->left_out);
}
