/* Runs of the same thing become the samples of one command. */
#include "import/firmware/firmware.h"

#include "analysis/metrics/metrics.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/number.h"
#include "experiment/diff.h"
#include "model/merge.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_GROUPS = 256 };

static const char *key_of(const struct tare_log_run *run, size_t counter)
{
    const char *name = run->counters[counter].name;
    bool converts = name && run->tick_cycles > 0 && run->counters[counter].unit == TARE_UNIT_TICKS;
    for (size_t i = 0; name && i < run->counter_count; i++) {
        const struct tare_log_counter *other = &run->counters[i];
        if (i < counter && tare_same_text(other->name, name))
            return NULL;
        if (other->name && i != counter &&
            (!strcmp(other->name, "cycles") || (other->unit == TARE_UNIT_TICKS && i < counter)))
            converts = false;
    }
    return converts ? "cycles" : name;
}

struct tare_log_view tare_log_view(const struct tare_log_run *run, size_t counter)
{
    const struct tare_log_counter *from = &run->counters[counter];
    const char *key = key_of(run, counter);
    bool converts = key && key != from->name;
    bool is_timer = from->unit == TARE_UNIT_TICKS || from->unit == TARE_UNIT_NS;
    return (struct tare_log_view){
        .identity = {.key = key,
                     .covers = TARE_COVERS_CPU,
                     .source = is_timer ? TARE_SOURCE_CLOCK : TARE_SOURCE_HARDWARE,
                     .unit = converts ? TARE_UNIT_CYCLES : from->unit},
        .scale = converts ? run->tick_cycles : 1,
        .unavailable = from->health == TARE_LOG_STUCK ? "the counter does not advance" : NULL};
}

int64_t tare_log_scale(int64_t value, int64_t scale)
{
    return value == TARE_ABSENT || __builtin_mul_overflow(value, scale, &value) ? TARE_ABSENT
                                                                                : value;
}

struct tare_counter *tare_log_add_counter(struct tare_profile *profile, struct tare_scope *scope,
                                          struct tare_log_view view, struct tare_log_cost cost)
{
    struct tare_counter *counter = tare_counter_add(profile, scope, view.identity);
    if (!counter || view.unavailable) {
        tare_counter_withhold(profile, counter, view.unavailable);
        return NULL;
    }
    counter->overhead = cost.inside * (double)view.scale;
    counter->details.probe_pair = cost.pair * (double)view.scale;
    if (view.scale > 1)
        counter->details.resolution = view.scale;
    return counter;
}

static bool has_same_counters(const struct tare_log_run *a, const struct tare_log_run *b)
{
    for (size_t i = 0; i < a->counter_count && a->counter_count == b->counter_count; i++) {
        const struct tare_log_counter *ours = &a->counters[i], *theirs = &b->counters[i];
        if (!tare_same_text(ours->name, theirs->name) || ours->unit != theirs->unit ||
            ours->health != theirs->health)
            return false;
    }
    return a->counter_count == b->counter_count;
}

/* Lost lines contradict nothing. */
static bool has_same_layers(const struct tare_log_group *group, const struct tare_log_run *run)
{
    if ((group->all_layers_seen && run->layer_count > group->layer_count) ||
        (run->all_layers_seen && group->layer_count > run->layer_count))
        return false;
    for (const struct tare_log_layer *layer = run->last_layer; layer; layer = layer->previous) {
        const struct tare_log_layer *known =
            group->layers && layer->index < group->layer_count ? group->layers[layer->index] : NULL;
        if (known && (known->parent != layer->parent || strcmp(known->tag, layer->tag) != 0))
            return false;
    }
    return true;
}

/* Only tare's own lines name a run reliably, and TFLM's benchmarks, as in "Iterations(10)". */
static bool has_own_name(const struct tare_log_run *run)
{
    return run->name && (run->format == TARE_LOG_TARE || fnmatch("*(*)", run->name, 0) == 0);
}

static bool is_same_work(const struct tare_log_group *group, const struct tare_log_run *run)
{
    const struct tare_log_run *first = group->runs[0];
    bool is_named = (has_own_name(run) || has_own_name(first)) &&
                    (run->format != TARE_LOG_TARE || (run->name && group->name));
    return first->format == run->format && has_same_counters(first, run) &&
           (!is_named || tare_same_text(group->name, run->name)) && has_same_layers(group, run);
}

/* A damaged run may only have lost their lines. */
static bool lacks_probes(const struct tare_log_run *run)
{
    return !run->regions && !run->is_damaged;
}

/* The first run that shows whether there are probes speaks for its group. */
static const struct tare_log_run *telling_run(const struct tare_log_group *group)
{
    enum { MOST_ASKED = 16 };
    for (size_t i = 0; i < group->run_count && i < MOST_ASKED; i++)
        if (group->runs[i]->regions || lacks_probes(group->runs[i]))
            return group->runs[i];
    return group->runs[group->run_count - 1];
}

static bool belongs(const struct tare_log_group *group, const struct tare_log_run *run)
{
    const struct tare_log_run *known = telling_run(group);
    return is_same_work(group, run) && !(known->regions && lacks_probes(run)) &&
           !(run->regions && lacks_probes(known)) &&
           (!run->name || !known->name || !known->idle == !run->idle);
}

/* A copy of an array of pointers, with more room. */
static void *grown(struct tare_profile *memory, const void *items, size_t count, size_t room)
{
    void *copy = tare_profile_alloc(memory, room, sizeof(void *));
    return copy && count ? memcpy(copy, items, count * sizeof(void *)) : copy;
}

static bool join(struct tare_profile *memory, struct tare_log_group *group,
                 const struct tare_log_run *run)
{
    if ((group->run_count & (group->run_count - 1)) == 0)
        group->runs = grown(memory, group->runs, group->run_count, 2 * group->run_count + 1);
    if (run->layer_count > group->layer_count) {
        group->layers = grown(memory, group->layers, group->layer_count, run->layer_count);
        group->layer_count = run->layer_count;
    }
    if (memory->incomplete)
        return false;
    group->runs[group->run_count++] = run;
    group->all_layers_seen |= run->all_layers_seen;
    group->name = group->name ? group->name : run->name;
    for (const struct tare_log_layer *layer = run->last_layer; layer; layer = layer->previous)
        if (group->layers && !group->layers[layer->index])
            group->layers[layer->index] = layer;
    return true;
}

static bool has_counts(const struct tare_log_run *run)
{
    bool has_counter = false;
    for (size_t i = 0; i < run->counter_count; i++)
        has_counter |= run->counters[i].name != NULL;
    return has_counter && (run->total || run->regions || run->last_layer || run->has_cfu_table);
}

/* TFLM's sums by tag repeat its events, where a log has both. */
static bool has_events(const struct tare_log *log)
{
    const struct tare_log_run *run = log->first_run;
    while (run && !(run->format == TARE_LOG_TFLM && run->last_layer))
        run = run->next;
    return run;
}

static int make_groups(const struct tare_log *log, struct tare_log_group *groups)
{
    int count = 0;
    bool skips_tags = has_events(log);
    for (const struct tare_log_run *run = log->first_run; run; run = run->next) {
        if (!has_counts(run) || (skips_tags && run->format == TARE_LOG_TFLM_BY_TAG))
            continue;
        int i = 0;
        while (i < count && !belongs(&groups[i], run))
            i++;
        if (i == MOST_GROUPS)
            return tare_fail(EINVAL, "more than %d different kinds of run; split the log",
                             MOST_GROUPS);
        count += i == count;
        if (!join(log->memory, &groups[i], run))
            return tare_no_memory();
    }
    return count;
}

static int add_group(struct tare_profile *profile, const struct tare_log_group *group,
                     const char *name)
{
    struct tare_profile *merged = tare_profile_new();
    int result = merged ? 0 : -ENOMEM;
    for (size_t i = 0; i < group->run_count && result == 0; i++) {
        struct tare_profile *one = tare_profile_new();
        if (one)
            tare_log_add_command(one, group->runs[i], name);
        result = one ? tare_profile_merge(merged, one) : -ENOMEM;
        tare_profile_free(one);
    }
    struct tare_scope *command = NULL;
    if (result == 0) {
        tare_profile_settle(merged);
        command = tare_scope_copy(profile, NULL, merged, merged->first_root);
    }
    tare_profile_free(merged);
    if (command)
        tare_log_add_layers(profile, command, group);
    return result;
}

/* The group that did the same work with probes, if this one has none. */
static const struct tare_log_group *probed_twin(const struct tare_log_group *groups, int count,
                                                const struct tare_log_group *plain)
{
    const struct tare_log_run *run = telling_run(plain);
    for (int i = 0; i < count && lacks_probes(run); i++)
        if (telling_run(&groups[i])->regions && is_same_work(&groups[i], run))
            return &groups[i];
    return NULL;
}

static const char *name_of(const struct tare_log_group *group)
{
    return group->name ?: "firmware";
}

/* What `tare diff` would say of the probes, had the two groups been two logs. */
static int check_probes(struct tare_profile *profile, const struct tare_log_group *plain,
                        const struct tare_log_group *probed)
{
    struct tare_profile *before = tare_profile_new(), *after = tare_profile_new(), *diff = NULL;
    int result = before && after ? add_group(before, plain, name_of(plain)) : tare_no_memory();
    if (result == 0)
        result = add_group(after, probed, name_of(probed));
    if (result == 0)
        result =
            before->incomplete || after->incomplete
                ? tare_no_memory()
                : tare_diff(before, after, &(struct tare_diff_options){.same_percent = 1}, &diff);
    for (size_t i = 0; result == 0 && i < diff->finding_count; i++)
        if (strcmp(diff->findings[i]->id, "observer-effect") == 0)
            tare_finding_copy(profile, diff->findings[i], NULL, diff->findings[i]->message);
    tare_profile_free(before);
    tare_profile_free(after);
    tare_profile_free(diff);
    return result;
}

int tare_log_to_profile(const struct tare_log *log, struct tare_profile *profile)
{
    struct tare_log_group groups[MOST_GROUPS] = {0};
    int count = make_groups(log, groups), result = count < 0 ? count : 0;
    for (int i = 0; i < count && result == 0; i++) {
        const struct tare_log_group *probed = probed_twin(groups, count, &groups[i]);
        const char *name = name_of(&groups[i]);
        /* Alone in a log it keeps its name, so that a diff pairs it with the run that has regions.
         */
        if (groups[i].runs[0]->idle && count > 1)
            name = tare_profile_printf(log->memory, "%s (regions off)", name);
        else if (probed)
            name = tare_profile_printf(log->memory, "%s (no probes)", name);
        result = add_group(profile, &groups[i], name);
        if (result == 0 && probed)
            result = check_probes(profile, &groups[i], probed);
    }
    return result;
}
