#include "launch/attach.h"

#include "base/error.h"
#include "launch/launch.h"
#include "launch/launcher.h"
#include "launch/plan.h"

#include <stdlib.h>
#include <string.h>

#define EXIT_CHECK_NS INT64_C(50000000)

struct attachment {
    const struct tare_attach_options *options;
    struct tare_meter *meter;
    struct tare_meter_reading *first, *previous, *latest;
    int64_t intervals; /* how many periods had passed at `previous` */
    int error;
};

static int attach(struct attachment *attachment)
{
    const struct tare_attach_options *options = attachment->options;
    struct tare_plan *plan = calloc(1, sizeof *plan);
    int error = plan ? tare_plan_choose(plan, options->counting) : tare_no_memory();
    for (int i = 0; !error && i < plan->events.count; i++) {
        struct tare_event *event = &plan->events.items[i];
        event->optional |= tare_is_unasked(options->counting->events, event->name);
    }
    if (!error)
        error = tare_meter_open(&attachment->meter, &plan->events, &options->target);
    free(plan);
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

static void add_sum(struct tare_profile *profile, struct tare_scope *scope,
                    const struct tare_counter *user, const struct tare_counter *kernel)
{
    struct tare_identity identity = tare_counter_identity(user);
    identity.key = identity.event;
    identity.privilege = TARE_PRIVILEGE_ALL;
    struct tare_counter *sum = tare_counter_add(profile, scope, identity);
    if (!sum || user->status != TARE_STATUS_MEASURED || kernel->status != TARE_STATUS_MEASURED) {
        tare_counter_withhold(profile, sum,
                              kernel->reason ? kernel->reason : "its parts were not counted whole");
        return;
    }
    sum->total = user->total + kernel->total;
    double total = (double)sum->total;
    sum->spread = (struct tare_spread){total, NAN, total, total, total, total, NAN};
    if (user->sample_count)
        tare_sample_add(profile, sum, sum->total);
}

/* The default set counts user and kernel apart, and shows their sum too. */
static void add_sums(struct tare_profile *profile, struct tare_scope *scope)
{
    for (size_t i = 1, count = scope->counter_count; i < count; i++) {
        const struct tare_counter *user = scope->counters[i - 1], *kernel = scope->counters[i];
        if (user->privilege == TARE_PRIVILEGE_USER && kernel->privilege == TARE_PRIVILEGE_KERNEL &&
            !strcmp(user->event, kernel->event))
            add_sum(profile, scope, user, kernel);
    }
}

static struct tare_profile *profile_since(const struct attachment *attachment,
                                          const struct tare_meter_reading *before,
                                          enum tare_kind kind, const char *name)
{
    struct tare_profile *profile = tare_profile_new();
    struct tare_scope *scope = profile ? tare_meter_scope(attachment->meter, before,
                                                          attachment->latest, profile, kind, name)
                                       : NULL;
    if (!scope) {
        tare_profile_free(profile);
        return NULL;
    }
    const struct tare_runner_options *counting = attachment->options->counting;
    if (!counting->events && !*tare_metrics_text(counting->metrics))
        add_sums(profile, scope);
    return profile;
}

static void show_interval(const struct attachment *attachment)
{
    struct tare_profile *interval =
        profile_since(attachment, attachment->previous ? attachment->previous : attachment->first,
                      TARE_KIND_INTERVAL, "interval");
    const struct tare_runner_options *counting = attachment->options->counting;
    if (interval)
        counting->on_interval(counting->interval_context, interval);
    tare_profile_free(interval);
}

static int64_t tick(void *context, int64_t elapsed)
{
    struct attachment *attachment = context;
    int64_t period = attachment->options->counting->interval_ns;
    if (!attachment->first) {
        attachment->error = tare_meter_read(attachment->meter, &attachment->first);
    } else if (period && elapsed / period > attachment->intervals) {
        int64_t start = tare_monotonic_ns();
        attachment->error = tare_meter_read(attachment->meter, &attachment->latest);
        if (!attachment->error)
            show_interval(attachment);
        struct tare_meter_reading *spare = attachment->previous;
        attachment->previous = attachment->latest;
        attachment->latest = spare;
        /* A slow reading skips periods, and does not leave a sliver of one. */
        attachment->intervals = (elapsed + tare_monotonic_ns() - start) / period;
    }
    if (attachment->error)
        return -1;
    return period ? (attachment->intervals + 1) * period - elapsed : INT64_MAX / 2;
}

static void count_until_the_end(struct attachment *attachment)
{
    int64_t start = tare_monotonic_ns();
    for (int64_t now = start;; now = tare_monotonic_ns()) {
        int64_t pause = tick(attachment, now - start);
        if (pause < 0 || tare_interrupted() || tare_meter_ended(attachment->meter))
            return;
        tare_wait_readable(-1, now + (pause < EXIT_CHECK_NS ? pause : EXIT_CHECK_NS), 0);
    }
}

static int count(struct attachment *attachment, struct tare_outcome *outcome)
{
    const struct tare_launch *launch = attachment->options->launch;
    struct tare_watch watch = {.kept_fd = -1, .tick = tick, .context = attachment};
    int error = launch->argv ? tare_launch_watched(launch, &watch, outcome, &(struct tare_usage){0})
                             : refuse_if_nothing_counts(tare_meter_events(attachment->meter));
    if (!error && !launch->argv)
        count_until_the_end(attachment);
    return error ? error : attachment->error;
}

static int conclude(struct attachment *attachment, struct tare_profile **profile)
{
    const struct tare_attach_options *options = attachment->options;
    int error = tare_meter_read(attachment->meter, &attachment->latest);
    if (error)
        return error;
    if (options->counting->interval_ns)
        show_interval(attachment);
    *profile = profile_since(attachment, attachment->first, TARE_KIND_COMMAND, "all CPUs");
    if (!*profile)
        return tare_no_memory();
    const char *what = options->target.target == TARE_METER_PROCESSES ? "process"
                       : options->target.target == TARE_METER_THREADS ? "thread"
                                                                      : "CPU";
    if (options->list)
        (*profile)->first_root->name = tare_profile_printf(*profile, "%s %s", what, options->list);
    const struct tare_events *events = tare_meter_events(attachment->meter);
    tare_events_explain(events->items, events->count, *profile);
    return 0;
}

int tare_attach(const struct tare_attach_options *options, struct tare_outcome *outcome,
                struct tare_profile **profile)
{
    struct attachment attachment = {.options = options};
    *outcome = (struct tare_outcome){.started = true};
    /* First, so that the command does not inherit the descriptor limit that the meter raises. */
    int error = options->launch->argv ? tare_launcher_get(&(struct tare_launcher *){NULL}) : 0;
    if (!error)
        error = attach(&attachment);
    if (!error)
        error = count(&attachment, outcome);
    if (!error && outcome->started)
        error = conclude(&attachment, profile);
    tare_meter_reading_free(attachment.first);
    tare_meter_reading_free(attachment.previous);
    tare_meter_reading_free(attachment.latest);
    tare_meter_close(attachment.meter);
    return error;
}
