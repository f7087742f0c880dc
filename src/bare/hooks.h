/* What layers.c and perf.c add to a run. The symbols are weak, so nothing depends on those files,
 * and they cost nothing unless the firmware calls them. */
#pragma once

#include "config.h"

__attribute__((weak)) void tare_layers_calibrate(void), tare_layers_clear(void),
    tare_layers_print_lines(void), tare_layers_print_rows(void), tare_perf_calibrate(void);
#define TARE_IF_LAYERS(function) (TARE_BARE_LAYERS && (function) ? (function)() : (void)0)
