/* The checks of `tare doctor`. Each adds rows to a listing. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum tare_health { TARE_HEALTH_OK, TARE_HEALTH_NOTE, TARE_HEALTH_WARNING, TARE_HEALTH_FAILED };
extern const char *const tare_health_names[];

/* `advice` may be NULL. */
__attribute__((format(printf, 5, 6))) void tare_doctor_add(json_t *rows, const char *check,
                                                           enum tare_health health,
                                                           const char *advice, const char *result,
                                                           ...);

/* What /proc and /sys say: watchdog, hypervisor, governor, boost, SMT and isolated CPUs. */
void tare_doctor_settings(json_t *rows, bool has_pmu);

/* What trying shows: the PMU, permissions and usable counters. Gives the narrowest count of
 * instructions that opens, or NULL. */
const char *tare_doctor_access(json_t *rows);
/* Whether libpfm4 knows this CPU. */
void tare_doctor_vendor_names(json_t *rows);

/* Both count work of known size, with `event` from above. The first adds what a reading costs. */
void tare_doctor_usual_path(json_t *rows, const char *event);
void tare_doctor_every_path(json_t *rows, const char *event);
