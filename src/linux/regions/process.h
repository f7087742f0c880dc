/* What the threads of a process share: its settings, events, arena and region names. */
#pragma once

#include "analysis/metrics/metrics.h"
#include "linux/regions/arena.h"
#include "linux/regions/handle.h"
#include "linux/regions/records.h"

enum tare_mode { TARE_MODE_UNKNOWN, TARE_MODE_OFF, TARE_MODE_SIMULATED, TARE_MODE_COUNTING };

/* A ratio that is only one column over another, as most are, needs no formula. */
struct tare_quotient {
    double factor; /* 0 if it is not one */
    int over, under;
};

struct tare_process {
    /* Guards set-up, names, calibration and the lists. Taken before any thread record's. */
    pthread_mutex_t mutex;
    bool ready;  /* the fields below are set */
    bool failed; /* they could not be, for lack of memory */
    struct tare_arena arena;
    struct tare_process_record model;   /* what each process's record starts as */
    struct tare_process_record *record; /* NULL in a forked child, until it uses a region */
    struct tare_metrics *metrics;
    struct tare_bound_metric ratios[TARE_MAX_RATIOS];
    struct tare_quotient quotients[TARE_MAX_RATIOS];
    int64_t trace_calls, sample_one_in;
    tare_probe_function *probe;
    int fetches; /* threads that are reading the records */
};

extern struct tare_process tare_process;

/* From TARE_REGIONS and TARE_SIMULATE. Takes no lock. */
enum tare_mode tare_process_mode(void);

/* With the mutex held. False if memory ran out. */
bool tare_process_start(void);

/* With the mutex held: the one handle for this name. Out of memory, its probes are idle. */
struct tare_handle *tare_process_handle(const char *name);
struct tare_handle *tare_process_variant(const char *name, enum tare_handle_variant variant);
extern struct tare_handle tare_idle_handle;

/* The fastest probe that suits its events and settings. */
tare_probe_function *tare_probe_for(const struct tare_process *process);

/* Reads the variables into the process, its model and its events. False if memory ran out. */
bool tare_settings_read(struct tare_process *process);

/* At load, with the mutex held: does the part of that which is not safe inside malloc. */
void tare_settings_prepare(struct tare_process *process);

/* NULL if it is empty, or the program is set-id. */
const char *tare_setting(const char *name);

/* The process's rank in an MPI or Slurm job, or absent. */
int64_t tare_rank(void);
