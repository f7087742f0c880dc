/* Starting a run, and before the first one, finding what probes cost by rehearsing them. */
#pragma once

#include "regions.h"

/* Finds the cost `inside` and the next, and their doubts. */
void tare_calibrate(enum tare_cost inside, tare_rehearsal *rehearse);
