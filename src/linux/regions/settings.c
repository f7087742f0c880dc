/* The TARE_ variables. A bad one cannot stop the host program, so it becomes a finding. */
#include "base/ascii.h"
#include "base/error.h"
#include "base/pages.h"
#include "linux/events/cpu.h"
#include "linux/regions/process.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define HARDWARE_EVENTS "{instructions:u,cycles:u},branch-misses:u,cache-misses:u,"
#define SOFTWARE_EVENTS "task-clock,page-faults,context-switches"

const char *tare_setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static bool is_off(const char *value)
{
    return value && (!strcasecmp(value, "off") || !strcmp(value, "0"));
}

enum tare_mode tare_process_mode(void)
{
    static enum tare_mode known;
    enum tare_mode mode = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (mode == TARE_MODE_UNKNOWN) {
        mode = is_off(tare_setting("TARE_REGIONS")) ? TARE_MODE_OFF
               : tare_setting("TARE_SIMULATE")      ? TARE_MODE_SIMULATED
                                                    : TARE_MODE_COUNTING;
        __atomic_store_n(&known, mode, __ATOMIC_RELAXED);
    }
    return mode;
}

static void complain(struct tare_process *process, const char *name, const char *cause)
{
    char *text = process->model.complaint;
    size_t used = strlen(text);
    snprintf(text + used, sizeof process->model.complaint - used, "%s%s: %s", used ? "; " : "",
             name, cause);
}

static int64_t whole_number(struct tare_process *process, const char *name, int64_t least)
{
    const char *text = tare_setting(name);
    if (!text)
        return least;
    char *end;
    long long value = strtoll(text, &end, 10);
    if (!*end && value >= least && value <= 1000000000)
        return value;
    tare_set_error("'%s' is not a whole number from %d to 1000000000", text, (int)least);
    complain(process, name, tare_last_error());
    return least;
}

static bool has_value(struct tare_process *process, const char *name, const char *usual,
                      const char *other)
{
    const char *text = tare_setting(name);
    if (text && strcasecmp(text, usual) != 0 && strcasecmp(text, other) != 0) {
        tare_set_error("'%s' is neither %s nor %s", text, usual, other);
        complain(process, name, tare_last_error());
    }
    return text && !strcasecmp(text, other);
}

/* What the settings ask for. Parsing it may call malloc and dlopen, so that is done at load, and
 * again by the first probe only if the program has changed the variables since. */
static struct {
    char key[2048];
    struct tare_metrics *metrics;
    struct tare_events *events;
} asked;

static bool parse(struct tare_process *process, const char *metrics, bool own_events)
{
    const char *text = own_events ? tare_setting("TARE_EVENTS") : NULL;
    metrics = metrics && *metrics ? metrics : tare_setting("TARE_METRICS");
    char key[sizeof asked.key];
    snprintf(key, sizeof key, "%d%s\n%s", own_events, text ? text : "", metrics ? metrics : "");
    if (asked.events && !strcmp(key, asked.key))
        return true;
    memcpy(asked.key, key, sizeof key);
    tare_pages_free(asked.events);
    tare_metrics_free(asked.metrics);
    asked.metrics = NULL;
    process->model.complaint[0] = '\0';
    if (!(asked.events = tare_pages_take(sizeof *asked.events)))
        return false;

    if (metrics && tare_metrics_parse(&asked.metrics, metrics) < 0)
        complain(process, "TARE_METRICS", tare_last_error());
    if (text && tare_events_parse(asked.events, text, TARE_PRIVILEGE_ALL) < 0)
        complain(process, "TARE_EVENTS", tare_last_error());
    const char *needed = own_events ? tare_metrics_events(asked.metrics) : "";
    if (*needed && tare_events_parse(asked.events, needed, TARE_PRIVILEGE_ALL) < 0)
        complain(process, "TARE_METRICS", tare_last_error());
    return true;
}

void tare_settings_prepare(struct tare_process *process)
{
    const char *store = tare_setting("TARE_STORE");
    const struct tare_arena_header *header = store ? tare_arena_announce(store) : NULL;
    const char *metrics = header && header->metrics[0] ? header->metrics : NULL;
    if (!process->ready && (metrics || tare_setting("TARE_METRICS") || tare_setting("TARE_EVENTS")))
        parse(process, metrics, !header || !header->has_events);
}

static void add_defaults(struct tare_events *events, bool clocks_only)
{
    if (tare_events_parse(events, clocks_only ? SOFTWARE_EVENTS : HARDWARE_EVENTS SOFTWARE_EVENTS,
                          TARE_PRIVILEGE_ALL) == 0)
        for (int i = 0; i < events->count; i++)
            events->items[i].optional = true;
}

/* Those that a clock or getrusage() gives still get a column. */
static void forbid_opening(struct tare_events *events)
{
    events->turns = 0;
    for (int i = 0; i < events->count; i++)
        if (events->items[i].kind == TARE_EVENT_PERF)
            tare_event_obstruct(&events->items[i], TARE_OBSTACLE_NO_SUCH_EVENT,
                                "TARE_READ=clock opens no perf events");
}

static void take_events(const struct tare_arena_header *header, struct tare_events *events)
{
    memcpy(events, &header->events,
           offsetof(struct tare_events, items) +
               (size_t)header->events.count * sizeof events->items[0]);
}

static struct tare_quotient as_quotient(const struct tare_bound_metric *ratio)
{
    for (int way = 0; __builtin_popcountll(ratio->inputs) == 2 && way < 2; way++) {
        int low = __builtin_ctzll(ratio->inputs), high = 63 - __builtin_clzll(ratio->inputs);
        int over = way ? low : high, under = way ? high : low;
        /* No other formula of + - * / will agree with one at such unrelated points. */
        static const double points[][2] = {{1, 1}, {3, 7e12}, {1.1e13, 13}, {0, 5}};
        double values[TARE_MAX_COLUMNS], factor = 0;
        bool agrees = true;
        for (size_t i = 0; i < TARE_COUNT_OF(points); i++) {
            values[over] = points[i][0];
            values[under] = points[i][1];
            double value = tare_metric_evaluate(ratio, values);
            factor = i ? factor : value;
            agrees &= fabs(value - factor * values[over] / values[under]) <= 1e-12 * fabs(value);
        }
        if (agrees)
            return (struct tare_quotient){factor / TARE_RATIO_UNIT, over, under};
    }
    return (struct tare_quotient){0};
}

static void bind_ratios(struct tare_process *process)
{
    struct tare_process_record *model = &process->model;
    struct tare_identity columns[TARE_MAX_COLUMNS] = {{"wall-time", "wall-time", TARE_PRIVILEGE_ALL,
                                                       TARE_COVERS_THREAD, TARE_SOURCE_CLOCK,
                                                       TARE_UNIT_NS, NULL}};
    for (int i = 1; i < model->columns.count; i++)
        columns[i] =
            tare_event_identity(&model->events[model->columns.event[i]], TARE_COVERS_THREAD);
    model->ratio_count = (int)tare_metrics_bind(
        process->metrics, columns, (size_t)model->columns.count, process->ratios, TARE_MAX_RATIOS);
    for (int i = 0; i < model->ratio_count; i++) {
        memcpy(model->ratio_keys[i], process->ratios[i].key, sizeof model->ratio_keys[i]);
        process->quotients[i] = as_quotient(&process->ratios[i]);
    }
}

bool tare_settings_read(struct tare_process *process)
{
    const struct tare_arena_header *header = process->arena.header;
    struct tare_process_record *model = &process->model;
    if (!parse(process, header->metrics, !header->has_events))
        return false;
    struct tare_events *events = asked.events;
    process->metrics = asked.metrics;
    const char *way = tare_setting("TARE_READ");
    bool clocks_only = way && !strcasecmp(way, "clock");
    if (header->has_events)
        take_events(header, events);
    else if (events->count == 0)
        add_defaults(events, clocks_only);
    if (clocks_only)
        forbid_opening(events);
    else if (!header->has_events || header->user != geteuid())
        tare_events_check(events);
    if (!clocks_only && !header->has_events)
        tare_events_plan(events, 1);
    model->own_events = !header->has_events || header->user != geteuid();
    tare_columns_assign(&model->columns, events);
    model->columns.pinned = header->pinned;
    model->columns.clocks_only = clocks_only;
    model->columns.system_calls =
        !clocks_only && has_value(process, "TARE_READ", "auto", "syscall");
    has_value(process, "TARE_REGIONS", "on", "1");
    process->trace_calls = whole_number(process, "TARE_TRACE", 0);
    process->sample_one_in = whole_number(process, "TARE_SAMPLE", 1);

    size_t size = (size_t)events->count * sizeof events->items[0];
    model->event_count = events->count;
    model->events = tare_arena_take(&process->arena, size + 1);
    if (model->events) {
        memcpy(model->events, events->items, size);
        bind_ratios(process);
    }
    tare_pages_free(events);
    asked.events = NULL;
    return model->events;
}

int64_t tare_rank(void)
{
    /* Slurm's comes last, since mpirun inherits that of its batch script. */
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                        "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};
    for (size_t i = 0; i < TARE_COUNT_OF(names); i++) {
        const char *text = tare_setting(names[i]);
        char *end;
        long rank = text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && rank <= INT_MAX && !*end)
            return rank;
    }
    return TARE_ABSENT;
}
