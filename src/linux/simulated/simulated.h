/* Regions in a program that runs under `tare stat --simulate`. */
#pragma once

#include <stdbool.h>
#include <tare.h>

/* Sets the site's tag and probe. Outside Valgrind the probe does nothing. */
void tare_simulated_bind(struct tare_site_ *site, bool end);

/* What the calling thread does between these two is not counted. They nest. */
void tare_simulated_pause(void);
void tare_simulated_resume(void);
