/* Starting a run, and before the first one, finding what probes cost by rehearsing them. */
#pragma once

#include "regions.h"

/* Finds the cost `inside` and the next. `rehearse` runs TARE_REHEARSALS empty probes, each between
 * TARE_AROUND_BEGIN and TARE_AROUND_END, and adds what they read to `inner`. */
void tare_calibrate(enum tare_cost inside, void (*rehearse)(enum tare_cost inside, int64_t *inner));
extern struct tare_region tare_around;
#define TARE_AROUND_BEGIN() TARE_CALL_SITE_(tare_bare_begin_, &tare_around)
#define TARE_AROUND_END() TARE_CALL_SITE_(tare_bare_end_, &tare_around)
