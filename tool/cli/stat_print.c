#include "cli/stat_print.h"

#include "base/number.h"
#include "base/utf8.h"
#include "launch/plan.h"
#include "model/merge.h"

#include <stdlib.h>
#include <string.h>

static double per_run(const struct tare_scope *scope, const struct tare_counter *counter)
{
    if (!counter)
        return NAN;
    return counter->total == TARE_ABSENT ? counter->spread.mean
                                         : (double)counter->total / (double)scope->count;
}

static const struct tare_metric *metric_beside(const struct tare_scope *scope,
                                               const struct tare_counter *counter)
{
    for (size_t i = 0; i < scope->metric_count; i++) {
        const struct tare_metric *metric = scope->metrics[i];
        if (metric->beside && !strcmp(metric->beside, counter->key) && isfinite(metric->value))
            return metric;
    }
    return NULL;
}

/* perf's "run time" is how long the counter ran, in time on a CPU. */
static double cpu_time(const struct tare_scope *scope)
{
    double clock = per_run(scope, tare_counter_find(scope, "task-clock"));
    return isfinite(clock) ? clock
                           : per_run(scope, tare_counter_find(scope, "user-time")) +
                                 per_run(scope, tare_counter_find(scope, "system-time"));
}

static void print_name(const char *name, const char *separator, FILE *stream)
{
    bool quoted = strstr(name, separator) || strpbrk(name, "\"\r\n");
    if (quoted)
        fputc('"', stream);
    for (; *name; name++)
        fprintf(stream, *name == '"' ? "\"%c" : "%c", *name);
    if (quoted)
        fputc('"', stream);
}

static void print_value_and_unit(const struct tare_counter *counter, double value,
                                 const char *separator, FILE *stream)
{
    bool in_msec = !strcmp(counter->event, "task-clock") || !strcmp(counter->event, "cpu-clock");
    bool machine_lacks_it = counter->reason && strstr(counter->reason, " has no ");
    if (!isfinite(value))
        fprintf(stream, "<not %s>%s", machine_lacks_it ? "supported" : "counted", separator);
    else if (in_msec)
        fprintf(stream, "%.2f%smsec", value / 1e6, separator);
    else
        fprintf(stream, "%.0f%s%s", value, separator,
                counter->unit == TARE_UNIT_COUNT || counter->unit == TARE_UNIT_CYCLES
                    ? ""
                    : tare_unit_names[counter->unit]);
}

static void print_row(const struct tare_stat_printer *printer, const struct tare_scope *scope,
                      const struct tare_counter *counter)
{
    FILE *stream = printer->stream;
    const char *separator = printer->separator;
    double value = per_run(scope, counter);
    if (scope->kind == TARE_KIND_INTERVAL)
        fprintf(stream, "%.9f%s", (double)scope->end / 1e9, separator);
    print_value_and_unit(counter, value, separator, stream);
    fputs(separator, stream);
    print_name(counter->key, separator, stream);
    fputs(separator, stream);
    if (printer->repeated) {
        double error = counter->spread.stddev / sqrt((double)scope->count);
        if (isfinite(error))
            fprintf(stream, "%.2f%%", error > 0 ? 100 * error / value : 0);
        fputs(separator, stream);
    }
    double coverage = !isfinite(value) ? 0 : isfinite(counter->coverage) ? counter->coverage : 1;
    if (isfinite(cpu_time(scope)))
        fprintf(stream, "%.0f", coverage * cpu_time(scope));
    fprintf(stream, "%s%.2f%s", separator, 100 * coverage, separator);
    const struct tare_metric *metric = metric_beside(scope, counter);
    if (metric)
        fprintf(stream, "%.3f", metric->value);
    fputs(separator, stream);
    print_name(metric ? metric->key : "", separator, stream);
    fputc('\n', stream);
}

void tare_stat_print_columns(const struct tare_stat_printer *printer,
                             const struct tare_scope *scope)
{
    /* Scripts written for perf expect just the rows that they asked for. */
    for (size_t i = 0; i < scope->counter_count; i++)
        if (!printer->events || !tare_is_unasked(printer->events, scope->counters[i]->key))
            print_row(printer, scope, scope->counters[i]);
}

static void print_interval_line(const struct tare_scope *scope, const struct tare_counter *counter,
                                FILE *stream)
{
    char *key = tare_text_printable(counter->key);
    struct tare_number value = tare_number_exact(counter->total, counter->unit);
    bool estimated = counter->status == TARE_STATUS_ESTIMATED;
    const struct tare_metric *metric = metric_beside(scope, counter);
    fprintf(stream, "%9.3f s %*s%s%s  %-*s", (double)scope->end / 1e9,
            17 - estimated - tare_text_width(*value.text ? value.text : "-"), "",
            estimated ? "~" : "", *value.text ? value.text : "-", metric ? 22 : 0, key ? key : "");
    if (metric)
        fprintf(stream, " %s %s", metric->key, tare_number_ratio(metric->value, metric->unit).text);
    if (estimated)
        fprintf(stream, "  (estimated from %s)", tare_number_share(counter->coverage, 1).text);
    if (counter->reason)
        fprintf(stream, "  (%s)", counter->reason);
    fputc('\n', stream);
    free(key);
}

/* The report at the end says what is missing from the default set, once. */
static bool is_worth_a_line(const struct tare_stat_printer *printer,
                            const struct tare_counter *counter)
{
    return !tare_is_unasked(printer->events, counter->key) &&
           (printer->events || counter->status != TARE_STATUS_UNAVAILABLE);
}

bool tare_stat_prints_text(const struct tare_stat_printer *printer)
{
    for (size_t i = 0; i < printer->output->path_count; i++)
        if (tare_path_descriptor(printer->output->paths[i]) == fileno(stderr))
            return false;
    return !printer->separator &&
           tare_output_style(printer->output, stderr).format == TARE_FORMAT_TEXT;
}

void tare_stat_interval(void *context, struct tare_profile *interval)
{
    struct tare_stat_printer *printer = context;
    const struct tare_scope *scope = interval->first_root;
    bool is_text = tare_stat_prints_text(printer);
    if (printer->output->path_count || (!is_text && !printer->separator)) {
        printer->intervals = printer->intervals ? printer->intervals : tare_profile_new();
        if (printer->intervals)
            tare_scope_copy(printer->intervals, NULL, interval, scope);
    }
    tare_metrics_apply(printer->metrics, interval);
    if (printer->separator)
        tare_stat_print_columns(printer, scope);
    for (size_t i = 0; is_text && i < scope->counter_count; i++)
        if (is_worth_a_line(printer, scope->counters[i]))
            print_interval_line(scope, scope->counters[i], printer->stream);
    fflush(printer->stream);
}
