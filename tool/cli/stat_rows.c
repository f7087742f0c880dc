/* The rows of `perf stat -x` and `perf stat -j`. */
#include "base/utf8.h"
#include "cli/stat_print.h"
#include "launch/plan.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* A row as it is written: columns for -x, or the members of an object for -j. */
struct row {
    const struct tare_stat_printer *printer;
    const struct tare_scope *scope;
    bool begun;
};

static void begin_field(struct row *row, const char *key)
{
    if (row->printer->json)
        fprintf(row->printer->stream, "%s\"%s\" : ", row->begun ? ", " : "{", key);
    else if (row->begun)
        fputs(row->printer->separator, row->printer->stream);
    row->begun = true;
}

__attribute__((format(printf, 3, 4))) static void put_number(struct row *row, const char *key,
                                                             const char *format, ...)
{
    begin_field(row, key);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(row->printer->stream, format, arguments);
    va_end(arguments);
}

static void put_text(struct row *row, const char *key, const char *text)
{
    FILE *stream = row->printer->stream;
    bool json = row->printer->json;
    bool quoted = json || strstr(text, row->printer->separator) || strpbrk(text, "\"\r\n");
    char *valid = json ? tare_text_valid(text) : NULL;
    begin_field(row, key);
    fputs(quoted ? "\"" : "", stream);
    for (const char *c = valid ?: text; *c; c++) {
        if (json && ((unsigned char)*c < ' ' || *c == '"' || *c == '\\'))
            fprintf(stream, "\\u%04x", *c);
        else
            fprintf(stream, *c == '"' ? "\"%c" : "%c", *c);
    }
    fputs(quoted ? "\"" : "", stream);
    free(valid);
}

/* The time, and which thread or CPUs the row is about. `cpus` is NULL for all the scope's. */
static void put_place(struct row *row, const char *cpus)
{
    static const char *const keys[] = {NULL, "thread", "cpu", "core", "socket"};
    const struct tare_scope *scope = row->scope;
    enum tare_grain grain = row->printer->grain;
    if (scope->kind == TARE_KIND_INTERVAL)
        put_number(row, "interval", "%.9f", (double)scope->end / 1e9);
    if (grain)
        put_text(row, keys[grain],
                 scope->name + (grain == TARE_BY_CPU && row->printer->json ? strlen("CPU") : 0));
    if (grain >= TARE_BY_CORE)
        put_number(row, "aggregate-number", "%s", cpus ?: tare_stat_detail(scope, "cpus"));
}

static const char *perf_words_for(const struct tare_metric *metric)
{
    static const char *const words[][2] = {{"ipc", "insn per cycle"},
                                           {"ghz", "GHz"},
                                           {"cpus-used", "CPUs utilized"},
                                           {"branch-miss-rate", "of all branches"},
                                           {"cache-miss-rate", "of all cache refs"}};
    for (size_t i = 0; i < TARE_COUNT_OF(words); i++)
        if (!strcmp(metric->key, words[i][0]))
            return words[i][1];
    return metric->key;
}

static void end_with_metric(struct row *row, const struct tare_metric *metric)
{
    bool json = row->printer->json;
    if (metric || json)
        put_number(row, "metric-value", "%.*f", json ? 6 : 3, metric ? metric->value : 0);
    else
        put_text(row, "metric-value", "");
    put_text(row, "metric-unit", !metric ? "" : json ? perf_words_for(metric) : metric->key);
    fputs(json ? "}\n" : "\n", row->printer->stream);
}

static double per_run(const struct tare_scope *scope, const struct tare_counter *counter)
{
    if (!counter)
        return NAN;
    return counter->total == TARE_ABSENT ? counter->spread.mean
                                         : (double)counter->total / (double)scope->count;
}

/* perf's "run time" is how long the counter ran, in time on a CPU. */
static double cpu_time(const struct tare_scope *scope)
{
    double clock = per_run(scope, tare_counter_find(scope, "task-clock"));
    return isfinite(clock) ? clock
                           : per_run(scope, tare_counter_find(scope, "user-time")) +
                                 per_run(scope, tare_counter_find(scope, "system-time"));
}

static void put_value(struct row *row, const struct tare_counter *counter, double value)
{
    const char *unit = "ns"; /* only times are asked for and have no counter */
    int decimals = 0;
    if (counter &&
        (!strcmp(counter->event, "task-clock") || !strcmp(counter->event, "cpu-clock"))) {
        value /= 1e6;
        unit = "msec";
        decimals = 2;
    } else if (counter && isfinite(counter->details.scale)) {
        value *= counter->details.scale;
        unit = counter->details.scale_unit ?: "";
        decimals = 2;
    } else if (counter) {
        bool plain = counter->unit == TARE_UNIT_COUNT || counter->unit == TARE_UNIT_CYCLES;
        unit = plain ? "" : tare_unit_names[counter->unit];
    }
    const char *quote = row->printer->json ? "\"" : "";
    bool machine_lacks_it = counter && counter->reason && strstr(counter->reason, " has no ");
    if (isfinite(value))
        put_number(row, "counter-value", "%s%.*f%s", quote, *quote ? 6 : decimals, value, quote);
    else
        put_number(row, "counter-value", "%s<not %s>%s", quote,
                   machine_lacks_it ? "supported" : "counted", quote);
    put_text(row, "unit", unit);
}

/* `counter` may be NULL. */
static void print_counter(const struct tare_stat_printer *printer, const struct tare_scope *scope,
                          const struct tare_counter *counter, const char *name, const char *cpus)
{
    struct row row = {printer, scope, false};
    double value = per_run(scope, counter);
    put_place(&row, cpus);
    put_value(&row, counter, value);
    put_text(&row, "event", name);
    if (printer->cgroups.named_count)
        put_text(&row, "cgroup", tare_stat_detail(scope, "cgroup"));
    if (printer->repeated) {
        double error = counter ? counter->spread.stddev / sqrt((double)scope->count) : 0;
        put_number(&row, "variance", "%.2f%s", error > 0 && value > 0 ? 100 * error / value : 0,
                   printer->json ? "" : "%");
    }
    double coverage = !isfinite(value) ? 0 : isfinite(counter->coverage) ? counter->coverage : 1;
    double ran = counter && counter->source == TARE_SOURCE_CLOCK && counter->unit == TARE_UNIT_NS
                     ? value
                     : coverage * cpu_time(scope);
    put_number(&row, "event-runtime", "%.0f", isfinite(ran) ? ran : 0);
    put_number(&row, "pcnt-running", "%.2f", 100 * coverage);
    end_with_metric(&row, counter ? tare_stat_metric_beside(scope, counter) : NULL);
}

static void print_metric(const struct tare_stat_printer *printer, const struct tare_scope *scope,
                         const struct tare_metric *metric)
{
    struct row row = {printer, scope, false};
    put_place(&row, NULL);
    for (int column = 0; !printer->json && column < 5 + printer->repeated; column++) {
        put_text(&row, "", "");
        if (column == 2 && printer->cgroups.named_count)
            put_text(&row, "cgroup", tare_stat_detail(scope, "cgroup"));
    }
    if (printer->json && printer->cgroups.named_count)
        put_text(&row, "cgroup", tare_stat_detail(scope, "cgroup"));
    end_with_metric(&row, metric);
}

/* The rows that each scope of one cgroup has. */
struct listing {
    int count;
    struct entry {
        const char *key, *name;
        bool is_time; /* of the whole run, and so given once and not for each CPU */
    } entries[2 * TARE_MAX_EVENTS + 8];
};

static bool is_listed(const struct listing *listing, const char *key)
{
    for (int i = 0; i < listing->count; i++)
        if (!strcmp(listing->entries[i].key, key))
            return true;
    return false;
}

static void list_asked(struct listing *listing, const struct tare_event *event,
                       const struct tare_scope *scope)
{
    char demoted[sizeof event->name + 2];
    snprintf(demoted, sizeof demoted, "%.*s:u", event->stem, event->name);
    const struct tare_counter *counter =
        tare_counter_find(scope, event->name) ?: tare_counter_find(scope, demoted);
    if (event->kind != TARE_EVENT_PERF)
        listing->entries[listing->count++] =
            (struct entry){counter ? counter->key : event->canonical, event->name, true};
    else if (counter && !is_listed(listing, counter->key))
        listing->entries[listing->count++] = (struct entry){counter->key, counter->key, false};
}

/* Scripts written for perf expect the rows that they asked for, in their order and spelling. */
static void list_rows(struct listing *listing, const struct tare_events *asked,
                      const struct tare_scope *scope)
{
    for (int i = 0; asked && i < asked->count; i++)
        list_asked(listing, &asked->items[i], scope);
    TARE_FOR_EACH (counter, counter, scope) {
        bool is_time = tare_is_unasked(NULL, counter->key);
        if (!is_listed(listing, counter->key) &&
            (!asked || (!is_time && strcmp(counter->key, "task-clock") != 0)))
            listing->entries[listing->count++] =
                (struct entry){counter->key, counter->key, is_time};
    }
}

/* A socket is read on one of its CPUs, and perf has no rows for the others. */
static bool is_read_elsewhere(const struct tare_scope *first, const struct tare_scope *scope,
                              const char *key)
{
    const struct tare_counter *counter = tare_counter_find(scope, key);
    if (!counter || counter->covers != TARE_COVERS_SOCKET ||
        counter->status != TARE_STATUS_UNAVAILABLE)
        return false;
    while (first && !((counter = tare_counter_find(first, key)) &&
                      counter->status != TARE_STATUS_UNAVAILABLE))
        first = first->next_sibling;
    return first;
}

static void print_entry(const struct tare_stat_printer *printer, const struct tare_scope *first,
                        const struct tare_scope *scope, const struct entry *entry)
{
    if (is_read_elsewhere(first, scope, entry->key))
        return;
    bool here = !entry->is_time || scope == first || printer->grain == TARE_BY_THREAD;
    if (here || printer->grain != TARE_BY_CPU)
        print_counter(printer, scope, here ? tare_counter_find(scope, entry->key) : NULL,
                      entry->name,
                      !entry->is_time ? NULL
                      : here          ? "1"
                                      : "0");
}

static void print_other_metrics(const struct tare_stat_printer *printer,
                                const struct tare_scope *scope, const struct listing *listing)
{
    TARE_FOR_EACH (metric, metric, scope) {
        const struct tare_counter *counter = metric->beside && is_listed(listing, metric->beside)
                                                 ? tare_counter_find(scope, metric->beside)
                                                 : NULL;
        if (metric->details.asked && isfinite(metric->value) &&
            (!counter || tare_stat_metric_beside(scope, counter) != metric))
            print_metric(printer, scope, metric);
    }
}

static const struct tare_scope *next_of(const struct tare_stat_printer *printer, int cgroup,
                                        const struct tare_scope *scope)
{
    const char *name = printer->cgroups.items[cgroup].name ?: "";
    while (scope && (strcmp(tare_stat_detail(scope, "cgroup"), name) != 0 ||
                     !*tare_stat_detail(scope, "cpus") != !printer->grain))
        scope = scope->next_sibling;
    return scope;
}

void tare_stat_print_rows(const struct tare_stat_printer *printer,
                          const struct tare_profile *profile)
{
    /* perf goes core by core and socket by socket, but otherwise event by event. */
    bool by_event = printer->grain < TARE_BY_CORE;
    for (int cgroup = 0; cgroup < printer->cgroups.count; cgroup++) {
        const struct tare_scope *first = next_of(printer, cgroup, profile->first_root), *scope;
        struct listing listing = {0};
        if (first)
            list_rows(&listing, printer->asked[cgroup], first);
        for (int i = 0; by_event && i < listing.count; i++)
            for (scope = first; scope; scope = next_of(printer, cgroup, scope->next_sibling))
                print_entry(printer, first, scope, &listing.entries[i]);
        for (scope = first; scope; scope = next_of(printer, cgroup, scope->next_sibling)) {
            for (int i = 0; !by_event && i < listing.count; i++)
                print_entry(printer, first, scope, &listing.entries[i]);
            print_other_metrics(printer, scope, &listing);
        }
    }
}
