/* From a contest's batches to scopes, verdicts and findings. */
#pragma once

#include "bench/contest.h"

/* `comparisons` is how many rivals the whole report sets against a first. */
void tare_contest_report(const struct tare_contest *contest, size_t comparisons,
                         struct tare_profile *profile);

/* A scope for the benchmark, with what is known of it before it runs. */
void tare_benchmark_describe(struct tare_profile *profile, struct tare_scope *scope, int64_t size,
                             bool optimized);
void tare_benchmark_is_empty(struct tare_profile *profile, struct tare_scope *scope);
/* Its available counter of that event, unless for the kernel alone; or NULL. */
const struct tare_counter *tare_benchmark_counter(const struct tare_scope *scope,
                                                  const char *event);
