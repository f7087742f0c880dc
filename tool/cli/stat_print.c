#include "cli/stat_print.h"

#include "base/number.h"
#include "base/utf8.h"
#include "launch/plan.h"
#include "model/merge.h"

#include <stdlib.h>
#include <string.h>

const char *tare_stat_detail(const struct tare_scope *scope, const char *key)
{
    const struct tare_detail *detail = tare_detail_find(scope->details.others, key);
    return detail ? detail->value : "";
}

const struct tare_metric *tare_stat_metric_beside(const struct tare_scope *scope,
                                                  const struct tare_counter *counter)
{
    for (size_t i = 0; i < scope->metric_count; i++) {
        const struct tare_metric *metric = scope->metrics[i];
        if (metric->beside && !strcmp(metric->beside, counter->key) && isfinite(metric->value))
            return metric;
    }
    return NULL;
}

static bool is_part(const struct tare_scope *scope)
{
    return *tare_stat_detail(scope, "cpus");
}

static void begin_line(const struct tare_scope *scope, FILE *stream)
{
    fprintf(stream, "%9.3f s ", (double)scope->end / 1e9);
    const char *labels[] = {tare_stat_detail(scope, "cgroup"), is_part(scope) ? scope->name : ""};
    for (size_t i = 0; i < TARE_COUNT_OF(labels); i++) {
        char *label = *labels[i] ? tare_text_printable(labels[i]) : NULL;
        if (label)
            fprintf(stream, " %-12s", label);
        free(label);
    }
}

static void print_interval_line(const struct tare_scope *scope, const struct tare_counter *counter,
                                FILE *stream)
{
    char *key = tare_text_printable(counter->key);
    struct tare_number value = tare_number_exact(counter->total, counter->unit);
    bool estimated = counter->status == TARE_STATUS_ESTIMATED;
    const struct tare_metric *metric = tare_stat_metric_beside(scope, counter);
    begin_line(scope, stream);
    fprintf(stream, "%*s%s%s  %-*s",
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
    return !tare_stat_prints_rows(printer) &&
           tare_output_style(printer->output, stderr).format == TARE_FORMAT_TEXT;
}

static void print_path(const struct tare_scope *region, FILE *stream)
{
    if (region->parent->kind == TARE_KIND_REGION) {
        print_path(region->parent, stream);
        fputc('/', stream);
    }
    char *name = tare_text_printable(region->name);
    fputs(name ?: "", stream);
    free(name);
}

static void print_region_line(const struct tare_scope *interval, const struct tare_scope *region,
                              const struct tare_counter *counter, FILE *stream)
{
    const char *labels[] = {"mean", "median", "p99", "max"};
    const double figures[] = {counter->spread.mean, counter->spread.median, counter->spread.p99,
                              counter->spread.max};
    char *key = tare_text_printable(counter->key);
    begin_line(interval, stream);
    fprintf(stream, "%17s  calls of ", tare_number_exact(region->count, TARE_UNIT_COUNT).text);
    print_path(region, stream);
    fprintf(stream, ": %s", key ?: "");
    for (size_t i = 0; i < TARE_COUNT_OF(labels); i++)
        if (isfinite(figures[i]))
            fprintf(stream, "%s %s %s%s", i ? "," : "", labels[i],
                    counter->status == TARE_STATUS_ESTIMATED ? "~" : "",
                    tare_number(figures[i], counter->unit).text);
    fputc('\n', stream);
    free(key);
}

/* Wall time, and the events of -e. */
static void print_regions(const struct tare_stat_printer *printer,
                          const struct tare_scope *interval, const struct tare_scope *parent)
{
    for (const struct tare_scope *region = parent->first_child; region;
         region = region->next_sibling) {
        TARE_FOR_EACH (counter, counter, region)
            if (counter->status != TARE_STATUS_UNAVAILABLE &&
                (!strcmp(counter->key, "wall-time") ||
                 (printer->events && tare_counter_find(interval, counter->key))))
                print_region_line(interval, region, counter, printer->stream);
        print_regions(printer, interval, region);
    }
}

/* A metric whose counter has no line, or has another beside it, gets a line of its own. */
static void print_interval(const struct tare_stat_printer *printer, const struct tare_scope *scope)
{
    TARE_FOR_EACH (counter, counter, scope)
        if (is_worth_a_line(printer, counter))
            print_interval_line(scope, counter, printer->stream);
    TARE_FOR_EACH (metric, metric, scope) {
        const struct tare_counter *counter =
            metric->beside ? tare_counter_find(scope, metric->beside) : NULL;
        if (!isfinite(metric->value) || (counter && is_worth_a_line(printer, counter) &&
                                         tare_stat_metric_beside(scope, counter) == metric))
            continue;
        begin_line(scope, printer->stream);
        fprintf(printer->stream, "%17s  %s\n", tare_number_ratio(metric->value, metric->unit).text,
                metric->key);
    }
}

void tare_stat_interval(void *context, struct tare_profile *interval)
{
    struct tare_stat_printer *printer = context;
    bool is_text = tare_stat_prints_text(printer);
    bool is_kept = printer->output->path_count || (!is_text && !tare_stat_prints_rows(printer));
    if (is_kept && !printer->intervals)
        printer->intervals = tare_profile_new();
    for (const struct tare_scope *scope = interval->first_root; scope; scope = scope->next_sibling)
        if (printer->intervals && !is_part(scope))
            tare_scope_copy(printer->intervals, NULL, interval, scope);
    tare_metrics_apply(printer->metrics, interval);
    if (tare_stat_prints_rows(printer))
        tare_stat_print_rows(printer, interval);
    for (const struct tare_scope *scope = interval->first_root; scope; scope = scope->next_sibling)
        if (is_text && is_part(scope) == (printer->grain != TARE_BY_NOTHING))
            print_interval(printer, scope);
    for (const struct tare_scope *scope = interval->first_root; scope; scope = scope->next_sibling)
        if (is_text)
            print_regions(printer, scope, scope);
    fflush(printer->stream);
}
