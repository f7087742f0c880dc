#include "model/model.h"

#include "base/array.h"
#include "base/ascii.h"
#include "model/graph.h"

#include <stdarg.h>
#include <stdio.h>

const char *const tare_kind_names[] = {"command",   "region",  "layer",  "function",
                                       "operator",  "engine",  "record", "interval",
                                       "benchmark", "unknown", NULL};
const char *const tare_privilege_names[] = {"all", "user", "kernel", "hypervisor", NULL};
const char *const tare_covers_names[] = {"thread", "process", "cpu", "device",
                                         "socket", "unknown", NULL};
const char *const tare_source_names[] = {"hardware", "software", "clock", "simulator",
                                         "device",   "unknown",  NULL};
const char *const tare_status_names[] = {"measured", "apportioned", "estimated",
                                         "unknown",  "unavailable", NULL};
const char *const tare_unit_names[] = {"count", "ns", "bytes",   "cycles",
                                       "ticks", "nJ", "unknown", NULL};
const char *const tare_verdict_names[] = {"unresolved", "same", "more", "less", NULL};
const char *const tare_severity_names[] = {"note", "warning", NULL};

int tare_name_index(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

struct tare_profile *tare_profile_new(void)
{
    struct tare_profile *profile = calloc(1, sizeof *profile);
    if (profile) {
        tare_details_clear(&profile->host, tare_host_fields);
        tare_details_clear(&profile->details, tare_profile_fields);
    }
    return profile;
}

void tare_profile_free(struct tare_profile *profile)
{
    if (!profile)
        return;
    TARE_FOR_EACH (scope, scope, profile) {
        free(scope->calls);
        tare_graph_free(scope->graph);
    }
    tare_pool_free(&profile->pool);
    free(profile);
}

static void *out_of_memory(struct tare_profile *profile)
{
    profile->incomplete = true;
    return NULL;
}

void *tare_profile_alloc(struct tare_profile *profile, size_t count, size_t size)
{
    return tare_pool_take(&profile->pool, count, size) ?: out_of_memory(profile);
}

const char *tare_profile_text(struct tare_profile *profile, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    char *copy = tare_profile_alloc(profile, size, 1);
    return copy ? memcpy(copy, text, size) : "";
}

__attribute__((format(printf, 2, 0))) static const char *
profile_vprintf(struct tare_profile *profile, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0) {
        out_of_memory(profile);
        return "";
    }
    const char *copy = tare_profile_text(profile, text);
    free(text);
    return copy;
}

const char *tare_profile_printf(struct tare_profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = profile_vprintf(profile, format, arguments);
    va_end(arguments);
    return text;
}

/* Arrays hold a power of two, so their count tells when they are full. */
static void *with_room(struct tare_profile *profile, void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    void *grown = tare_profile_alloc(profile, count ? 2 * count : 1, size);
    return grown && count ? memcpy(grown, items, count * size) : grown;
}

/* Appends `item`, and gives whether there was memory for it. */
#define APPEND(profile, items, count, item)                                                       \
    ({                                                                                            \
        __typeof__(items) grown = with_room(profile, items, count, sizeof(__typeof__(*(items)))); \
        if (grown) {                                                                              \
            (items) = grown;                                                                      \
            grown[(count)++] = (item);                                                            \
        }                                                                                         \
        grown != NULL;                                                                            \
    })

struct tare_scope *tare_scope_add(struct tare_profile *profile, struct tare_scope *parent,
                                  enum tare_kind kind, const char *name)
{
    struct tare_scope *scope = tare_profile_alloc(profile, 1, sizeof *scope);
    if (!scope || !APPEND(profile, profile->scopes, profile->scope_count, scope))
        return NULL;
    *scope = (struct tare_scope){.id = (int)profile->scope_count,
                                 .parent = parent,
                                 .kind = kind,
                                 .name = tare_profile_text(profile, name),
                                 .start = TARE_ABSENT,
                                 .end = TARE_ABSENT,
                                 .clock = TARE_UNIT_NS};
    tare_details_clear(&scope->details, tare_scope_fields);

    struct tare_scope **first = parent ? &parent->first_child : &profile->first_root;
    struct tare_scope **last = parent ? &parent->last_child : &profile->last_root;
    *(*last ? &(*last)->next_sibling : first) = scope;
    *last = scope;
    return scope;
}

const struct tare_scope *tare_scope_top(const struct tare_scope *scope)
{
    while (scope->parent)
        scope = scope->parent;
    return scope;
}

const char *tare_scope_kind_name(const struct tare_scope *scope)
{
    return scope->later_kind ?: tare_kind_names[scope->kind];
}

const char *tare_metric_status_name(const struct tare_metric *metric)
{
    return metric->status == TARE_STATUS_LATER ? metric->later_status
                                               : tare_status_names[metric->status];
}

struct tare_counter_names tare_counter_names(const struct tare_counter *counter)
{
    const struct tare_counter_names *later = counter->later;
    return (struct tare_counter_names){
        later && counter->covers == TARE_COVERS_LATER ? later->covers
                                                      : tare_covers_names[counter->covers],
        later && counter->source == TARE_SOURCE_LATER ? later->source
                                                      : tare_source_names[counter->source],
        later && counter->status == TARE_STATUS_LATER ? later->status
                                                      : tare_status_names[counter->status],
        later && counter->unit == TARE_UNIT_LATER ? later->unit : tare_unit_names[counter->unit]};
}

const struct tare_counter_names *tare_counter_names_copy(struct tare_profile *profile,
                                                         const struct tare_counter_names *names)
{
    struct tare_counter_names *copy = names ? tare_profile_alloc(profile, 1, sizeof *copy) : NULL;
    if (copy)
        *copy = (struct tare_counter_names){
            tare_profile_text(profile, names->covers), tare_profile_text(profile, names->source),
            tare_profile_text(profile, names->status), tare_profile_text(profile, names->unit)};
    return copy;
}

static void clear_numbers(struct tare_counter *counter)
{
    counter->raw = counter->total = counter->self = counter->low = counter->high = TARE_ABSENT;
    counter->breakdown.regions = counter->breakdown.probes = TARE_ABSENT;
    counter->breakdown.outside = TARE_ABSENT;
    counter->overhead = counter->coverage = NAN;
    counter->spread = TARE_NO_SPREAD;
    counter->bin_count = counter->sample_count = 0;
}

struct tare_counter *tare_counter_add(struct tare_profile *profile, struct tare_scope *scope,
                                      struct tare_identity identity)
{
    struct tare_counter *counter = scope ? tare_profile_alloc(profile, 1, sizeof *counter) : NULL;
    if (!counter || !APPEND(profile, scope->counters, scope->counter_count, counter))
        return NULL;
    counter->key = tare_profile_text(profile, identity.key);
    counter->event = identity.event ? tare_profile_text(profile, identity.event) : counter->key;
    counter->privilege = identity.privilege;
    counter->covers = identity.covers;
    counter->source = identity.source;
    counter->unit = identity.unit;
    counter->later = tare_counter_names_copy(profile, identity.later);
    counter->index = scope->counter_count - 1;
    clear_numbers(counter);
    tare_details_clear(&counter->details, tare_counter_fields);
    return counter;
}

struct tare_identity tare_counter_identity(const struct tare_counter *counter)
{
    return (struct tare_identity){counter->key,    counter->event,  counter->privilege,
                                  counter->covers, counter->source, counter->unit,
                                  counter->later};
}

struct tare_counter *tare_counter_find(const struct tare_scope *scope, const char *key)
{
    for (size_t i = 0; scope && i < scope->counter_count; i++)
        if (strcmp(scope->counters[i]->key, key) == 0)
            return scope->counters[i];
    return NULL;
}

void tare_counter_withhold(struct tare_profile *profile, struct tare_counter *counter,
                           const char *reason)
{
    if (!counter)
        return;
    clear_numbers(counter);
    counter->status = TARE_STATUS_UNAVAILABLE;
    counter->reason = tare_profile_text(profile, reason);
}

void tare_sample_add(struct tare_profile *profile, struct tare_counter *counter, int64_t value)
{
    if (counter)
        APPEND(profile, counter->samples, counter->sample_count, value);
}

bool tare_region_covers_process(const struct tare_scope *scope)
{
    return scope && scope->kind == TARE_KIND_REGION && scope->counter_count &&
           scope->counters[0]->covers == TARE_COVERS_PROCESS;
}

bool tare_counter_is_peak(const struct tare_counter *counter)
{
    return tare_starts_with(counter->event, "peak-");
}

bool tare_counter_is_assumed(const struct tare_scope *scope, const struct tare_counter *counter)
{
    bool unchecked = scope->kind == TARE_KIND_REGION && !counter->details.clock_checked;
    return counter->status == TARE_STATUS_ESTIMATED &&
           (counter->low == TARE_ABSENT || counter->high == TARE_ABSENT || unchecked);
}

struct tare_metric *tare_metric_add(struct tare_profile *profile, struct tare_scope *scope,
                                    const char *key)
{
    struct tare_metric *metric = scope ? tare_profile_alloc(profile, 1, sizeof *metric) : NULL;
    if (!metric || !APPEND(profile, scope->metrics, scope->metric_count, metric))
        return NULL;
    *metric = (struct tare_metric){
        .key = tare_profile_text(profile, key), .unit = "", .value = NAN, .spread = TARE_NO_SPREAD};
    return metric;
}

struct tare_metric *tare_metric_find(const struct tare_scope *scope, const char *key)
{
    for (size_t i = 0; scope && i < scope->metric_count; i++)
        if (strcmp(scope->metrics[i]->key, key) == 0)
            return scope->metrics[i];
    return NULL;
}

static bool start_row(struct tare_profile *profile, const struct tare_scope *scope,
                      struct tare_row *row)
{
    if (!scope)
        return false;
    row->count = scope->counter_count;
    row->values = tare_profile_alloc(profile, row->count, sizeof *row->values);
    for (size_t i = 0; row->values && i < row->count; i++)
        row->values[i] = TARE_ABSENT;
    return row->values;
}

struct tare_row *tare_window_add(struct tare_profile *profile, struct tare_scope *scope)
{
    struct tare_row row;
    if (!start_row(profile, scope, &row) ||
        !APPEND(profile, scope->windows, scope->window_count, row))
        return NULL;
    return &scope->windows[scope->window_count - 1];
}

struct tare_thread *tare_thread_add(struct tare_profile *profile, struct tare_scope *scope)
{
    struct tare_thread thread = {.pid = TARE_ABSENT,
                                 .tid = TARE_ABSENT,
                                 .cpu = TARE_ABSENT,
                                 .count = TARE_ABSENT,
                                 .rank = TARE_ABSENT};
    if (!start_row(profile, scope, &thread.totals) ||
        !APPEND(profile, scope->threads, scope->thread_count, thread))
        return NULL;
    return &scope->threads[scope->thread_count - 1];
}

/* Calls come by the million, so their array is on the heap, where growing leaves nothing behind. */
struct tare_call *tare_call_add(struct tare_profile *profile, struct tare_scope *scope)
{
    struct tare_call call = {.start = TARE_ABSENT, .end = TARE_ABSENT};
    if (!start_row(profile, scope, &call.values))
        return NULL;
    if (TARE_APPEND(scope->calls, scope->call_count, call) < 0)
        return out_of_memory(profile);
    return &scope->calls[scope->call_count - 1];
}

struct tare_comparison *tare_comparison_add(struct tare_profile *profile, struct tare_scope *scope,
                                            struct tare_scope *baseline, const char *counter)
{
    struct tare_comparison *comparison =
        scope && baseline ? tare_profile_alloc(profile, 1, sizeof *comparison) : NULL;
    if (!comparison ||
        !APPEND(profile, profile->comparisons, profile->comparison_count, comparison))
        return NULL;
    *comparison = (struct tare_comparison){.scope = scope,
                                           .baseline = baseline,
                                           .counter = tare_profile_text(profile, counter),
                                           .change_percent = NAN,
                                           .low = NAN,
                                           .high = NAN};
    tare_details_clear(&comparison->details, tare_comparison_fields);
    return comparison;
}

struct tare_finding tare_finding_of(enum tare_finding_kind kind)
{
    enum { NOTE, WARNING, GRADED };
    static const struct {
        const char *id, *advice;
        int severity;
    } rows[] = {
#define FINDING(cause, id, severity, advice) {id, advice, severity},
#include "model/findings.def"
#undef FINDING
    };
    __auto_type row = &rows[kind & ~TARE_FINDING_SEVERE];
    bool warns =
        row->severity == WARNING || (row->severity == GRADED && kind & TARE_FINDING_SEVERE);
    return (struct tare_finding){.id = row->id,
                                 .severity = warns ? TARE_SEVERITY_WARNING : TARE_SEVERITY_NOTE,
                                 .advice = row->advice};
}

void tare_finding_add(struct tare_profile *profile, enum tare_finding_kind kind,
                      struct tare_scope *scope, const char *message, ...)
{
    struct tare_finding finding = tare_finding_of(kind);
    va_list arguments;
    va_start(arguments, message);
    tare_finding_copy(profile, &finding, scope, profile_vprintf(profile, message, arguments));
    va_end(arguments);
}

void tare_finding_copy(struct tare_profile *profile, const struct tare_finding *like,
                       struct tare_scope *scope, const char *message)
{
    TARE_FOR_EACH (finding, known, profile)
        if (known->scope == scope && !strcmp(known->id, like->id) &&
            !strcmp(known->message, message))
            return;
    struct tare_finding *finding = tare_profile_alloc(profile, 1, sizeof *finding);
    if (finding && APPEND(profile, profile->findings, profile->finding_count, finding))
        *finding = (struct tare_finding){tare_profile_text(profile, like->id), like->severity,
                                         scope, tare_profile_text(profile, message),
                                         tare_profile_text(profile, like->advice)};
}

size_t tare_findings_drop(struct tare_profile *profile, const struct tare_scope *scope,
                          bool (*is_unwanted)(const struct tare_finding *))
{
    size_t before = profile->finding_count, kept = 0;
    for (size_t i = 0; i < before; i++)
        if ((scope && profile->findings[i]->scope != scope) || !is_unwanted(profile->findings[i]))
            profile->findings[kept++] = profile->findings[i];
    profile->finding_count = kept;
    return before - kept;
}

void tare_gate_add(struct tare_profile *profile, const char *result, bool passed)
{
    struct tare_gate_result gate = {tare_profile_text(profile, result), passed};
    APPEND(profile, profile->gates, profile->gate_count, gate);
}

void tare_detail_set(struct tare_profile *profile, struct tare_detail **others,
                     struct tare_detail detail)
{
    while (*others && strcmp((*others)->key, detail.key) != 0)
        others = &(*others)->next;
    if (!*others && !(*others = tare_profile_alloc(profile, 1, sizeof **others)))
        return;
    **others = (struct tare_detail){(*others)->next, tare_profile_text(profile, detail.key),
                                    tare_profile_text(profile, detail.value), detail.is_json};
}

void tare_detail_set_text(struct tare_profile *profile, struct tare_detail **others,
                          const char *key, const char *text)
{
    if (text)
        tare_detail_set(profile, others, (struct tare_detail){.key = key, .value = text});
}

void tare_detail_set_integer(struct tare_profile *profile, struct tare_detail **others,
                             const char *key, int64_t integer)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)integer);
    if (integer != TARE_ABSENT)
        tare_detail_set(profile, others, (struct tare_detail){NULL, key, digits, true});
}

const struct tare_scope *tare_run_next_scope(const struct tare_profile *profile,
                                             const struct tare_scope *run,
                                             const struct tare_scope *scope)
{
    if (scope && scope->first_child)
        return scope->first_child;
    for (; scope && scope->parent; scope = scope->parent)
        if (scope->next_sibling)
            return scope->next_sibling;
    if (run)
        return scope ? NULL : run;
    scope = scope ? scope->next_sibling : profile->first_root;
    while (scope && scope->kind == TARE_KIND_COMMAND)
        scope = scope->next_sibling;
    return scope;
}
