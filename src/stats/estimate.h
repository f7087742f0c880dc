/* The total of a counter that ran only part of the time, from sub-windows of that time. */
#pragma once

#include "base/number.h"

/* Fewer separate stretches of counting than this cannot support an interval. */
enum { TARE_ESTIMATE_LEAST_STRETCHES = 5 };

/* Starts zeroed and holds no pointer. Sub-windows are pooled into a stretch until the counter has
 * been off, so that reading more often does not pass for more evidence. */
struct tare_estimator {
    uint64_t count, running, enabled;
    uint64_t overlooked; /* the caller adds tare_turnover_take() */
    uint64_t stretches, open_count, open_running;
    double squares; /* of count over the root of running time, for each stretch */
    double largest; /* the highest count of a stretch */
};

/* One sub-window's own count and times, not the sums so far. Any unit of time serves, calls too. */
void tare_estimator_add(struct tare_estimator *estimator, uint64_t count, uint64_t running,
                        uint64_t enabled);

struct tare_estimate {
    enum tare_status status;  /* measured if it ran throughout; unavailable if withheld */
    int64_t total, low, high; /* absent if withheld; low and high bound a 95% interval */
    double coverage;
    const char *reason; /* why it is withheld; a literal */
};

struct tare_estimate tare_estimator_result(const struct tare_estimator *estimator);
