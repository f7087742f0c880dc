/* What layers.c and perf.h's files add to a run. The symbols are weak, so nothing depends on those
 * files, and they cost nothing unless the firmware calls them. */
#pragma once

#include "config.h"

#include <stdint.h>

__attribute__((weak)) void tare_layers_calibrate(void), tare_layers_clear(void),
    tare_layers_print_lines(void), tare_layers_print_rows(void), tare_perf_calibrate(void),
    tare_perf_follow(void);
/* How many pairs of inline probes, which charge no region, have run since the last call. */
__attribute__((weak)) uint64_t tare_perf_take_pairs(void);
#define TARE_IF_LAYERS(function) (TARE_BARE_LAYERS && (function) ? (function)() : (void)0)
