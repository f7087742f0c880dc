/* poop's table: a command for each benchmark. Its counts leave the kernel out, and its figures have
 * three digits. */
#include "base/ascii.h"
#include "base/error.h"
#include "import/hyperfine.h"
#include "import/text.h"

#include <stdlib.h>

static const struct measurement {
    const char *name, *key, *event;
    enum tare_source source;
    enum tare_unit unit;
} measurements[] = {
    {"wall_time", "wall-time", NULL, TARE_SOURCE_CLOCK, TARE_UNIT_NS},
    {"peak_rss", "peak-rss", NULL, TARE_SOURCE_SOFTWARE, TARE_UNIT_BYTES},
    {"cpu_cycles", "cycles:u", "cycles", TARE_SOURCE_HARDWARE, TARE_UNIT_COUNT},
    {"instructions", "instructions:u", "instructions", TARE_SOURCE_HARDWARE, TARE_UNIT_COUNT},
    {"cache_references", "cache-references:u", "cache-references", TARE_SOURCE_HARDWARE,
     TARE_UNIT_COUNT},
    {"cache_misses", "cache-misses:u", "cache-misses", TARE_SOURCE_HARDWARE, TARE_UNIT_COUNT},
    {"branch_misses", "branch-misses:u", "branch-misses", TARE_SOURCE_HARDWARE, TARE_UNIT_COUNT},
};

struct figure {
    double value, step;
};

/* Reads "12.4ms", and passes the sign that follows it. */
static bool take_figure(const char **text, struct figure *figure)
{
    static const struct {
        const char *name;
        double size;
    } units[] = {{"", 1},         {"ns", 1},      {"us", 1e3}, {"ms", 1e6},  {"s", 1e9},
                 {"ks", 1e12},    {"K", 1e3},     {"M", 1e6},  {"G", 1e9},   {"T", 1e12},
                 {"KB", 1e3},     {"MB", 1e6},    {"GB", 1e9}, {"TB", 1e12}, {"KiB", 0x1p10},
                 {"MiB", 0x1p20}, {"GiB", 0x1p30}};
    long double value, step;
    const char *unit = tare_scan_number(*text + strcspn(*text, "0123456789"), '.', &value, &step);
    size_t size = unit ? strcspn(unit, " \t") : 0;
    for (size_t i = 0; unit && i < TARE_COUNT_OF(units); i++) {
        if (!tare_spells(unit, size, units[i].name))
            continue;
        *figure = (struct figure){(double)value * units[i].size, (double)step * units[i].size};
        *text = unit + size;
        return true;
    }
    return false;
}

static bool read_measurement(struct tare_profile *profile, struct tare_scope *command,
                             const char *text)
{
    size_t size = strcspn(text, " \t");
    const struct measurement *known = measurements, *end = known + TARE_COUNT_OF(measurements);
    while (known < end && !tare_spells(text, size, known->name))
        known++;
    struct figure mean, stddev, min, max;
    double runs = (double)command->count;
    if (known == end || tare_counter_find(command, known->key) || !take_figure(&text, &mean) ||
        !take_figure(&text, &stddev) || !take_figure(&text, &min) || !take_figure(&text, &max) ||
        !strchr(text, '(') || (mean.value + mean.step) * runs > 9e18)
        return false;
    struct tare_counter *counter = tare_counter_add(
        profile, command,
        (struct tare_identity){.key = known->key,
                               .event = known->event,
                               .privilege = known->event ? TARE_PRIVILEGE_USER : TARE_PRIVILEGE_ALL,
                               .covers = TARE_COVERS_PROCESS,
                               .source = known->source,
                               .unit = known->unit});
    if (!counter)
        return true;
    counter->spread.mean = mean.value;
    counter->spread.stddev = stddev.value;
    counter->spread.min = min.value;
    counter->spread.max = max.value;
    if (tare_counter_is_peak(counter))
        return true;
    counter->total = llround(mean.value * runs);
    /* Rounding may hide more than the runs differ by, so it has to widen any interval. */
    if (mean.step > 1) {
        counter->status = TARE_STATUS_ESTIMATED;
        counter->low = llround((mean.value - mean.step / 2) * runs);
        counter->high = llround((mean.value + mean.step / 2) * runs);
    }
    return true;
}

/* "Benchmark 2 (120 runs): COMMAND". Gives the number of runs, or 0. */
static long read_heading(const char *text, const char **command)
{
    const char *heading = strstr(text, "Benchmark ");
    const char *open = heading ? strchr(heading, '(') : NULL;
    char *end = NULL;
    long runs = open ? strtol(open + 1, &end, 10) : 0;
    *command =
        runs > 0 && runs <= INT32_MAX && tare_starts_with(end, " runs") ? strstr(end, "):") : NULL;
    if (!*command)
        return 0;
    *command += 2 + strspn(*command + 2, " ");
    return runs;
}

static int read_poop(struct tare_input *input, struct tare_profile *profile)
{
    struct tare_scope *command = NULL;
    struct tare_unread unread = {0};
    size_t number = 1;
    for (const char *text = input->text; *text; text = tare_next_line(text), number++) {
        char line[4096];
        const char *name;
        tare_copy_line(line, sizeof line, text);
        const char *start = line + strspn(line, " \t>");
        long runs = read_heading(start, &name);
        if (runs && !(command = tare_scope_add(profile, NULL, TARE_KIND_COMMAND, name)))
            return -ENOMEM;
        if (runs)
            command->count = runs;
        else if (!tare_starts_with(start, "measurement") &&
                 !(command && read_measurement(profile, command, start)) && strstr(start, "±"))
            tare_unread_add(&unread, number);
    }
    TARE_FOR_EACH (scope, scope, profile)
        if (!tare_counter_find(scope, "wall-time"))
            return tare_fail(EINVAL, "%s: poop's benchmark %d has no whole row for wall_time",
                             input->name, scope->id);
    if (!command)
        return tare_fail(EINVAL, "%s: poop's table lacks its line \"Benchmark 1 (N runs)\"",
                         input->name);
    tare_unread_report(&unread, input, profile);
    if (profile->scope_count > 1)
        tare_compare_with_first(profile, "wall-time");
    return 0;
}

static int recognizes(const struct tare_input *input)
{
    return strstr(input->head, " wall_time  ") && strstr(input->head, "±");
}

const struct tare_importer tare_import_poop = {.recognizes = recognizes, .read = read_poop};
