/* Rivals, taking turns in batches: a group's variants, or one benchmark in several builds. */
#pragma once

#include "bench/link.h"

enum { TARE_LEAST_ROUNDS = 5 }; /* for a stretch to have a typical one */
enum { TARE_MOST_STRETCHES = 24, TARE_MOST_RIVALS = 256 };

struct tare_rival {
    const struct tare_bench_program *program;
    const struct tare_bench_entry *entry;
    struct tare_scope *parent; /* for its scope */

    struct tare_link link;
    int places[TARE_MAX_EVENTS]; /* of the contest's events among the worker's, or -1 */
    int64_t iterations;          /* in a batch */
    double batch_ns;
    int64_t lead_in, warm_up;
    int64_t items, items_each;         /* named inside the loop, in all; and outside it */
    int64_t waited_ns, last_waited_ns; /* what was left out; and what its last batch told */
    int64_t set_up_ns;                 /* with the warm-up, and without waits for a CPU */
    /* For one iteration, by round and then by event. NAN where a counter was lost. */
    double *raw, *cost;
    size_t raw_room, cost_room;
};

struct tare_contest {
    struct tare_rival *rivals;
    int rival_count;
    const struct tare_events *events;
    const char *events_text; /* NULL for the default */
    int64_t duration_ns;     /* for each rival */
    uint64_t *random;
    int (*stop)(void);

    size_t rounds, stretches, ends[TARE_MOST_STRETCHES]; /* the round after each stretch */
    bool restarts;                                       /* each stretch has new workers */
    const struct tare_rival *failed;
};

int tare_contest_run(struct tare_contest *contest);
/* Frees what running added to the rivals. */
void tare_contest_clear(struct tare_contest *contest);
