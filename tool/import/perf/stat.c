/* `perf stat -x` and `-j`: a command, with its intervals as children and its CPUs as threads. */
#include "analysis/metrics/metrics.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/name_table.h"
#include "import/perf/rows.h"
#include "model/merge.h"
#include "model/summary.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_EVENTS = 256 };

static const struct {
    const char *name, *alias;
    enum tare_source source;
    bool is_time; /* and so blind to privilege */
} known_events[] = {
    {"cycles", "cpu-cycles", TARE_SOURCE_HARDWARE, false},
    {"branches", "branch-instructions", TARE_SOURCE_HARDWARE, false},
    {"stalled-cycles-frontend", "idle-cycles-frontend", TARE_SOURCE_HARDWARE, false},
    {"stalled-cycles-backend", "idle-cycles-backend", TARE_SOURCE_HARDWARE, false},
    {"page-faults", "faults", TARE_SOURCE_SOFTWARE, false},
    {"minor-faults", "", TARE_SOURCE_SOFTWARE, false},
    {"major-faults", "", TARE_SOURCE_SOFTWARE, false},
    {"alignment-faults", "", TARE_SOURCE_SOFTWARE, false},
    {"emulation-faults", "", TARE_SOURCE_SOFTWARE, false},
    {"context-switches", "cs", TARE_SOURCE_SOFTWARE, false},
    {"cgroup-switches", "", TARE_SOURCE_SOFTWARE, false},
    {"cpu-migrations", "migrations", TARE_SOURCE_SOFTWARE, false},
    {"task-clock", "", TARE_SOURCE_SOFTWARE, true},
    {"cpu-clock", "", TARE_SOURCE_SOFTWARE, true},
    {"wall-time", "duration_time", TARE_SOURCE_CLOCK, true},
    {"user-time", "user_time", TARE_SOURCE_CLOCK, true},
    {"system-time", "system_time", TARE_SOURCE_CLOCK, true},
};

struct sum {
    long double value;
    double running, enabled;
    bool counted, supported, has_gap, scaled;
};

/* One event of one run. */
struct column {
    struct tare_counter *counter;
    const struct tare_perf_row *first, *last;
    long double scale;
    struct sum whole, interval;
    bool in_interval;
};

struct run {
    const char *name;
    struct tare_profile *profile;
    struct tare_scope *command;
    struct column columns[MOST_EVENTS];
    size_t column_count;
    struct tare_name_table places; /* numbered as the command's threads are */
    int64_t interval_start;
};

/* Cuts the modifiers off `event`. */
static enum tare_privilege take_privilege(char *event)
{
    char *mark = strrchr(event, ':'), *slash = strrchr(event, '/');
    char *modifiers = mark ? mark + 1 : slash ? slash + 1 : NULL;
    if (!modifiers || modifiers[strspn(modifiers, "ukhpPGHISDWeb")])
        return TARE_PRIVILEGE_ALL;
    bool user = strchr(modifiers, 'u'), kernel = strchr(modifiers, 'k');
    bool hypervisor = strchr(modifiers, 'h');
    *(mark ? mark : modifiers) = '\0';
    if (user != kernel)
        return user ? TARE_PRIVILEGE_USER : TARE_PRIVILEGE_KERNEL;
    return hypervisor && !user ? TARE_PRIVILEGE_HYPERVISOR : TARE_PRIVILEGE_ALL;
}

static struct tare_identity identify(const struct tare_perf_row *row, char *event)
{
    struct tare_identity identity = {
        .key = row->event,
        .event = event,
        .privilege = take_privilege(event),
        .covers = row->place && !row->is_thread ? TARE_COVERS_CPU : TARE_COVERS_PROCESS,
    };
    bool is_tracepoint = strchr(event, ':') && strncmp(event, "mem:", 4) != 0;
    if (is_tracepoint || strncmp(event, "software/", 9) == 0)
        identity.source = TARE_SOURCE_SOFTWARE;
    for (size_t i = 0; *event && i < TARE_COUNT_OF(known_events); i++) {
        if (strcasecmp(event, known_events[i].name) != 0 &&
            strcasecmp(event, known_events[i].alias) != 0)
            continue;
        identity.event = known_events[i].name;
        identity.source = known_events[i].source;
        if (known_events[i].is_time) {
            identity.privilege = TARE_PRIVILEGE_ALL;
            identity.unit = TARE_UNIT_NS;
        }
    }
    return identity;
}

/* Gives what to multiply perf's values by, so that they are whole. */
static long double take_unit(struct tare_profile *profile, const char *unit,
                             struct tare_identity *identity)
{
    static const struct {
        const char *name;
        enum tare_unit unit;
        int scale;
    } units[] = {{"msec", TARE_UNIT_NS, 1000000},
                 {"ns", TARE_UNIT_NS, 1},
                 {"MiB", TARE_UNIT_BYTES, 1 << 20},
                 {"Bytes", TARE_UNIT_BYTES, 1}};
    if (!*unit)
        return 1;
    for (size_t i = 0; i < TARE_COUNT_OF(units); i++) {
        if (strcasecmp(unit, units[i].name) == 0) {
            identity->unit = units[i].unit;
            return units[i].scale;
        }
    }
    identity->key = tare_profile_printf(profile, "%s (micro-%s)", identity->key, unit);
    return 1000000;
}

static bool same_time(const struct tare_perf_row *a, const struct tare_perf_row *b)
{
    return a->time == b->time || (isnan(a->time) && isnan(b->time));
}

static struct column *add_column(struct run *run, const struct tare_perf_row *row, int copies)
{
    struct tare_profile *profile = run->profile;
    char *event = strdup(row->event);
    if (!event)
        return NULL;
    struct tare_identity identity = identify(row, event);
    struct column *column = &run->columns[run->column_count];
    *column = (struct column){.first = row, .scale = take_unit(profile, row->unit, &identity)};
    if (copies)
        identity.key = tare_profile_printf(profile, "%s#%d", identity.key, copies + 1);
    column->counter = tare_counter_add(profile, run->command, identity);
    free(event);
    run->column_count += column->counter != NULL;
    return column->counter ? column : NULL;
}

/* An event that perf was given twice has two columns. With -A its second copy starts over at the
 * first CPU, and otherwise it comes again at the same place. */
static bool has_room_for(const struct column *column, const struct tare_perf_row *row)
{
    if (!same_time(column->last, row))
        return true;
    return !tare_same_text(column->last->place, row->place) &&
           !tare_same_text(column->first->place, row->place);
}

static int find_column(struct run *run, const struct tare_perf_row *row, struct column **found)
{
    int copies = 0;
    for (size_t i = 0; i < run->column_count; i++) {
        *found = &run->columns[i];
        if (strcmp((*found)->first->event, row->event) != 0)
            continue;
        /* Threads are sorted by their counts, so the first may come anywhere. */
        if (row->is_thread || has_room_for(*found, row))
            return 0;
        copies++;
    }
    if (run->column_count == MOST_EVENTS)
        return tare_fail(E2BIG, "%s:%zu: more than %d events", run->name, row->line, MOST_EVENTS);
    *found = add_column(run, row, copies);
    return *found ? 0 : tare_no_memory();
}

static void add_to_sum(struct sum *sum, const struct tare_perf_row *row, long double value)
{
    sum->supported = sum->supported || row->supported;
    if (isnan(value)) {
        /* At 100% the task merely slept. */
        sum->has_gap = sum->has_gap || (row->supported && row->coverage < 1);
        return;
    }
    sum->counted = true;
    sum->scaled = sum->scaled || row->coverage < 1;
    sum->value += value;
    sum->running += row->running;
    /* perf rounds what is below 0.005% to 0.00. */
    sum->enabled += row->running / fmax(row->coverage, 0.00005);
}

static void set_counter(struct tare_profile *profile, struct tare_counter *counter,
                        const struct sum *sum)
{
    if (!counter)
        return;
    bool blind =
        counter->privilege == TARE_PRIVILEGE_USER && sum->value == 0 &&
        (!strcmp(counter->event, "context-switches") || !strcmp(counter->event, "cpu-migrations"));
    if (!sum->supported) {
        tare_counter_withhold(profile, counter, "perf: not supported");
    } else if (!sum->counted || sum->has_gap) {
        tare_counter_withhold(profile, counter,
                              sum->counted ? "perf: not counted in some intervals or places"
                                           : "perf: not counted");
    } else if (blind) {
        tare_counter_withhold(profile, counter, "it happens in the kernel, which perf left out");
    } else {
        tare_sample_add(profile, counter, llroundl(sum->value));
        tare_counter_summarize(profile, counter);
        if (sum->scaled) {
            counter->status = TARE_STATUS_ESTIMATED;
            counter->coverage = sum->enabled > 0 ? sum->running / sum->enabled : 0;
        }
    }
}

static void close_interval(struct run *run, double seconds)
{
    struct tare_scope *scope = tare_scope_add(run->profile, run->command, TARE_KIND_INTERVAL,
                                              tare_profile_printf(run->profile, "%.3f s", seconds));
    if (!scope)
        return;
    scope->count = 1;
    scope->start = run->interval_start;
    scope->end = run->interval_start = llround(seconds * 1e9);
    for (struct column *column = run->columns; column < run->columns + run->column_count;
         column++) {
        if (column->in_interval)
            set_counter(
                run->profile,
                tare_counter_add(run->profile, scope, tare_counter_identity(column->counter)),
                &column->interval);
        column->interval = (struct sum){0};
        column->in_interval = false;
    }
}

static struct tare_thread *find_place(struct run *run, const struct tare_perf_row *row)
{
    uint32_t index = tare_name_number(&run->places, row->place, strlen(row->place));
    if (index < run->command->thread_count)
        return &run->command->threads[index];
    struct tare_thread *thread =
        index == TARE_NO_NAME ? NULL : tare_thread_add(run->profile, run->command);
    if (!thread)
        return NULL;
    const char *dash = strrchr(row->place, '-');
    const char *digits = row->is_thread && dash               ? dash + 1
                         : strncmp(row->place, "CPU", 3) == 0 ? row->place + 3
                                                              : row->place;
    char *end;
    long number = strtol(digits, &end, 10);
    if (end > digits && !*end && number >= 0)
        *(row->is_thread ? &thread->tid : &thread->cpu) = number;
    if (thread->cpu == TARE_ABSENT)
        thread->name = tare_profile_text(run->profile, row->place);
    return thread;
}

static int add_to_place(struct run *run, const struct tare_perf_row *row,
                        const struct column *column, long double value)
{
    struct tare_thread *thread = find_place(run, row);
    if (!thread)
        return tare_no_memory();
    struct tare_row *totals = &thread->totals;
    size_t index = column->counter->index;
    if (index >= totals->count) {
        size_t room = 2 * index + 1;
        int64_t *values = tare_profile_alloc(run->profile, room, sizeof *values);
        if (!values)
            return tare_no_memory();
        for (size_t i = 0; i < room; i++)
            values[i] = i < totals->count ? totals->values[i] : TARE_ABSENT;
        *totals = (struct tare_row){values, room};
    }
    int64_t *total = &totals->values[index];
    *total = (*total == TARE_ABSENT ? 0 : *total) + llroundl(value);
    return 0;
}

static int add_row(struct run *run, const struct tare_perf_row *row)
{
    struct column *column;
    int result = find_column(run, row, &column);
    if (result < 0)
        return result;
    /* perf repeats its own clocks for each core or socket. */
    bool is_clock = column->counter->source == TARE_SOURCE_CLOCK;
    bool repeated = is_clock && column->last && same_time(column->last, row);
    column->last = row;
    if (repeated)
        return 0;

    long double value = row->value * column->scale;
    if (column->whole.value + value >= 9e18L || row->running >= 0x1p63 || row->time >= 9e9)
        return tare_fail(ERANGE, "%s:%zu: a number does not fit 64 bits", run->name, row->line);
    add_to_sum(&column->whole, row, value);
    add_to_sum(&column->interval, row, value);
    column->in_interval = true;
    return row->place && !is_clock && !isnan(value) ? add_to_place(run, row, column, value) : 0;
}

static void close_run(struct run *run)
{
    for (size_t i = 0; i < run->column_count; i++) {
        const struct column *column = &run->columns[i];
        set_counter(run->profile, column->counter, &column->whole);
        /* With -r, perf gives a mean and its standard error, but not how many runs there were. */
        if (column->counter->status != TARE_STATUS_UNAVAILABLE && !column->first->place)
            column->counter->details.standard_error_percent = column->first->standard_error;
    }
    for (size_t i = 0; i < run->command->thread_count; i++)
        if (run->command->threads[i].totals.count > run->column_count)
            run->command->threads[i].totals.count = run->column_count;
}

static int read_run(const char *name, const struct tare_perf_row *rows, size_t count,
                    struct tare_profile *profile)
{
    struct run run = {.name = name,
                      .profile = profile,
                      .command = tare_scope_add(profile, NULL, TARE_KIND_COMMAND, "perf stat")};
    int result = run.command ? 0 : tare_no_memory();
    bool has_intervals = !isnan(rows[0].time);
    for (size_t i = 0; i < count && result == 0; i++) {
        /* --summary repeats what the intervals add up to. */
        if (has_intervals && isnan(rows[i].time))
            continue;
        result = add_row(&run, &rows[i]);
        if (result == 0 && has_intervals && (i + 1 == count || !same_time(&rows[i], &rows[i + 1])))
            close_interval(&run, rows[i].time);
    }
    if (result == 0) {
        run.command->count = 1;
        close_run(&run);
    }
    tare_name_table_free(&run.places);
    return result;
}

static bool same_subject(const struct tare_perf_row *a, const struct tare_perf_row *b)
{
    return tare_same_text(a->event, b->event) && tare_same_text(a->place, b->place);
}

/* Runs that were appended to one file with no heading show as the same lines over again. */
static void mark_repeated_runs(struct tare_perf_row *rows, size_t count)
{
    if (!isnan(rows[0].time)) {
        for (size_t i = 1; i < count; i++)
            if (rows[i].time < rows[i - 1].time || (isnan(rows[i - 1].time) && rows[i].time >= 0))
                rows[i].starts_run = true;
        return;
    }
    size_t period = 1;
    while (period < count && !same_subject(&rows[0], &rows[period]))
        period++;
    for (size_t i = period; i < count; i++)
        if (count % period || !same_subject(&rows[i], &rows[i - period]))
            return;
    for (size_t i = period; i < count; i += period)
        rows[i].starts_run = true;
}

static int read_runs(const char *name, const struct tare_perf_rows *rows,
                     struct tare_profile *profile)
{
    int result = 0;
    for (size_t start = 0, end = 1; start < rows->count && result == 0; start = end++) {
        while (end < rows->count && !rows->items[end].starts_run)
            end++;
        struct tare_profile *run = start ? tare_profile_new() : profile;
        if (!run)
            return tare_no_memory();
        result = read_run(name, rows->items + start, end - start, run);
        if (run == profile)
            continue;
        if (result == 0)
            result = tare_profile_merge(profile, run);
        tare_profile_free(run);
        if (result == 0 && end == rows->count)
            tare_profile_settle(profile);
    }
    return result;
}

static int read_perf_stat(struct tare_input *input, struct tare_profile *profile)
{
    if (strlen(input->text) != input->size)
        return tare_fail(EINVAL, "%s: byte %zu is NUL, which perf stat never writes", input->name,
                         strlen(input->text));
    struct tare_perf_rows rows = {.texts = tare_profile_new()};
    int result =
        rows.texts ? tare_perf_rows_read(input->name, input->text, &rows) : tare_no_memory();
    if (result == 0 && rows.items) {
        mark_repeated_runs(rows.items, rows.count);
        result = read_runs(input->name, &rows, profile);
    }
    free(rows.items);
    tare_profile_free(rows.texts);
    return result;
}

const struct tare_importer tare_import_perf_stat = {.recognizes = tare_perf_rows_recognize,
                                                    .read = read_perf_stat};
