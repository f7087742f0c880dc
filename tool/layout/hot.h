/* Three ways to mark the hot functions of one build or two. */
#pragma once

#include "layout/workload.h"
#include "model/model.h"

/* Names with commas between: symbols, C++ names with or without their scope and parameters, or
 * patterns with *. */
int tare_hot_from_names(struct tare_binary *builds, int count, const char *names);

/* Those that ran at least a thousandth of the builds' instructions. `path` is for messages. */
int tare_hot_from_profile(struct tare_binary *builds, int count, const struct tare_profile *profile,
                          const char *path);

/* Those whose code changed between two paired builds, with their callees as far as they fit in the
 * cache, and those in the deepest loops that main leads to. `rule` tells it in words. */
int tare_hot_from_changes(struct tare_binary builds[2], struct tare_workload workloads[2],
                          uint64_t cache_size, const char **rule);
