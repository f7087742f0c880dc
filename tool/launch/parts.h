/* A meter's counts by thread, CPU, core or socket. */
#pragma once

#include "linux/meter/meter.h"

enum tare_grain { TARE_BY_NOTHING, TARE_BY_THREAD, TARE_BY_CPU, TARE_BY_CORE, TARE_BY_SOCKET };

/* Adds to `parts` a root like `whole` for each part of its span, named as perf names it, with the
 * detail "cpus". The rows of `whole`, which is in `profile`, become the cores or sockets. */
void tare_parts_add(struct tare_meter *meter, const struct tare_meter_reading *before,
                    const struct tare_meter_reading *after, enum tare_grain grain,
                    struct tare_profile *profile, struct tare_scope *whole,
                    struct tare_profile *parts);

/* The default set counts user and kernel apart, and shows their sum too. */
void tare_sums_add(struct tare_profile *profile, struct tare_scope *scope);
