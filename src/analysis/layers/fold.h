/* What the two halves of folding share: fold.c sums records into rows, and fold_scopes.c turns each
 * row into a scope's counters, metrics and details. */
#pragma once

#include "analysis/layers/occupancy.h"

enum { TARE_MAX_SHARED_WITH = 32 };

struct tare_fold_row {
    struct tare_scope *scope;
    struct tare_occupancy time;
    int64_t amounts[TARE_MAX_AMOUNTS];
    double unshared[TARE_MAX_AMOUNTS]; /* with each fused record in whole, for bandwidth */
    int64_t records, host_calls;
    const struct tare_stored_record *first, *latest;
    size_t gathered; /* how many rows were too small to keep and are summed here */

    unsigned apportioned; /* a bit for each amount */
    uint32_t partners[TARE_MAX_SHARED_WITH];
    size_t partner_count;
    bool more_partners;

    int64_t *samples; /* for each run, its amounts and then its busy time; or NULL */
};

struct tare_fold {
    struct tare_profile *profile;
    const struct tare_device *device;
    const struct tare_fold_options *options;
    struct tare_computing computing;
    bool has_transfers, has_launches;

    int64_t length;       /* of all runs together, and of the records outside them */
    int64_t *run_lengths; /* of the runs that hold records */
    size_t run_count;
    int64_t outside_runs;
    uint32_t *run_places; /* in run_lengths, by a record's run; TARE_NO_NAME outside the runs */

    const char **name_texts, **engine_texts, **layer_texts; /* copies that the profile owns */
};

/* A name from one of the device's tables, copied into the profile at most once. */
const char *tare_fold_text(struct tare_fold *fold, const struct tare_name_table *table,
                           uint32_t number);

/* The counters that calls have values for. */
void tare_fold_add_counters(struct tare_fold *fold, struct tare_scope *scope, size_t first_amount);
void tare_fold_finish_row(struct tare_fold *fold, struct tare_fold_row *row);
void tare_fold_finish_run(struct tare_fold *fold, struct tare_fold_row *whole);
