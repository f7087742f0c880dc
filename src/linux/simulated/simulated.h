/* Regions in a program that runs under `tare stat --simulate`. */
#pragma once

#include "linux/regions/handle.h"

#include <stdbool.h>
#include <stdint.h>

/* Sets the site's tag and probe. Outside the engine the probe does nothing. */
void tare_simulated_bind(struct tare_site_ *site, bool end, bool all_threads);

struct tare_handle *tare_simulated_handle(const char *name, tare_rehearsal *rehearsal);

void tare_simulated_note(uint64_t note, uint64_t value);
