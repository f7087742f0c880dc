#include "launch/attach.h"

#include "base/error.h"
#include "base/number.h"
#include "launch/launch.h"
#include "launch/launcher.h"
#include "launch/live/live.h"
#include "launch/plan.h"
#include "model/merge.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_CHECK_NS INT64_C(50000000)
#define NEVER (INT64_MAX / 2)

/* The meter of one cgroup, or the only one. */
struct source {
    const struct tare_cgroup *cgroup;
    struct tare_meter *meter;
    struct tare_meter_reading *first, *previous, *latest;
};

/* One run. Its times are since the command's start. */
struct attachment {
    const struct tare_attach_options *options;
    const struct tare_runner_options *counting;
    struct source sources[TARE_MOST_CGROUPS];
    int source_count;
    struct tare_live *live; /* the regions of running processes, or NULL */
    int64_t look_at;        /* when to read them, lest they end unread */
    bool ticked, over;
    int switches;    /* how many of -D's have been made */
    int64_t periods; /* how many had passed at `previous` */
    int64_t intervals, elapsed, opened;
    int error;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared. */
#define FOR_EACH_SOURCE(name, attachment)             \
    for (struct source *name = (attachment)->sources; \
         name < (attachment)->sources + (attachment)->source_count; name++)
/* NOLINTEND(bugprone-macro-parentheses) */

static int open_source(struct attachment *attachment, const struct tare_cgroup *cgroup,
                       struct tare_meter_options target)
{
    struct source *source = &attachment->sources[attachment->source_count++];
    struct tare_runner_options counting = *attachment->counting;
    source->cgroup = cgroup;
    counting.events = cgroup->events;
    int fd = -1;
    if (cgroup->name && *cgroup->name) {
        if ((fd = tare_cgroup_open(cgroup->name)) < 0)
            return fd;
        target.cgroup = &fd;
    }
    struct tare_plan *plan = calloc(1, sizeof *plan);
    int error = plan ? tare_plan_choose(plan, &counting) : tare_no_memory();
    for (int i = 0; !error && i < plan->events.count; i++) {
        struct tare_event *event = &plan->events.items[i];
        event->optional |= tare_is_unasked(counting.events, event->name);
    }
    if (!error)
        error = tare_meter_open(&source->meter, &plan->events, &target);
    free(plan);
    if (fd >= 0)
        close(fd);
    return error;
}

static int attach(struct attachment *attachment, bool has_command)
{
    const struct tare_attach_options *options = attachment->options;
    struct tare_meter_options target = options->target;
    target.per_thread = options->grain != TARE_BY_NOTHING;
    /* First, so that the command does not inherit the descriptor limit that the meter raises. */
    struct tare_launcher *launcher = NULL;
    int error = has_command ? tare_launcher_get(&launcher) : 0;
    if (launcher && target.from_exec) {
        target.ids = &launcher->pid;
        target.id_count = 1;
    }
    for (int i = 0; !error && i < options->cgroups->count; i++)
        error = open_source(attachment, &options->cgroups->items[i], target);
    if (!error && target.target == TARE_METER_PROCESSES && !options->control->given) {
        attachment->live = tare_live_of_processes(target.ids, target.id_count);
        attachment->look_at = tare_live_read(attachment->live);
        error = attachment->live ? 0 : tare_no_memory();
    }
    return error;
}

/* Better now than after the user has waited and pressed Ctrl-C. */
static int refuse_if_nothing_counts(const struct tare_events *events)
{
    const struct tare_event *refused = NULL;
    for (int i = events->count - 1; i >= 0; i--) {
        if (tare_event_opens(&events->items[i]))
            return 0;
        refused = events->items[i].obstacle ? &events->items[i] : refused;
    }
    return refused ? tare_fail(EINVAL, "cannot count %s: %s", refused->name, refused->reason) : 0;
}

static void note(struct attachment *attachment, int error)
{
    attachment->error = attachment->error ?: error;
}

static void set_paused(struct attachment *attachment, bool paused)
{
    FOR_EACH_SOURCE(source, attachment)
    note(attachment, tare_meter_pause(source->meter, paused));
}

/* The first reading is where intervals and totals begin. */
static void begin(struct attachment *attachment)
{
    FOR_EACH_SOURCE(source, attachment)
    if (!source->first)
        note(attachment, tare_meter_read(source->meter, &source->first));
}

static void read_all(struct attachment *attachment)
{
    FOR_EACH_SOURCE(source, attachment)
    {
        struct tare_meter_reading *spare = source->previous;
        source->previous = source->latest;
        source->latest = spare;
        note(attachment, tare_meter_read(source->meter, &source->latest));
    }
    tare_live_read(attachment->live);
}

static void finish_scope(const struct attachment *attachment, const struct source *source,
                         const struct tare_meter_reading *before, struct tare_profile *profile,
                         struct tare_scope *scope)
{
    if (!source->cgroup->events && !*tare_metrics_text(attachment->counting->metrics))
        tare_sums_add(profile, scope);
    if (source->cgroup->name)
        tare_detail_set_text(profile, &scope->details.others, "cgroup", source->cgroup->name);
    if (scope->kind == TARE_KIND_INTERVAL) {
        scope->start = before->time - source->first->time;
        scope->end = source->latest->time - source->first->time;
        scope->clock = TARE_UNIT_NS;
    }
}

/* Adds the span up to the latest reading, and its parts. */
static void add_span(const struct attachment *attachment, const struct source *source,
                     enum tare_kind kind, const char *name, struct tare_profile *profile,
                     struct tare_profile *parts)
{
    const struct tare_meter_reading *before =
        kind == TARE_KIND_INTERVAL && source->previous ? source->previous : source->first;
    struct tare_scope *scope =
        tare_meter_scope(source->meter, before, source->latest, profile, kind, name);
    if (!scope)
        return;
    size_t first_part = parts->scope_count;
    if (attachment->options->grain)
        tare_parts_add(source->meter, before, source->latest, attachment->options->grain, profile,
                       scope, parts);
    finish_scope(attachment, source, before, profile, scope);
    tare_live_collect(attachment->live, profile, scope);
    for (size_t i = first_part; i < parts->scope_count; i++)
        finish_scope(attachment, source, before, parts, parts->scopes[i]);
}

static void show_interval(struct attachment *attachment)
{
    struct tare_profile *interval = attachment->error ? NULL : tare_profile_new();
    if (!interval)
        return;
    FOR_EACH_SOURCE(source, attachment)
    add_span(attachment, source, TARE_KIND_INTERVAL, "interval", interval, interval);
    if (!interval->incomplete)
        attachment->counting->on_interval(attachment->counting->interval_context, interval);
    tare_profile_free(interval);
    attachment->intervals++;
}

/* Follows -D and --control. Gives the time of the next switch. */
static int64_t steer(struct attachment *attachment, int64_t elapsed)
{
    struct tare_control *control = attachment->options->control;
    if (!attachment->ticked && control->starts_off)
        set_paused(attachment, true);
    attachment->ticked = true;
    if (elapsed >= control->delay_ns)
        begin(attachment);
    int *made = &attachment->switches;
    while (*made < control->switch_count && elapsed >= control->switches[*made])
        set_paused(attachment, (*made)++ % 2);
    enum tare_request request = tare_control_next(control);
    if (request == TARE_REQUEST_ENABLE)
        begin(attachment);
    if (request == TARE_REQUEST_ENABLE || request == TARE_REQUEST_DISABLE)
        set_paused(attachment, request == TARE_REQUEST_DISABLE);
    if (request)
        tare_control_acknowledge(control);
    return *made < control->switch_count ? control->switches[*made] : NEVER;
}

static int64_t earlier(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

static int64_t tick(void *context, int64_t elapsed)
{
    struct attachment *attachment = context;
    const struct tare_runner_options *counting = attachment->counting;
    int64_t period = counting->interval_ns, origin = attachment->options->control->delay_ns;
    int64_t next = steer(attachment, elapsed);
    if (period && (elapsed - origin) / period > attachment->periods) {
        int64_t start = tare_monotonic_ns();
        read_all(attachment);
        show_interval(attachment);
        /* A slow reading skips periods, and does not leave a sliver of one. */
        attachment->periods = (elapsed - origin + tare_monotonic_ns() - start) / period;
        attachment->over = attachment->intervals == counting->interval_count;
    }
    if (counting->timeout_ns && elapsed >= origin + counting->timeout_ns) {
        read_all(attachment);
        attachment->over = true;
    }
    if (attachment->live && !attachment->over) {
        if (elapsed >= attachment->look_at)
            attachment->look_at = elapsed + tare_live_read(attachment->live);
        next = earlier(next, attachment->look_at);
    }
    if (period)
        next = earlier(next, origin + (attachment->periods + 1) * period);
    if (counting->timeout_ns)
        next = earlier(next, origin + counting->timeout_ns);
    return attachment->error || attachment->over ? -1 : next - elapsed;
}

static void count_until_the_end(struct attachment *attachment)
{
    int64_t start = tare_monotonic_ns();
    for (int64_t now = start;; now = tare_monotonic_ns()) {
        int64_t pause = tick(attachment, now - start);
        if (pause < 0 || tare_interrupted() || tare_meter_ended(attachment->sources->meter))
            return;
        tare_wait_readable(-1, attachment->options->control->fd,
                           now + earlier(pause, EXIT_CHECK_NS), 0);
    }
}

static int count(struct attachment *attachment, const struct tare_launch *launch,
                 struct tare_outcome *outcome)
{
    struct tare_watch watch = {.kept_fd = -1,
                               .tick = tick,
                               .context = attachment,
                               .wake_fd = &attachment->options->control->fd};
    int64_t start = tare_monotonic_ns();
    int error = launch->argv
                    ? tare_launch_watched(launch, &watch, outcome, &(struct tare_usage){0})
                    : refuse_if_nothing_counts(tare_meter_events(attachment->sources->meter));
    if (!error && !launch->argv)
        count_until_the_end(attachment);
    if (!error && outcome->started && !attachment->over) {
        begin(attachment);
        read_all(attachment);
        if (attachment->counting->interval_ns)
            show_interval(attachment);
    }
    attachment->elapsed = tare_monotonic_ns() - start;
    return error ? error : attachment->error;
}

static const char *name_of(const struct tare_attach_options *options, const struct source *source,
                           const struct tare_launch *launch, struct tare_profile *profile)
{
    static const char *const kinds[] = {"process", "thread", "CPU"};
    if (options->target.from_exec)
        return tare_launch_name(profile, launch);
    if (source->cgroup->name && *source->cgroup->name)
        return tare_profile_printf(profile, "cgroup %s%s%s", source->cgroup->name,
                                   options->list ? " on CPU " : "", options->list ?: "");
    return options->list
               ? tare_profile_printf(profile, "%s %s", kinds[options->target.target], options->list)
               : "all CPUs";
}

static void explain_control(const struct attachment *attachment, struct tare_profile *profile)
{
    const struct tare_control *control = attachment->options->control;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a run that is concluded was read */
    int64_t counted = attachment->sources->latest->counted - attachment->sources->first->counted;
    if (control->given)
        tare_finding_add(profile, tare_severe_if(!counted, TARE_FINDING_PARTLY_COUNTED), NULL,
                         "Counting was on for %s of %s, and every figure covers only that.%s",
                         tare_number((double)counted, TARE_UNIT_NS).text,
                         tare_number((double)attachment->elapsed, TARE_UNIT_NS).text,
                         attachment->options->target.from_exec
                             ? " Regions, user-time, system-time and peak-rss, which cover whole "
                               "runs, are left out."
                             : "");
    if (control->ignored[0])
        tare_finding_add(profile, TARE_FINDING_REQUEST_IGNORED, NULL,
                         "The request '%s' changed nothing.", control->ignored);
}

static int conclude(struct attachment *attachment, const struct tare_launch *launch,
                    const struct tare_outcome *outcome, struct tare_profile *profile)
{
    const struct tare_attach_options *options = attachment->options;
    struct tare_profile *parts = tare_profile_new();
    if (!parts)
        return tare_no_memory();
    FOR_EACH_SOURCE(source, attachment)
    {
        add_span(attachment, source, TARE_KIND_COMMAND, name_of(options, source, launch, profile),
                 profile, parts);
        const struct tare_events *events = tare_meter_events(source->meter);
        tare_events_explain(events->items, events->count, profile);
    }
    explain_control(attachment, profile);
    tare_live_explain(attachment->live, profile);
    if (options->target.from_exec)
        tare_outcome_explain(outcome, profile);
    int error = profile->incomplete ? tare_no_memory() : 0;
    if (!*options->parts) {
        *options->parts = parts;
        return error;
    }
    if (!error && !outcome->interrupted)
        error = tare_profile_merge(*options->parts, parts);
    tare_profile_free(parts);
    return error;
}

struct runner {
    struct tare_runner base;
    const struct tare_attach_options *options;
    struct tare_runner_options counting;
};

static int run(struct tare_runner *base, const struct tare_launch *launch,
               struct tare_outcome *outcome, struct tare_profile **profile)
{
    const struct runner *runner = (struct runner *)base;
    const struct tare_runner_options *counting = &runner->counting;
    struct attachment attachment = {.options = runner->options, .counting = counting};
    *outcome = (struct tare_outcome){.started = true};
    *profile = NULL;
    int error = counting->before_launch ? counting->before_launch(counting->context) : 0;
    error = error ?: attach(&attachment, launch->argv) ?: count(&attachment, launch, outcome);
    if (!error && outcome->started) {
        *profile = tare_profile_new();
        error = *profile ? conclude(&attachment, launch, outcome, *profile) : tare_no_memory();
    }
    FOR_EACH_SOURCE(source, &attachment)
    {
        tare_meter_reading_free(source->first);
        tare_meter_reading_free(source->previous);
        tare_meter_reading_free(source->latest);
        tare_meter_close(source->meter);
    }
    tare_live_close(attachment.live);
    return error;
}

static void close_runner(struct tare_runner *runner)
{
    free(runner);
}

int tare_attach_open(struct tare_runner **opened, const struct tare_attach_options *options,
                     const struct tare_runner_options *counting)
{
    struct runner *runner = malloc(sizeof *runner);
    if (!runner)
        return tare_no_memory();
    *runner = (struct runner){{.run = run, .close = close_runner}, options, *counting};
    *opened = &runner->base;
    return 0;
}
