/* What only some sources know. In JSON, each of these structs is a "details" object or the "host".
 *
 * What the code acts on is a typed field here, with a row in details.c. It starts absent: NULL,
 * TARE_ABSENT, NAN, false or an enum's 0. Any other key is in `others`, and is only passed on. */
#pragma once

#include "stats/change.h"

struct tare_detail {
    struct tare_detail *next;
    const char *key, *value;
    bool is_json; /* the value is JSON text, not a string */
};

struct tare_host {
    struct tare_detail *others;
    const char *cpu, *kernel, *architecture;
    int64_t cpus;
};

enum tare_profile_view {
    TARE_VIEW_PLAIN,
    TARE_VIEW_COMPARE,
    TARE_VIEW_DIFF,
    TARE_VIEW_OBSERVER,
    TARE_VIEW_LAYOUT
};

struct tare_profile_details {
    struct tare_detail *others;
    enum tare_profile_view view;
    /* Comparisons and diffs. `events` are those that were asked for. */
    const char *headline, *events, *before, *after;
    int64_t rounds, layouts, seed;
    double round_ns, same_percent;
    const char *pinned, *time_unit; /* as --pin and -u gave them */
    /* When it was measured, and the commit that was checked out there. */
    const char *date, *commit;
    /* Layouts. */
    const char *icache, *hot, *caveats;
    int64_t sets;
};

enum tare_side { TARE_SIDE_NONE, TARE_SIDE_BEFORE, TARE_SIDE_AFTER };
enum tare_match { TARE_MATCH_NONE, TARE_MATCH_ADDED, TARE_MATCH_REMOVED };
enum tare_system { TARE_SYSTEM_HOSTED, TARE_SYSTEM_FIRMWARE };
enum tare_random { TARE_RANDOM_NONE, TARE_RANDOM_DRAWN, TARE_RANDOM_FIXED };
enum tare_bound { TARE_BOUND_UNKNOWN, TARE_BOUND_COMPUTE, TARE_BOUND_MEMORY };
enum tare_edit {
    TARE_EDIT_NONE,
    TARE_EDIT_NEW,
    TARE_EDIT_REMOVED,
    TARE_EDIT_MOVED,
    TARE_EDIT_RESIZED,
    TARE_EDIT_CHANGED /* other code of the same size */
};
enum { TARE_ICACHE, TARE_DCACHE, TARE_LLCACHE, TARE_CACHES };

extern const char *const tare_side_names[], *const tare_match_names[], *const tare_bound_names[];
extern const char *const tare_edit_names[], *const tare_cache_names[TARE_CACHES];

struct tare_scope_details {
    struct tare_detail *others;
    enum tare_side side;   /* of a diff's outermost scope */
    enum tare_match match; /* of the outermost scope that the other side lacks */
    /* Commands. `caches` are the simulator's, in the order of tare_cache_names. */
    enum tare_system system;
    int64_t exit_status, failed_runs;
    const char *simulator, *caches[TARE_CACHES];
    enum tare_random random;                     /* the bytes that a simulated program got */
    const char *revision, *commit, *commit_date; /* that it was built from */
    /* Commands or benchmarks of one `family` differ only in the value of `parameter`. */
    const char *family, *parameter;
    double parameter_value;
    /* Benchmarks: their stddev is between this many stretches, in this many processes. */
    int64_t repetitions, processes;
    int64_t waited_ns; /* for a CPU that others had, which is not in the wall time */
    int64_t items;     /* the work of all calls or iterations, as TARE_ITEMS gave it */
    /* Regions. */
    int64_t preempted_calls, migrated_calls, unclosed_calls, idle_calls;
    int64_t open_calls; /* still under way when the profile was taken */
    bool parallel;      /* the workers of a parallel loop ran some of its calls */
    /* Runs of layers: the time in no layer, and in no run. */
    int64_t outside_layers, outside_runs;
    double clock_hz;
    double peak_macs, peak_bandwidth; /* the roofs: MACs and bytes in a cycle */
    const char *ignored_columns;
    /* Layers, operators and records. `gathered` small ones were summed in this one. */
    int64_t index, sequence, records, layer_count, operator_calls, gathered;
    const char *operator_name, *engine, *layer_names;
    enum tare_bound bound;
    bool unclassified, shared_with_more;
    /* Engines. */
    const char *work;
    int64_t gaps, longest_gap, longest_gap_start, overlapping_records;
    /* A layout's builds and functions. */
    enum tare_edit change;
    const char *short_name, *map, *order;
    int64_t address, first_set, moved_by, grown_by;
};

struct tare_counter_details {
    struct tare_detail *others;
    double probe_pair;             /* what a begin and an end add to firmware */
    int64_t at_least, at_most;     /* firmware's total, whatever caches did to its probes */
    int64_t resolution;            /* the step in which it was reported */
    double standard_error_percent; /* of a mean that perf stat -r gave */
    double scale;                  /* from sysfs: one count, in `scale_unit` */
    const char *scale_unit;
    bool predicted;     /* an estimate by a compiler, for which nothing ran */
    bool clock_checked; /* a region's estimate agrees with the clock, which saw every call */
};

struct tare_metric_details {
    struct tare_detail *others;
    bool asked;
};

enum tare_factor { TARE_FACTOR_NONE, TARE_FACTOR_INSTRUCTIONS, TARE_FACTOR_CPI, TARE_FACTOR_BOTH };

struct tare_comparison_details {
    struct tare_detail *others;
    double before, after, difference; /* these to `of_medians` as in struct tare_change */
    enum tare_method method;
    int64_t pairs;
    double pairs_needed;
    bool means_differ, of_medians;
    bool on_cpu;  /* wall time, less what was spent waiting for a CPU */
    bool assumed; /* a side is an estimate that nothing supports, so there is no verdict */
    const char *baseline_counter;                       /* if its key differs */
    double contribution;                                /* the change in the total of one run */
    double difference_low, difference_high, calibrated; /* of the probes' cost */
    /* A change of cycles in one run, split in two. CPI is cycles per instruction. */
    double from_instructions, from_cpi, instructions_percent, cpi_before, cpi_after;
    enum tare_factor cause;
};

/* Reading, writing and merging know those structs only through these tables. */
struct tare_field {
    const char *key; /* NULL ends a table */
    size_t offset;
    enum {
        TARE_FIELD_TEXT,
        TARE_FIELD_INTEGER,
        TARE_FIELD_SUM, /* an integer that adds up in a merge, where else the first stays */
        TARE_FIELD_NUMBER,
        TARE_FIELD_FLAG,
        TARE_FIELD_CHOICE
    } type;
    const char *const *choices; /* an enum's names, ending with NULL. That of 0 is not written. */
};

extern const struct tare_field tare_host_fields[], tare_profile_fields[], tare_scope_fields[],
    tare_counter_fields[], tare_metric_fields[], tare_comparison_fields[];

#define TARE_DETAIL(type, details, field) (*(type *)((char *)(details) + (field)->offset))
#define TARE_OTHERS(details) (*(struct tare_detail **)(details))

/* For a struct that is all zero. */
void tare_details_clear(void *details, const struct tare_field *fields);
/* NULL if there is none. */
const struct tare_detail *tare_detail_find(const struct tare_detail *others, const char *key);
