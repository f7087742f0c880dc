/* The profile: what every source produces and every check, comparison and output consumes.
 *
 * A profile owns all that hangs from it, and pointers to its scopes, counters, metrics, comparisons
 * and findings stay valid until it is freed. A number that was not counted is absent (TARE_ABSENT
 * or NAN), never zero. When memory runs out, a call returns NULL and sets `incomplete`; every call
 * here accepts that NULL in place of a scope or counter, and such a profile is never written. */
#pragma once

#include "base/pool.h"
#include "model/details.h"
#include "stats/distribution.h"

#include <tare/profile.h>

#define TARE_FORMAT_VERSION 1

enum tare_kind {
    TARE_KIND_COMMAND,
    TARE_KIND_REGION,
    TARE_KIND_LAYER,
    /* Other views of their parent's counts: never added to regions and layers. */
    TARE_KIND_FUNCTION,
    TARE_KIND_OPERATOR,
    TARE_KIND_ENGINE,
    TARE_KIND_RECORD,
    TARE_KIND_INTERVAL,
    TARE_KIND_BENCHMARK, /* its count is of iterations */
    TARE_KIND_LATER,
};
enum tare_privilege {
    TARE_PRIVILEGE_ALL,
    TARE_PRIVILEGE_USER,
    TARE_PRIVILEGE_KERNEL,
    TARE_PRIVILEGE_HYPERVISOR
};
enum tare_covers {
    TARE_COVERS_THREAD,
    TARE_COVERS_PROCESS,
    TARE_COVERS_CPU,
    TARE_COVERS_DEVICE,
    TARE_COVERS_SOCKET,
    TARE_COVERS_LATER
};
enum tare_source {
    TARE_SOURCE_HARDWARE,
    TARE_SOURCE_SOFTWARE,
    TARE_SOURCE_CLOCK,
    TARE_SOURCE_SIMULATOR,
    TARE_SOURCE_DEVICE,
    TARE_SOURCE_LATER
};
enum tare_severity { TARE_SEVERITY_NOTE, TARE_SEVERITY_WARNING };

/* Each enum's names in the format, ending with NULL. */
extern const char *const tare_kind_names[], *const tare_privilege_names[];
extern const char *const tare_covers_names[], *const tare_source_names[], *const tare_unit_names[];
extern const char *const tare_status_names[], *const tare_verdict_names[];
extern const char *const tare_severity_names[];

/* Its place among `names`, or -1. */
int tare_name_index(const char *const *names, const char *name);

/* A counter's enums, as its file spelled them. */
struct tare_counter_names {
    const char *covers, *source, *status, *unit;
};

struct tare_counter {
    const char *key;   /* the name as typed */
    const char *event; /* the canonical name, without modifiers */
    enum tare_privilege privilege;
    enum tare_covers covers;
    enum tare_source source;
    enum tare_status status;
    enum tare_unit unit;
    const struct tare_counter_names *later; /* NULL unless one of those is _LATER */
    const char *reason;                     /* why it is unavailable */
    size_t index; /* its place in the scope's counters, and so in every row */

    int64_t raw, total, self; /* peaks have no total */
    double overhead;
    struct tare_spread spread;
    int64_t low, high; /* an estimated total's 95% interval */
    double coverage;
    int window; /* 0 if counted over the whole scope, else 1 + its place in the scope's windows */
    struct {
        int64_t regions, probes, outside;
    } breakdown;

    const char **shared_with;
    size_t shared_with_count;
    struct tare_bin *bins; /* ascending */
    size_t bin_count;
    size_t bin_room;  /* how many `bins` could hold, once a merge has grown it */
    int64_t *samples; /* one for each run, in order */
    size_t sample_count;
    struct tare_counter_details details;
};

struct tare_metric {
    const char *key;
    const char *unit;    /* "", "%", "GHz" and the like; the value is in that unit */
    const char *formula; /* names the counters behind it */
    const char *beside;  /* the key of the counter that it is shown beside, or NULL */
    enum tare_status status;
    const char *later_status, *reason;
    double value;              /* from sums */
    struct tare_spread spread; /* of single calls' values */
    struct tare_metric_details details;
};

/* One value for each of a scope's first `count` counters. Read it with tare_row_value(). */
struct tare_row {
    int64_t *values;
    size_t count;
};

/* One thread's (or CPU's) share of a scope's totals. */
struct tare_thread {
    int64_t pid, tid, cpu, count, rank; /* each may be absent */
    const char *name;
    struct tare_row totals;
};

/* One traced call, or a device's record. */
struct tare_call {
    int64_t start, end; /* in the unit of the scope's clock */
    const char *track;  /* its thread or engine */
    const char *name;   /* NULL when it is the scope's */
    struct tare_row values;
};

struct tare_scope {
    int id; /* 1 + its place in the profile; a parent comes before its children */
    struct tare_scope *parent, *first_child, *last_child, *next_sibling;
    enum tare_kind kind;
    const char *name;
    int64_t count;        /* runs or calls */
    int64_t start, end;   /* layers and intervals */
    enum tare_unit clock; /* the unit of start and end, here and in calls */
    const char *later_kind, *later_clock;

    struct tare_counter **counters;
    size_t counter_count;
    struct tare_metric **metrics;
    size_t metric_count;
    /* Sums of the counters that were counted together. Ratios are formed inside one window. */
    struct tare_row *windows;
    size_t window_count;
    struct tare_thread *threads;
    size_t thread_count;
    struct tare_call *calls;
    size_t call_count;
    struct tare_slow_call *slowest; /* see slowest.h */
    size_t slowest_count;
    struct tare_graph *graph; /* from --functions, or NULL */
    struct tare_scope_details details;
};

struct tare_comparison {
    struct tare_scope *scope, *baseline;
    const char *counter; /* its key in `scope` */
    double change_percent, low, high;
    enum tare_verdict verdict;
    struct tare_comparison_details details;
};

struct tare_finding {
    const char *id;
    enum tare_severity severity;
    struct tare_scope *scope; /* NULL when it concerns the whole profile */
    const char *message, *advice;
};

struct tare_gate_result {
    const char *result; /* in words */
    bool passed;
};

struct tare_profile {
    struct tare_host host;
    struct tare_profile_details details;
    struct tare_scope *first_root, *last_root;
    struct tare_scope **scopes;
    size_t scope_count;
    struct tare_comparison **comparisons;
    size_t comparison_count;
    struct tare_finding **findings;
    size_t finding_count;
    struct tare_gate_result *gates;
    size_t gate_count;
    bool incomplete;
    struct tare_pool pool;
};

/* Declares `name` as each scope, comparison or finding of a profile, or each counter or metric of a
 * scope: TARE_FOR_EACH (counter, time, scope). */
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared. */
#define TARE_FOR_EACH(type, name, owner)                                                           \
    for (struct tare_##type * name, **name##_at = (owner)->type##s;                                \
         name##_at && name##_at < (owner)->type##s + (owner)->type##_count && (name = *name##_at); \
         name##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct tare_profile *tare_profile_new(void);

/* Zeroed memory and text that live as long as the profile. Text is "" if memory ran out. */
void *tare_profile_alloc(struct tare_profile *profile, size_t count, size_t size);
const char *tare_profile_text(struct tare_profile *profile, const char *text);
__attribute__((format(printf, 2, 3))) const char *tare_profile_printf(struct tare_profile *profile,
                                                                      const char *format, ...);

/* The add calls copy their text, and start every number as absent. */
struct tare_scope *tare_scope_add(struct tare_profile *profile, struct tare_scope *parent,
                                  enum tare_kind kind, const char *name);

const struct tare_scope *tare_scope_top(const struct tare_scope *scope);
/* A run is a command scope with all below it. NULL stands for all the other roots together, such as
 * a program's regions. Given no `scope`, this gives the run's first. */
const struct tare_scope *tare_run_next_scope(const struct tare_profile *profile,
                                             const struct tare_scope *run,
                                             const struct tare_scope *scope);

/* Enums as the format spells them, those of a later release too. */
const char *tare_scope_kind_name(const struct tare_scope *scope);
const char *tare_metric_status_name(const struct tare_metric *metric);
struct tare_counter_names tare_counter_names(const struct tare_counter *counter);
const struct tare_counter_names *tare_counter_names_copy(struct tare_profile *profile,
                                                         const struct tare_counter_names *names);

/* What a counter is, apart from its numbers. */
struct tare_identity {
    const char *key, *event; /* event defaults to key */
    enum tare_privilege privilege;
    enum tare_covers covers;
    enum tare_source source;
    enum tare_unit unit;
    const struct tare_counter_names *later;
};
struct tare_counter *tare_counter_add(struct tare_profile *profile, struct tare_scope *scope,
                                      struct tare_identity identity);
struct tare_identity tare_counter_identity(const struct tare_counter *counter);
struct tare_counter *tare_counter_find(const struct tare_scope *scope, const char *key);
/* Takes every number away. */
void tare_counter_withhold(struct tare_profile *profile, struct tare_counter *counter,
                           const char *reason);
/* Grows `samples`; see tare_counter_summarize() in summary.h. */
void tare_sample_add(struct tare_profile *profile, struct tare_counter *counter, int64_t value);
bool tare_counter_is_peak(const struct tare_counter *counter);
/* Whether it is a region of TARE_BEGIN_ALL. */
bool tare_region_covers_process(const struct tare_scope *scope);
/* An estimate with no interval, or a region's whose interval nothing that saw every call supports:
 * it only assumes that what was missed is like what was counted. */
bool tare_counter_is_assumed(const struct tare_scope *scope, const struct tare_counter *counter);

struct tare_metric *tare_metric_add(struct tare_profile *profile, struct tare_scope *scope,
                                    const char *key);
struct tare_metric *tare_metric_find(const struct tare_scope *scope, const char *key);

/* Each comes with a row of absent values for the scope's counters so far. The pointer holds until
 * the next of its kind is added to that scope. A call's track and name are not copied, because
 * millions may share them: pass text that the profile owns. */
struct tare_row *tare_window_add(struct tare_profile *profile, struct tare_scope *scope);
struct tare_thread *tare_thread_add(struct tare_profile *profile, struct tare_scope *scope);
struct tare_call *tare_call_add(struct tare_profile *profile, struct tare_scope *scope);

static inline int64_t tare_row_value(const struct tare_row *row, const struct tare_counter *counter)
{
    return counter->index < row->count ? row->values[counter->index] : TARE_ABSENT;
}

struct tare_comparison *tare_comparison_add(struct tare_profile *profile, struct tare_scope *scope,
                                            struct tare_scope *baseline, const char *counter);

/* The rows of findings.def. */
enum tare_finding_kind {
#define FINDING(cause, id, severity, advice) TARE_FINDING_##cause,
#include "model/findings.def"
#undef FINDING
    TARE_FINDING_KINDS,
    TARE_FINDING_SEVERE = 1 << 10
};

/* Makes a graded finding a warning. */
static inline enum tare_finding_kind tare_severe_if(bool severe, enum tare_finding_kind kind)
{
    return severe ? kind | TARE_FINDING_SEVERE : kind;
}

/* Its id, severity and advice. */
struct tare_finding tare_finding_of(enum tare_finding_kind kind);
/* Neither adds a finding that is there already. */
__attribute__((format(printf, 4, 5))) void tare_finding_add(struct tare_profile *profile,
                                                            enum tare_finding_kind kind,
                                                            struct tare_scope *scope,
                                                            const char *message, ...);
void tare_finding_copy(struct tare_profile *profile, const struct tare_finding *like,
                       struct tare_scope *scope, const char *message);
/* Gives how many went. With a scope, only its findings do. */
size_t tare_findings_drop(struct tare_profile *profile, const struct tare_scope *scope,
                          bool (*is_unwanted)(const struct tare_finding *));

/* Facts that tare only passes on. Setting replaces; an absent value sets nothing. */
void tare_detail_set(struct tare_profile *profile, struct tare_detail **others,
                     struct tare_detail detail);
void tare_detail_set_text(struct tare_profile *profile, struct tare_detail **others,
                          const char *key, const char *text);
void tare_detail_set_integer(struct tare_profile *profile, struct tare_detail **others,
                             const char *key, int64_t integer);

void tare_gate_add(struct tare_profile *profile, const char *result, bool passed);
