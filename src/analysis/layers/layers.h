/* Reading and judging a run that is made of layers: a device's, a trace's or firmware's. */
#pragma once

#include "model/model.h"

/* The row for records of no layer. */
#define TARE_UNCLASSIFIED "unclassified"

/* The counter that says how long a scope took, in cycles or ns; NULL if it has none. */
const struct tare_counter *tare_layer_time(const struct tare_scope *scope);

/* A counter's total, or TARE_ABSENT. */
int64_t tare_layer_total(const struct tare_scope *scope, const char *key);

/* A scope's name, cut if long. Names repeat in firmware, so there a layer's place comes first. */
struct tare_label tare_layer_label(const struct tare_scope *scope);

/* How much of a run's time passed in no layer, record or probe; or TARE_ABSENT. */
int64_t tare_run_outside_layers(const struct tare_scope *run);

/* "1,060 cycles" or "81.0 µs". */
struct tare_number tare_layer_duration(int64_t value, enum tare_unit unit);

/* Adds the findings `overlap` and `unattributed` for a command scope. */
void tare_layers_audit(struct tare_profile *profile, struct tare_scope *run);
