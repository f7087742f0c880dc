/* On a busy machine, most of the noise in wall time is waiting for a CPU. A run that never slept
 * was off its CPU for no other reason, so its CPU time is its wall time without that noise. */
#pragma once

#include "experiment/rounds_values.h"

/* Notes the CPU time of the run that is about to be added, unless it slept. */
int tare_rounds_note_waits(struct tare_rounds *rounds, int command, const struct tare_profile *run,
                           int64_t voluntary_switches);

/* Those CPU times, if they can stand for the wall times of `command` and its baseline, and the
 * waits are worth leaving out; or NULL. Swapping a pair's sides never changes the answer, so it
 * favours neither. */
const struct tare_series *tare_rounds_without_waits(const struct tare_rounds *rounds, int command);
