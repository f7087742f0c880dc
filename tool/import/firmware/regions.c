/* One run of firmware as a command with its regions, and what went wrong in it. */
#include "import/firmware/firmware.h"

#include "base/number.h"
#include "model/summary.h"

#include <inttypes.h>

enum { DEEPEST = 64 };

struct builder {
    struct tare_profile *profile;
    const struct tare_log_run *run;
    struct tare_scope *command;
    struct tare_log_view views[TARE_LOG_COUNTERS];
    struct tare_scope **scopes; /* by the region's id */
    struct tare_scope *lost;    /* the parent of regions whose own was lost */
};

static int64_t minus(int64_t left, int64_t right)
{
    return tare_add_or_absent(left, tare_log_scale(right, -1));
}

static void withhold_backwards(const struct builder *builder, struct tare_scope *scope,
                               struct tare_counter *counter)
{
    tare_counter_withhold(builder->profile, counter, "the counter went backwards");
    tare_finding_add(builder->profile, TARE_FINDING_COUNTER_WENT_BACK, scope,
                     "%s went backwards during \"%s\".", counter->key, scope->name);
}

static void add_total(const struct builder *builder, size_t index)
{
    struct tare_profile *profile = builder->profile;
    const struct tare_log_run *run = builder->run;
    struct tare_log_view view = builder->views[index];
    int64_t total = run->total ? tare_log_scale(run->total->values[index].raw, view.scale) : 0;
    if (!view.unavailable && (!run->total || total == TARE_ABSENT))
        view.unavailable = run->total ? "too large" : "the log has no total";
    struct tare_counter *counter =
        tare_log_add_counter(profile, builder->command, view, (struct tare_log_cost){NAN, NAN});
    if (!counter)
        return;
    if (total < 0) {
        withhold_backwards(builder, builder->command, counter);
        return;
    }
    tare_sample_add(profile, counter, total);
    tare_counter_summarize(profile, counter);
    tare_detail_set_text(profile, &counter->details.others, "register",
                         run->counters[index].origin);
    if (run->total_rounding) {
        counter->status = TARE_STATUS_ESTIMATED;
        counter->coverage = 1;
        counter->low = total - run->total_rounding / 2;
        counter->high = tare_add_or_absent(total, run->total_rounding / 2);
        counter->details.resolution = run->total_rounding;
    }
}

/* Quantiles need every call, and the firmware's table of bins may have been full. */
static void add_bins(const struct builder *builder, struct tare_scope *scope,
                     struct tare_counter *counter, const struct tare_log_value *value,
                     int64_t scale)
{
    size_t count = 0;
    int64_t calls = 0;
    for (const struct tare_log_bin *bin = value->bins; bin; bin = bin->next, count++) {
        if (tare_log_scale(bin->bin.value, scale) == TARE_ABSENT)
            return;
        calls += bin->bin.count;
    }
    if (calls < scope->count && !builder->run->is_damaged)
        tare_finding_add(builder->profile, TARE_FINDING_BARE_BINS_FULL, builder->command,
                         "The histogram table was full, so some regions have no median or p99.");
    if (calls != scope->count ||
        !(counter->bins = tare_profile_alloc(builder->profile, count, sizeof *counter->bins)))
        return;
    count = 0;
    for (const struct tare_log_bin *bin = value->bins; bin; bin = bin->next)
        counter->bins[count++] = (struct tare_bin){bin->bin.value * scale, bin->bin.count};
    counter->bin_count = tare_bins_normalize(counter->bins, count);
}

static void add_spread(struct tare_counter *counter, const struct tare_log_value *value,
                       double calls, double scale)
{
    counter->spread.min = (double)value->min * scale;
    counter->spread.max = (double)value->max * scale;
    double squares = (double)value->squares - (double)value->sum * (double)value->sum / calls;
    if (value->squares >= 0 && calls > 1)
        counter->spread.stddev = sqrt(fmax(squares, 0) / (calls - 1)) * scale;
}

void tare_log_add_bounds(struct tare_counter *counter, struct tare_bounds bounds, int64_t scale)
{
    struct tare_counter_details *details = &counter->details;
    bool is_first = details->at_least == TARE_ABSENT;
    details->at_least =
        tare_add_or_absent(is_first ? 0 : details->at_least, tare_log_scale(bounds.low, scale));
    details->at_most =
        tare_add_or_absent(is_first ? 0 : details->at_most, tare_log_scale(bounds.high, scale));
}

/* A count that may be all probes is no measurement. */
static void add_bounds(struct tare_counter *counter, struct tare_bounds bounds, int64_t scale)
{
    if (bounds.low == bounds.high)
        return;
    tare_log_add_bounds(counter, bounds, scale);
    if (!tare_is_swamped(&bounds) || counter->details.at_most == TARE_ABSENT)
        return;
    counter->status = TARE_STATUS_ESTIMATED;
    counter->coverage = 1;
    counter->low = 0;
    counter->high = counter->details.at_most;
    counter->total = counter->total < 0 ? 0 : counter->total;
}

static void add_value(const struct builder *builder, struct tare_scope *scope,
                      const struct tare_log_value *value, size_t index)
{
    struct tare_log_view view = builder->views[index];
    int64_t total = tare_log_scale(value->net, view.scale);
    if (!view.unavailable && (scope->count == 0 || total == TARE_ABSENT))
        view.unavailable = scope->count ? "too large" : "no call of it ended";
    if (value->may_have_wrapped) {
        view.unavailable = "its 32-bit counter may have wrapped";
        tare_finding_add(builder->profile, TARE_FINDING_PERF_COUNTER_UNREAD, scope,
                         "\"%s\" went unread for more than 2^32 cycles, and may have wrapped.",
                         scope->name);
    }
    struct tare_counter *counter =
        tare_log_add_counter(builder->profile, scope, view, builder->run->counters[index].region);
    if (!counter)
        return;
    if (value->raw < 0 && value->raw != TARE_ABSENT) {
        withhold_backwards(builder, scope, counter);
        return;
    }
    counter->raw = tare_log_scale(value->raw, view.scale);
    counter->total = total;
    add_bounds(counter, value->bounds, view.scale);
    counter->spread.mean = (double)counter->total / (double)scope->count;
    if (value->min != TARE_ABSENT) {
        add_spread(counter, value, (double)scope->count, (double)view.scale);
        add_bins(builder, scope, counter, value, view.scale);
    }
}

/* In a task, the first counter is its running time. This adds the time when other tasks ran. */
static void add_elapsed(const struct builder *builder, struct tare_scope *scope,
                        const struct tare_log_region *region)
{
    int64_t away = region->away;
    struct tare_log_view view = builder->views[0];
    const struct tare_counter *running =
        view.identity.key ? tare_counter_find(scope, view.identity.key) : NULL;
    int64_t total = running ? tare_add_or_absent(running->total, tare_log_scale(away, view.scale))
                            : TARE_ABSENT;
    if (total == TARE_ABSENT)
        return;
    view.identity.key = tare_profile_printf(builder->profile, "elapsed-%s", running->key);
    struct tare_counter *elapsed =
        tare_log_add_counter(builder->profile, scope, view, (struct tare_log_cost){NAN, NAN});
    if (!elapsed)
        return;
    elapsed->total = total;
    struct tare_bounds bounds = region->values[0].bounds;
    if (!__builtin_add_overflow(bounds.high, away, &bounds.high))
        add_bounds(elapsed, (struct tare_bounds){bounds.low + away, bounds.high}, view.scale);
    elapsed->spread.mean = (double)total / (double)scope->count;
}

static struct tare_scope *parent_of(struct builder *builder, const struct tare_log_region *region)
{
    struct tare_scope *parent = builder->scopes[region->parent];
    int depth = 0;
    for (const struct tare_scope *above = parent; above; above = above->parent)
        depth++;
    if (parent && depth <= DEEPEST)
        return parent;
    if (!builder->lost)
        builder->lost =
            tare_scope_add(builder->profile, builder->command, TARE_KIND_REGION, "(lost line)");
    return builder->lost;
}

static void add_region(struct builder *builder, const struct tare_log_region *region)
{
    struct tare_scope *scope = builder->scopes[region->id] = tare_scope_add(
        builder->profile, parent_of(builder, region), TARE_KIND_REGION, region->name);
    if (!scope)
        return;
    scope->count = region->calls;
    for (size_t i = 0; i < builder->run->counter_count; i++)
        if (builder->views[i].identity.key)
            add_value(builder, scope, &region->values[i], i);
    if (region->has_tasks)
        add_elapsed(builder, scope, region);
    if (region->open)
        scope->details.open_calls = region->open;
    if (region->unclosed)
        tare_finding_add(builder->profile, TARE_FINDING_BARE_LEFT_OPEN, scope,
                         "\"%s\" was left open in %s of its calls, which are not counted.",
                         region->name, tare_number_count(region->unclosed).text);
}

static int64_t children_total(const struct tare_scope *scope, const struct tare_counter *counter)
{
    int64_t sum = 0;
    for (const struct tare_scope *child = scope->first_child; child; child = child->next_sibling) {
        const struct tare_counter *part = tare_counter_find(child, counter->key);
        sum = tare_add_or_absent(sum, part ? part->total : TARE_ABSENT);
    }
    return sum;
}

/* These need every region's line, and regions that nest: CFU Playground's counters may overlap. */
static void split_counts(const struct builder *builder)
{
    const struct tare_log_run *run = builder->run;
    for (const struct tare_log_region *region = run->regions; region; region = region->next) {
        const struct tare_scope *scope = builder->scopes[region->id];
        for (size_t i = 0; scope && !run->is_damaged && !region->open && i < scope->counter_count;
             i++)
            scope->counters[i]->self =
                minus(scope->counters[i]->total, children_total(scope, scope->counters[i]));
    }
    for (size_t i = 0; run->total && i < run->counter_count; i++) {
        const char *key = builder->views[i].identity.key;
        struct tare_counter *counter = key ? tare_counter_find(builder->command, key) : NULL;
        if (!counter || counter->total == TARE_ABSENT || (!run->regions && !run->last_layer))
            continue;
        int64_t net = tare_log_scale(run->total->values[i].net, builder->views[i].scale);
        counter->breakdown.probes = minus(counter->total, net);
        counter->breakdown.regions =
            run->is_damaged ? TARE_ABSENT : children_total(builder->command, counter);
        counter->breakdown.outside = minus(net, counter->breakdown.regions);
    }
}

static void judge_wraps(const struct builder *builder, const struct tare_log_counter *counter,
                        int64_t total)
{
    struct tare_profile *profile = builder->profile;
    struct tare_scope *command = builder->command;
    if (counter->health == TARE_LOG_UNTENDED)
        tare_finding_add(profile, TARE_FINDING_TICK_NEVER_CALLED, command,
                         "%s wraps every %s ticks and tare_bare_tick() was never called, so any "
                         "longer stretch between probes lost whole periods.",
                         counter->origin, tare_number_count(counter->period).text);
    else if (counter->health == TARE_LOG_LAPPED)
        tare_finding_add(profile, TARE_FINDING_TICK_CALLED_LATE, command,
                         "%s went unread for more than its period of %s ticks. One wrap was "
                         "counted, and any more were lost.",
                         counter->origin, tare_number_count(counter->period).text);
    else if (counter->health == TARE_LOG_DISTURBED)
        tare_finding_add(profile, TARE_FINDING_TIMER_REPROGRAMMED, command,
                         "%s was reprogrammed during the run, so counts across that moment are "
                         "wrong.",
                         counter->origin);
    else if (counter->health == TARE_LOG_ZEROED)
        tare_finding_add(profile, TARE_FINDING_COUNTER_ZEROED, command,
                         "%s was set back during the run. It is taken to have been zeroed, so what "
                         "it had counted since the last probe is lost.",
                         counter->origin);
    else if (!counter->origin && counter->period && builder->run->regions &&
             total >= counter->period)
        tare_finding_add(profile, TARE_FINDING_NARROW_COUNTERS, command,
                         "The run took %s cycles, so its 32-bit counters may have wrapped.",
                         tare_number_count(total).text);
    struct tare_counter *shown = tare_counter_find(command, counter->name);
    if (shown && counter->origin && counter->period > 0)
        tare_detail_set_integer(profile, &shown->details.others, "wraps_after", counter->period);
}

static void judge_counter(const struct builder *builder, size_t index)
{
    struct tare_profile *profile = builder->profile;
    const struct tare_log_run *run = builder->run;
    const struct tare_log_counter *counter = &run->counters[index];
    if (counter->health == TARE_LOG_STUCK)
        tare_finding_add(profile, TARE_FINDING_BARE_COUNTER_STUCK, builder->command,
                         "%s (%s) does not advance.", counter->name, counter->origin);
    else if (counter->replaces)
        tare_finding_add(profile,
                         builder->views[index].identity.unit == TARE_UNIT_TICKS
                             ? TARE_FINDING_REPLACED_BY_TICKS
                             : TARE_FINDING_COUNTER_REPLACED,
                         builder->command, "%s does not advance, so %s was read in its place.",
                         counter->replaces, counter->origin);
    judge_wraps(builder, counter, run->total ? run->total->values[index].raw : 0);
}

static void judge_run(const struct builder *builder)
{
    struct tare_profile *profile = builder->profile;
    struct tare_scope *command = builder->command;
    const struct tare_log_run *run = builder->run;
    if (run->idle)
        command->details.idle_calls = run->idle;
    if (run->strays)
        tare_finding_add(
            profile, TARE_FINDING_BARE_STRAY_ENDS, command,
            "Ends that matched no open region were ignored: %s, the last named \"%s\".",
            tare_number_count(run->strays).text, run->stray);
    if (run->dropped_calls)
        tare_finding_add(profile, TARE_FINDING_BARE_REGIONS_FULL, command,
                         "The region table was full. Calls that count only in their parents: %s.",
                         tare_number_count(run->dropped_calls).text);
    if (run->dropped_layers)
        tare_finding_add(profile, TARE_FINDING_BARE_LAYERS_FULL, command,
                         "The layer table was full. Layers left out after the first %s: %s.",
                         tare_number_count(run->layer_count).text,
                         tare_number_count(run->dropped_layers).text);
    if (run->ignored)
        tare_finding_add(profile, TARE_FINDING_BARE_NO_SUCH_COUNTER, command,
                         "Calls ignored for a counter outside 0 to %" PRId64 ": %s.",
                         run->perf_counters - 1, tare_number_count(run->ignored).text);
}

void tare_log_add_command(struct tare_profile *profile, const struct tare_log_run *run,
                          const char *name)
{
    size_t ids = run->last_region ? (size_t)run->last_region->id + 1 : 1;
    struct builder builder = {.profile = profile,
                              .run = run,
                              .command = tare_scope_add(profile, NULL, TARE_KIND_COMMAND, name),
                              .scopes = tare_profile_alloc(profile, ids, sizeof(void *))};
    if (!builder.command || !builder.scopes)
        return;
    builder.command->count = 1;
    builder.command->details.system = TARE_SYSTEM_FIRMWARE;
    builder.scopes[0] = builder.command;
    for (size_t i = 0; i < run->counter_count; i++) {
        builder.views[i] = tare_log_view(run, i);
        if (builder.views[i].identity.key) {
            add_total(&builder, i);
            judge_counter(&builder, i);
        }
    }
    for (const struct tare_log_region *region = run->regions; region; region = region->next)
        add_region(&builder, region);
    if (run->format == TARE_LOG_TARE)
        split_counts(&builder);
    judge_run(&builder);
}
