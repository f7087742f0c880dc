/* A serial log's runs, between the readers of its lines and the profile. */
#pragma once

#include "core/bounds.h"
#include "import/import.h"

enum {
    TARE_LOG_COUNTERS = 8,
    TARE_LOG_REGIONS = 4096,
    TARE_LOG_LAYERS = 65535,
    TARE_LOG_ROWS = 2000000,
    TARE_LOG_PLACES = 8, /* of damage, named one by one */
};

/* As the `counter` line numbers them. */
enum tare_log_health {
    TARE_LOG_GOOD,
    TARE_LOG_STUCK,
    TARE_LOG_UNTENDED,
    TARE_LOG_DISTURBED,
    TARE_LOG_LAPPED,
    TARE_LOG_ZEROED
};

struct tare_log_cost {
    double inside, pair; /* NAN if unknown */
};

struct tare_log_counter {
    const char *name; /* NULL if its lines were lost */
    const char *origin, *replaces;
    enum tare_unit unit;
    int64_t health, period;
    struct tare_log_cost region, layer;
};

struct tare_log_value {
    int64_t raw, net;
    struct tare_bounds bounds; /* the same where the probes leave no doubt */
    bool may_have_wrapped;
    int64_t min, max, first, sum, squares; /* absent unless the firmware kept them */
    struct tare_log_bin {
        struct tare_log_bin *next;
        struct tare_bin bin;
    } * bins;
};

struct tare_log_region {
    struct tare_log_region *next;
    int64_t id, parent, calls, unclosed;
    bool has_tasks; /* then these two are known */
    int64_t away, open;
    const char *name;
    struct tare_log_value values[]; /* one for each of the run's counters */
};

struct tare_log_layer {
    struct tare_log_layer *previous;
    int64_t index, parent; /* from 0; -1 for no parent */
    const char *tag;
    int64_t start, end;
    int64_t doubt; /* of the first counter */
    int64_t net[]; /* one for each of the run's counters; absent if it never finished */
};

struct tare_log_run {
    struct tare_log_run *next;
    enum { TARE_LOG_TARE, TARE_LOG_TFLM, TARE_LOG_TFLM_BY_TAG } format;
    const char *name;
    struct tare_log_counter *counters;
    size_t counter_count;
    struct tare_log_region *total; /* NULL if the log has none */
    int64_t total_rounding;
    struct tare_log_region *regions, *last_region;
    struct tare_log_layer *last_layer;
    int64_t layer_count, layer_tick; /* a layer's count is in units of layer_tick */
    bool all_layers_seen;            /* no more can follow those in layer_count */
    int64_t tick_cycles;             /* from --tick-cycles, or 0 */
    bool is_damaged, has_cfu_table;
    int64_t idle, dropped_calls, dropped_layers, strays, ignored, perf_counters;
    const char *stray;
};

struct tare_log {
    struct tare_profile *memory; /* owns all of the above */
    struct tare_log_run *first_run, *last_run;
    int64_t tick_cycles, line, rows;
    bool line_is_cut; /* the input ended before its newline */
    int64_t newer;    /* the version of lines that this reader does not know, or 0 */
    bool is_cfu;      /* something in it is printed only by CFU Playground */
    int64_t damage_count;
    struct tare_log_place {
        int64_t first, last;
    } damage[TARE_LOG_PLACES], last_damage;

    struct {
        struct tare_log_run *run; /* NULL between runs */
        int64_t number, place, line;
    } tare;

    struct {
        struct tare_log_run *run; /* NULL between runs */
        enum { TARE_LOG_AT_TOOK, TARE_LOG_AT_TAGS, TARE_LOG_AT_EVENTS, TARE_LOG_AT_TABLE } stage;
        int64_t line, next_counter;
        bool after_dots;
        const char *name;
    } tflm;
};

/* log.c. Each add gives NULL when memory or TARE_LOG_ROWS has run out. */
struct tare_log_run *tare_log_add_run(struct tare_log *log, size_t counter_room);
struct tare_log_region *tare_log_new_region(struct tare_log *log, const struct tare_log_run *run);
struct tare_log_region *tare_log_add_region(struct tare_log *log, struct tare_log_run *run);
struct tare_log_layer *tare_log_add_layer(struct tare_log *log, struct tare_log_run *run,
                                          int64_t index, const char *tag);
/* Names the lines from `first` to `last`. The run may be NULL. */
void tare_log_damage(struct tare_log *log, struct tare_log_run *run, int64_t first, int64_t last);
/* Something is missing between the good line `previous` and this one. */
void tare_log_gap(struct tare_log *log, struct tare_log_run *run, int64_t previous);

/* tare_lines.c: tare's checksummed lines. Gives whether the line was one, whole or not. */
bool tare_log_read_tare(struct tare_log *log, char *line);
void tare_log_end_tare(struct tare_log *log);

/* tflm_lines.c: what TensorFlow Lite Micro and CFU Playground print. */
bool tare_log_prepare_tflm(void);
void tare_log_read_tflm(struct tare_log *log, const char *line);
void tare_log_end_tflm(struct tare_log *log);

/* profile.c */
int tare_log_to_profile(const struct tare_log *log, struct tare_profile *profile);

/* How one of a run's counters appears in the profile. */
struct tare_log_view {
    struct tare_identity identity; /* its key is NULL if it cannot appear */
    int64_t scale;
    const char *unavailable;
};

struct tare_log_view tare_log_view(const struct tare_log_run *run, size_t counter);
/* Absent stays absent, and so becomes what does not fit. */
int64_t tare_log_scale(int64_t value, int64_t scale);
/* Adds the counter, with what its probe costs. */
struct tare_counter *tare_log_add_counter(struct tare_profile *profile, struct tare_scope *scope,
                                          struct tare_log_view view, struct tare_log_cost cost);

/* regions.c: one run's command scope and regions. */
void tare_log_add_command(struct tare_profile *profile, const struct tare_log_run *run,
                          const char *name);

/* Widens a counter's bounds by those of one more count. */
void tare_log_add_bounds(struct tare_counter *counter, struct tare_bounds bounds, int64_t scale);

/* Runs of the same thing. */
struct tare_log_group {
    const struct tare_log_run **runs;
    size_t run_count;
    const struct tare_log_layer **layers; /* by index: the first seen; NULL if it is always lost */
    int64_t layer_count;
    bool all_layers_seen;
    const char *name;
};

/* layers.c: the group's layers and operators, with a sample for each run. */
void tare_log_add_layers(struct tare_profile *profile, struct tare_scope *command,
                         const struct tare_log_group *group);
