/* Functions' names as reports show them. */
#pragma once

#include "elf/binary.h"
#include "model/model.h"

/* A long C++ name without its return type, template arguments, parameters and anonymous
 * namespaces. Any other name is given back as it is. */
const char *tare_short_name(struct tare_profile *profile, const struct tare_function *function);

/* "a, b and 3 more", from the first `named` of `count`. */
const char *tare_list_names(struct tare_profile *profile, const char *const *names, size_t named,
                            size_t count);
