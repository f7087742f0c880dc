/* Reading back the JSON that tare writes. */
#pragma once

#include "model/model.h"

/* Fills an empty profile. `name` starts each error. */
int tare_read_json(struct tare_profile *profile, const char *name, const char *text, size_t size);
int tare_read_json_file(struct tare_profile *profile, const char *path);
