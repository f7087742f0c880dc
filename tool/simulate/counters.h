/* The events that the simulator gives, as sums of the engine's costs. */
#pragma once

#include "launch/command.h"
#include "linux/events/event.h"
#include "simulate/stream.h"

#define TARE_COST(name) (1U << TARE_COST_##name)

struct tare_simulated_counters {
    struct tare_events events;
    unsigned costs[TARE_MAX_EVENTS]; /* a bit for each tare_cost; 0 if it cannot be simulated */
    bool demoted;                    /* bare names stood for user plus kernel */
    int column_events[TARE_MAX_EVENTS], column_count; /* those that can */
};

int tare_simulated_choose(struct tare_simulated_counters *counters,
                          const struct tare_runner_options *options);

struct tare_identity tare_simulated_identity(const struct tare_simulated_counters *counters,
                                             int event, enum tare_covers covers);
void tare_simulated_columns(const struct tare_simulated_counters *counters,
                            const struct tare_costs *costs, int64_t *columns);

/* Gives a scope one sample of each counter. Only a command gets the unavailable ones. */
void tare_simulated_fill(const struct tare_simulated_counters *counters,
                         struct tare_profile *profile, struct tare_scope *scope,
                         const int64_t *columns);
