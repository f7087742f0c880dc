/* Three ways to mark the hot functions of one build or two. */
#pragma once

#include "elf/binary.h"
#include "model/model.h"

/* Names with commas between: symbols, C++ names with or without their scope and parameters, or
 * patterns with *. */
int tare_hot_from_names(struct tare_binary *builds, int count, const char *names);

/* Those that ran at least a thousandth of the builds' instructions. `path` is for messages. */
int tare_hot_from_profile(struct tare_binary *builds, int count, const struct tare_profile *profile,
                          const char *path);

/* Those that changed between two paired builds, and their callees. The guess is narrowed while it
 * is larger than the cache; `rule` tells in words which one was used. */
int tare_hot_from_changes(struct tare_binary builds[2], uint64_t cache_size, const char **rule);
