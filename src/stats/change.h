/* How much a value changed, how sure that is, and what to call it. */
#pragma once

#include "base/number.h"

#define TARE_SAME_PERCENT 1.0

enum tare_verdict {
    TARE_VERDICT_UNRESOLVED,
    TARE_VERDICT_SAME,
    TARE_VERDICT_MORE,
    TARE_VERDICT_LESS
};

enum tare_method {
    TARE_METHOD_NONE,     /* too few runs for an interval */
    TARE_METHOD_SIGN,     /* median of paired ratios; assumes nothing about the noise */
    TARE_METHOD_STUDENT,  /* few pairs, or values that are not all above zero */
    TARE_METHOD_RANGE,    /* simulated counts: the range of what was seen */
    TARE_METHOD_UNPAIRED, /* stored runs */
    TARE_METHOD_SAMPLED,  /* only in comparisons that release 0.1 stored */
};

struct tare_change_options {
    double alpha;        /* the chance that the interval may miss */
    double same_percent; /* an interval within ± this is `same` */
    bool repeatable;     /* simulated: another run would read the same, or nearly */
    bool anytime;        /* the runs may have been stopped because of what they showed */
    bool drifts;         /* unpaired: the value depends on the state of the machine */
};
#define TARE_CHANGE_DEFAULTS \
    ((struct tare_change_options){.alpha = 0.05, .same_percent = TARE_SAME_PERCENT})

/* What is undefined is NAN: percentages of a baseline that is not above zero, for one. */
struct tare_change {
    double before, after; /* means, unless `of_medians` */
    double percent, low, high;
    double difference, difference_low, difference_high; /* in the counter's unit */
    enum tare_verdict verdict;
    enum tare_method method;
    size_t pairs;
    double pairs_needed; /* about how many would resolve an unresolved change */
    bool of_medians;
    bool means_differ; /* unresolved because typical runs agree and rare ones do not */
};

/* before[i] and after[i] ran side by side, in random order. A pair with a NAN is left out. */
struct tare_change tare_change_paired(const double *before, const double *after, size_t count,
                                      struct tare_change_options options);

/* Runs that were stored. */
struct tare_runs {
    double mean, stddev;
    int64_t count;
    const int64_t *samples; /* `count` of them in order, or NULL */
    double estimate_error;  /* the standard error of a mean that is an estimate, or 0 */
};

struct tare_change tare_change_unpaired(const struct tare_runs *before,
                                        const struct tare_runs *after,
                                        struct tare_change_options options);
