/* `perf stat`: a command or each cgroup, with its intervals as children and its CPUs as threads. */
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
    {"task-clock", "task-clock-msecs", TARE_SOURCE_SOFTWARE, true},
    {"cpu-clock", "cpu-clock-msecs", TARE_SOURCE_SOFTWARE, true},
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
    const struct tare_perf_row *first, *last; /* of the latest interval */
    long double scale;
    struct sum whole, interval;
    bool in_interval;
    size_t intervals; /* that have a row for it */
};

struct run {
    const char *name;
    struct tare_profile *profile;
    struct tare_scope *command;
    struct column columns[MOST_EVENTS];
    size_t column_count;
    struct tare_name_table places; /* numbered as the command's threads are */
    int64_t interval_start;
    size_t intervals;
};

/* Cuts the modifiers off `event`: cycles:u, cpu/cycles/u or cpu/cycles:u/. */
static enum tare_privilege take_privilege(char *event)
{
    static const char letters[] = "ukhpPGHISDWebRX";
    char *mark = strrchr(event, ':'), *slash = strrchr(event, '/');
    char *modifiers = mark ? mark + 1 : slash ? slash + 1 : NULL;
    size_t size = modifiers ? strspn(modifiers, letters) : 0;
    bool is_inside = size && modifiers + size == slash && !slash[1 + strspn(slash + 1, letters)];
    if (!modifiers || (modifiers[size] && !is_inside))
        return TARE_PRIVILEGE_ALL;
    bool user = strchr(modifiers, 'u'), kernel = strchr(modifiers, 'k');
    bool hypervisor = strchr(modifiers, 'h');
    memcpy(mark ?: modifiers, is_inside ? "/" : "", 1 + is_inside);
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
        .covers = row->cgroup || (row->place ? !row->is_thread : row->is_system_wide)
                      ? TARE_COVERS_CPU
                      : TARE_COVERS_PROCESS,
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
                 {"us", TARE_UNIT_NS, 1000},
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
    /* A table has no running times, so there its rows weigh the same. */
    double running = isnan(row->running) ? row->coverage : row->running;
    sum->running += running;
    /* perf rounds what is below 0.005% to 0.00. */
    sum->enabled += isnan(row->running) ? 1 : running / fmax(row->coverage, 0.00005);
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
    run->intervals++;
    scope->start = run->interval_start;
    scope->end = run->interval_start = llround(seconds * 1e9);
    for (struct column *column = run->columns; column < run->columns + run->column_count;
         column++) {
        if (column->in_interval)
            set_counter(
                run->profile,
                tare_counter_add(run->profile, scope, tare_counter_identity(column->counter)),
                &column->interval);
        column->intervals += column->in_interval;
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
    if (column->last && !same_time(column->last, row))
        column->first = row;
    column->last = row;
    if (repeated)
        return 0;

    long double value = row->value * column->scale;
    if ((column->whole.value + value) * fmax(1, (double)row->runs) >= 9e18L ||
        row->running >= 0x1p63 || row->time >= 9e9)
        return tare_fail(ERANGE, "%s:%zu: a number does not fit 64 bits", run->name, row->line);
    add_to_sum(&column->whole, row, value);
    add_to_sum(&column->interval, row, value);
    column->in_interval = true;
    return row->place && !is_clock && !isnan(value) ? add_to_place(run, row, column, value) : 0;
}

/* With -r, perf gives a mean and its standard error. Only its table says of how many runs. */
static void spread_over_runs(struct tare_counter *counter, const struct tare_perf_row *row)
{
    if (!row->place)
        counter->details.standard_error_percent = row->standard_error;
    if (row->runs < 2)
        return;
    double mean = counter->spread.mean, error = counter->details.standard_error_percent;
    counter->total *= row->runs;
    counter->sample_count = 0;
    counter->spread = TARE_NO_SPREAD;
    counter->spread.mean = mean;
    /* 0.00% is rounded. */
    if (!isnan(error))
        counter->spread.stddev = mean * fmax(error, 0.005) / 100 * sqrt((double)row->runs);
}

static void close_run(struct run *run)
{
    for (size_t i = 0; i < run->column_count; i++) {
        struct column *column = &run->columns[i];
        /* perf leaves out only threads that counted nothing. */
        column->whole.has_gap |= column->intervals < run->intervals && !column->first->is_thread;
        set_counter(run->profile, column->counter, &column->whole);
        if (column->counter->total != TARE_ABSENT)
            spread_over_runs(column->counter, column->first);
    }
    for (size_t i = 0; i < run->command->thread_count; i++) {
        struct tare_row *totals = &run->command->threads[i].totals;
        if (totals->count > run->column_count)
            totals->count = run->column_count;
        for (size_t j = 0; j < totals->count; j++)
            if (totals->values[j] != TARE_ABSENT && run->columns[j].first->runs > 1)
                totals->values[j] *= run->columns[j].first->runs;
    }
}

struct span {
    struct tare_perf_row *rows;
    size_t count;
};

/* `clocks` are the times under a table, which hold for each of its cgroups. */
static int read_command(const char *name, struct span span, struct span clocks,
                        struct tare_profile *profile)
{
    const struct tare_perf_row *rows = span.rows;
    const char *title = rows->cgroup ? tare_profile_printf(profile, "cgroup %s", rows->cgroup)
                                     : rows->title ?: "perf stat";
    struct run run = {.name = name,
                      .profile = profile,
                      .command = tare_scope_add(profile, NULL, TARE_KIND_COMMAND, title)};
    int result = run.command ? 0 : tare_no_memory();
    bool has_intervals = !isnan(rows[0].time);
    for (size_t i = 0; i < span.count && result == 0; i++) {
        /* --summary repeats what the intervals add up to. */
        if (has_intervals && isnan(rows[i].time))
            continue;
        result = add_row(&run, &rows[i]);
        if (result == 0 && has_intervals &&
            (i + 1 == span.count || !same_time(&rows[i], &rows[i + 1])))
            close_interval(&run, rows[i].time);
    }
    for (size_t i = 0; i < clocks.count && !has_intervals && result == 0; i++)
        result = add_row(&run, &clocks.rows[i]);
    if (result == 0) {
        run.command->count = rows->runs ?: 1;
        if (rows->cgroup)
            tare_detail_set_text(profile, &run.command->details.others, "cgroup", rows->cgroup);
        close_run(&run);
    }
    tare_name_table_free(&run.places);
    return result;
}

/* A hybrid CPU's sum has the line of its first row, and a shorter name. */
static int by_cgroup(const void *left, const void *right)
{
    const struct tare_perf_row *a = left, *b = right;
    return strcmp(a->cgroup ?: "", b->cgroup ?: "")
               ?: (a->line > b->line) - (a->line < b->line)
                      ?: (int)strlen(a->event) - (int)strlen(b->event);
}

static int read_run(const char *name, struct span run, struct tare_profile *profile)
{
    size_t plain = 0, clock_count = 0;
    for (size_t i = 0; i < run.count; i++) {
        plain += !run.rows[i].cgroup;
        clock_count += !run.rows[i].cgroup && tare_ends_with(run.rows[i].event, "-time");
    }
    if (plain < run.count)
        qsort(run.rows, run.count, sizeof *run.rows, by_cgroup);
    struct span clocks = {run.rows,
                          plain < run.count && plain == clock_count && plain <= 3 ? plain : 0};
    int result = 0;
    for (size_t start = clocks.count, end = start; start < run.count && result == 0; start = end) {
        while (end < run.count && tare_same_text(run.rows[end].cgroup, run.rows[start].cgroup))
            end++;
        result = read_command(name, (struct span){run.rows + start, end - start}, clocks, profile);
    }
    return result;
}

static bool same_subject(const struct tare_perf_row *a, const struct tare_perf_row *b)
{
    return tare_same_text(a->event, b->event) && tare_same_text(a->place, b->place) &&
           tare_same_text(a->cgroup, b->cgroup);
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
        result = read_run(name, (struct span){rows->items + start, end - start}, run);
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
    tare_make_plain(input->text);
    struct tare_perf_rows rows = {.texts = tare_profile_new()};
    int result = rows.texts ? tare_perf_rows_read(input->text, &rows) : tare_no_memory();
    if (result == 0 && !rows.items)
        result = tare_fail(EINVAL, "%s: none of its lines is a whole counter from perf stat%s%s",
                           input->name, rows.unread.count ? "; see " : "",
                           rows.unread.count ? tare_unread_lines(&rows.unread).text : "");
    if (result == 0) {
        mark_repeated_runs(rows.items, rows.count);
        result = tare_perf_join_hybrid(&rows) ?: read_runs(input->name, &rows, profile);
    }
    if (result == 0)
        tare_unread_report(&rows.unread, input, profile);
    free(rows.items);
    tare_profile_free(rows.texts);
    return result;
}

const struct tare_importer tare_import_perf_stat = {.recognizes = tare_perf_rows_recognize,
                                                    .read = read_perf_stat};
