/* Counters, for programs that keep their own statistics: open a set, take snapshots, subtract.
 *
 *     struct tare_counters_options options = {.size = sizeof options, .events = "instructions:u"};
 *     struct tare_counters *set;
 *     struct tare_snapshot *before, *after;
 *     struct tare_count count = {.size = sizeof count};
 *
 *     tare_counters_open(&set, &options);
 *     tare_snapshot_new(&before, set);
 *     tare_snapshot_new(&after, set);
 *     tare_snapshot_take(before);
 *     work();
 *     tare_snapshot_take(after);
 *     tare_snapshot_subtract(after, before, 0, &count);
 *
 * Calls return 0 or -errno, and tare_last_error() gives the cause in words. A number that was not
 * counted is an error and NaN, never 0. */
#ifndef TARE_COUNTERS_H
#define TARE_COUNTERS_H

#include <stddef.h>
#include <tare/profile.h>

struct tare_counters;
struct tare_snapshot;

enum tare_target {
    TARE_TARGET_CALLING_THREAD, /* only that thread may take snapshots */
    TARE_TARGET_PROCESS,        /* process `id`, or this one if 0: its threads now and later */
    TARE_TARGET_THREAD,         /* thread `id` of any process, or the calling one if 0 */
    TARE_TARGET_CPUS            /* all that runs on `cpus` */
};

/* Set `size` to its sizeof. Zero or NULL leaves any other field at its default. */
struct tare_counters_options {
    size_t size;
    const char *events; /* as `tare stat -e` takes them; by default, the basic ones that fit */
    enum tare_target target;
    int id;
    const char *cpus; /* such as "0-3,8"; by default, all */
    size_t shares;    /* if not 0, keep each thread's or CPU's share */
};

/* Set `size` to its sizeof. The text lives as long as the set. */
struct tare_count {
    size_t size;
    double value;
    double low, high;   /* an estimate's 95% interval; otherwise equal to the value */
    double coverage;    /* the part of the time in which it was counted, from 0 to 1 */
    const char *status; /* "measured", "estimated" or "unavailable" */
    const char *reason; /* why it is unavailable, or NULL */
};

/* Starts counting. `options` may be NULL. An event that this machine cannot count is no error: it
 * keeps its place, and tare_counters_unavailable() says why. */
TARE_API int tare_counters_open(struct tare_counters **set,
                                const struct tare_counters_options *options);
/* Accepts NULL. The set's snapshots can then only be freed. */
TARE_API void tare_counters_close(struct tare_counters *set);

/* Counters are numbered from 0, in the order named and without repeats. The name is NULL past the
 * last one, and has gained ":u" if only user counts are allowed. */
TARE_API const char *tare_counters_name(const struct tare_counters *set, int counter);
/* Why the counter cannot count here, or NULL if it can. */
TARE_API const char *tare_counters_unavailable(const struct tare_counters *set, int counter);

/* A snapshot can be taken any number of times. Freeing accepts NULL. */
TARE_API int tare_snapshot_new(struct tare_snapshot **snapshot, struct tare_counters *set);
TARE_API void tare_snapshot_free(struct tare_snapshot *snapshot);
/* -EPERM in a forked child, or on a thread other than the one that a calling-thread set counts. */
TARE_API int tare_snapshot_take(struct tare_snapshot *snapshot);

/* What one counter counted from `before` to `after`, the snapshots' own work included. -ENODATA if
 * it is unavailable; -EINVAL if the snapshots are untaken, out of order or of different sets. */
TARE_API int tare_snapshot_subtract(const struct tare_snapshot *after,
                                    const struct tare_snapshot *before, int counter,
                                    struct tare_count *count);

/* The same for one thread or CPU, whose number is put in `id` unless NULL. Needs `shares` set.
 * Shares are numbered from 0, and past the last one the result is -ENOENT. A process has one for
 * each thread that was there at `before`, and a last one, with id 0, for all that started later. */
TARE_API int tare_snapshot_share(struct tare_snapshot *after, const struct tare_snapshot *before,
                                 int share, int counter, int *id, struct tare_count *count);

/* All of it as a profile with one scope called `name` ("span" if NULL), with metrics, shares and
 * findings. */
TARE_API int tare_snapshot_profile(const struct tare_snapshot *after,
                                   const struct tare_snapshot *before, const char *name,
                                   struct tare_profile **profile);

/* Calls `function` once for each group of events that fits the hardware at one time, so that every
 * count is measured and none is scaled. It must do the same work each time. For the calling thread,
 * the cost of measuring is taken off. The profile has one scope called `name` ("function" if NULL).
 * `options` and `context` may be NULL. */
TARE_API int tare_counters_measure(const struct tare_counters_options *options, const char *name,
                                   void (*function)(void *context), void *context,
                                   struct tare_profile **profile);

#endif
