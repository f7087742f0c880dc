/* From counters to the numbers that stats/change.h judges, and back to a comparison. */
#pragma once

#include "model/model.h"

/* tare_change_paired(), pairing two counters' samples by their places. */
struct tare_change tare_change_of_samples(const struct tare_counter *before,
                                          const struct tare_counter *after,
                                          struct tare_change_options options);

/* The mean is of a region's calls, else of runs. Calls of one process are not runs: they count as
 * one. */
struct tare_runs tare_runs_of(const struct tare_scope *scope, const struct tare_counter *counter);

/* Its median where that is known, else that mean. */
double tare_typical(const struct tare_scope *scope, const struct tare_counter *counter);

/* Simulated and measured, in a program that drew no random bytes. */
bool tare_counter_repeats(const struct tare_scope *scope, const struct tare_counter *counter);
/* Raises `not-repeatable` if a command that did draw some has too few runs to show their spread. */
void tare_check_repeatable(struct tare_profile *profile);

/* Adds a comparison, with the rest of the change as its details. */
struct tare_comparison *tare_change_record(struct tare_profile *profile, struct tare_scope *scope,
                                           struct tare_scope *baseline, const char *counter,
                                           const struct tare_change *change);

/* Takes away the interval and verdict if either side is only assumed: every run has the same blind
 * spot, so runs that agree show nothing. */
void tare_comparison_doubt(struct tare_comparison *comparison, const struct tare_counter *before,
                           const struct tare_counter *after);
