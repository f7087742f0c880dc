/* A command: its counters, with ratios beside them, and where its counts went. */
#include "analysis/metrics/metrics.h"
#include "base/utf8.h"
#include "output/report/report.h"

#include <string.h>

/* One line of the table: a counter, with its user and kernel parts where both were counted. */
struct line {
    const struct tare_counter *whole, *user, *kernel;
};

struct layout {
    const struct tare_scope *scope;
    bool repeated;    /* several runs: means with their spread */
    bool short_parts; /* user and kernel to three digits, to save room */
    int widest_max;
};

static bool is_part_of(const struct tare_counter *part, const struct tare_counter *whole,
                       const char *suffix)
{
    size_t size = strlen(whole->key);
    return whole->privilege == TARE_PRIVILEGE_ALL && part->status != TARE_STATUS_UNAVAILABLE &&
           strncmp(part->key, whole->key, size) == 0 && strcmp(part->key + size, suffix) == 0;
}

static struct line line_of(const struct tare_scope *scope, const struct tare_counter *whole)
{
    struct line line = {.whole = whole};
    for (size_t i = 0; whole->status != TARE_STATUS_UNAVAILABLE && i < scope->counter_count; i++) {
        if (is_part_of(scope->counters[i], whole, ":u"))
            line.user = scope->counters[i];
        if (is_part_of(scope->counters[i], whole, ":k"))
            line.kernel = scope->counters[i];
    }
    return line.user && line.kernel ? line : (struct line){.whole = whole};
}

static bool has_own_line(const struct tare_scope *scope, const struct tare_counter *counter)
{
    if (counter->status == TARE_STATUS_UNAVAILABLE)
        return false;
    TARE_FOR_EACH (counter, whole, scope)
        if ((is_part_of(counter, whole, ":u") || is_part_of(counter, whole, ":k")) &&
            line_of(scope, whole).user)
            return false;
    return true;
}

static double per_run(const struct tare_scope *scope, const struct tare_counter *counter)
{
    if (!isnan(counter->spread.mean))
        return counter->spread.mean;
    return tare_real(counter->total) / (scope->count > 1 ? (double)scope->count : 1);
}

static void put_value(struct tare_document *document, const struct layout *layout,
                      const struct tare_counter *counter, bool is_short)
{
    if (!counter) {
        tare_table_text(document, "");
        return;
    }
    double value = per_run(layout->scope, counter);
    int64_t whole =
        layout->repeated || counter->total == TARE_ABSENT ? tare_whole(value) : counter->total;
    is_short |=
        counter->status == TARE_STATUS_ESTIMATED || (layout->repeated && fabs(value) < 1000);
    tare_table_number(document, counter->status,
                      is_short ? tare_number(value, counter->unit)
                               : tare_number_exact(whole, counter->unit));
}

static void put_uncertainty(struct tare_document *document, const struct layout *layout,
                            const struct tare_counter *counter)
{
    struct tare_spread spread = layout->repeated ? counter->spread : TARE_NO_SPREAD;
    bool estimated = counter->status == TARE_STATUS_ESTIMATED;
    struct tare_number stddev = tare_number_share(spread.stddev, fabs(spread.mean));
    struct tare_number max = tare_number(spread.max, counter->unit);
    tare_table_cell(document, TARE_STYLE_PLAIN, "%s%s", *stddev.text ? "±" : "", stddev.text);
    if (spread.min < spread.max)
        tare_table_cell(document, TARE_STYLE_FAINT, "%s … %*s%s",
                        tare_number(spread.min, counter->unit).text,
                        layout->widest_max - tare_text_width(max.text), "", max.text);
    else
        tare_table_cell(document, TARE_STYLE_FAINT, "%s", "");
    tare_table_cell(document, TARE_STYLE_CAUTION, "%s", tare_number_error(counter).text);
    tare_table_cell(document, TARE_STYLE_CAUTION, "%s",
                    tare_number_share(estimated ? counter->coverage : NAN, 1).text);
}

static bool has_value(const struct tare_metric *metric)
{
    return metric->status != TARE_STATUS_UNAVAILABLE && isfinite(metric->value);
}

static bool stands_beside(const struct tare_metric *metric, const struct tare_counter *counter)
{
    return counter && has_value(metric) && metric->beside && !strcmp(metric->beside, counter->key);
}

static void put_ratio(struct tare_document *document, const struct tare_metric *metric,
                      const char *remark)
{
    const char *label = tare_metric_label(metric);
    bool estimated = metric->status == TARE_STATUS_ESTIMATED;
    tare_table_cell(document, estimated ? TARE_STYLE_CAUTION : TARE_STYLE_PLAIN, "%s%s%s%s%s",
                    estimated ? "~" : "", tare_number_ratio(metric->value, metric->unit).text,
                    *label ? " " : "", label, remark);
}

enum { CELLS_BEFORE_RATIO = 8 };

/* The first ratio shares the counter's row. A part's ratio is shown only if it was asked for. */
static void put_ratios(struct tare_document *document, const struct tare_scope *scope,
                       struct line line)
{
    bool in_first_row = true;
    TARE_FOR_EACH (metric, metric, scope) {
        bool of_part = stands_beside(metric, line.user) || stands_beside(metric, line.kernel);
        bool is_variant = strchr(metric->key, ':');
        if (!stands_beside(metric, line.whole) && !(of_part && !is_variant))
            continue;
        if (!in_first_row)
            tare_table_row(document);
        for (int cell = 0; !in_first_row && cell < CELLS_BEFORE_RATIO; cell++)
            tare_table_text(document, "");
        put_ratio(document, metric,
                  !of_part                           ? ""
                  : stands_beside(metric, line.user) ? " (user)"
                                                     : " (kernel)");
        in_first_row = false;
    }
}

static void put_line(struct tare_document *document, const struct layout *layout,
                     const struct tare_counter *counter)
{
    struct line line = line_of(layout->scope, counter);
    tare_table_row(document);
    tare_table_cell(document, TARE_STYLE_PLAIN, "%s%s", counter->key,
                    tare_counter_mark(counter).text);
    put_value(document, layout, line.user, layout->short_parts);
    put_value(document, layout, line.kernel, layout->short_parts);
    put_value(document, layout, counter, false);
    put_uncertainty(document, layout, counter);
    put_ratios(document, layout->scope, line);
}

static void put_lone_metrics(struct tare_document *document, const struct tare_scope *scope)
{
    TARE_FOR_EACH (metric, metric, scope) {
        if (!has_value(metric) || (metric->beside && tare_counter_find(scope, metric->beside)))
            continue;
        tare_table_row(document);
        tare_table_text(document, metric->key);
        tare_table_text(document, "");
        tare_table_text(document, "");
        tare_table_number(document, metric->status, tare_number_ratio(metric->value, metric->unit));
    }
}

/* Times first, then memory and the counts, each in the order asked for. */
static int rank_of(const struct tare_counter *counter)
{
    if (counter->unit == TARE_UNIT_NS)
        return strcmp(counter->event, "wall-time") == 0 ? 0 : 1;
    return tare_counter_is_peak(counter) ? 2 : 3;
}

static void put_counters(struct tare_document *document, const struct tare_scope *scope)
{
    struct layout layout = {scope, scope->count > 1, scope->count > 1, 0};
    TARE_FOR_EACH (counter, counter, scope) {
        struct tare_number max = tare_number(counter->spread.max, counter->unit);
        if (counter->spread.min < counter->spread.max)
            layout.widest_max = tare_wider(layout.widest_max, max.text, 0);
        layout.short_parts |=
            counter->status == TARE_STATUS_ESTIMATED ||
            (document->width < 100 && counter->unit != TARE_UNIT_NS && counter->total > 999999999);
    }
    tare_table_begin(document, "nrrrrRrRl");
    tare_table_header(document, layout.repeated && scope->later_kind
                                    ? "each|user|kernel|mean|stddev|min … max|95%|counted|"
                                : layout.repeated
                                    ? "per run|user|kernel|mean|stddev|min … max|95%|counted|"
                                    : "counter|user|kernel|total|||95%|counted|");
    for (int rank = 0; rank <= 3; rank++)
        for (size_t i = 0; i < scope->counter_count; i++)
            if (rank_of(scope->counters[i]) == rank && has_own_line(scope, scope->counters[i]))
                put_line(document, &layout, scope->counters[i]);
    put_lone_metrics(document, scope);
    tare_table_end(document);
}

void tare_report_breakdown(struct tare_document *document, const struct tare_scope *scope)
{
    double runs = scope->count > 1 ? (double)scope->count : 1;
    tare_table_begin(document, "nrrrrrr");
    tare_table_header(document, runs > 1 ? "where it went, mean run|regions||probes||outside|"
                                         : "where it went|regions||probes||outside|");
    for (int rank = 0; rank <= 3; rank++) {
        TARE_FOR_EACH (counter, counter, scope) {
            const int64_t parts[] = {counter->breakdown.regions, counter->breakdown.probes,
                                     counter->breakdown.outside};
            if (rank_of(counter) != rank || parts[0] == TARE_ABSENT || counter->total == 0)
                continue;
            tare_table_row(document);
            tare_table_text(document, counter->key);
            for (size_t j = 0; j < TARE_COUNT_OF(parts); j++) {
                tare_table_number(document, counter->status,
                                  tare_number(tare_real(parts[j]) / runs, counter->unit));
                tare_table_cell(
                    document, TARE_STYLE_FAINT, "%s",
                    tare_number_share(tare_real(parts[j]), tare_real(counter->total)).text);
            }
        }
    }
    tare_table_end(document);
}

void tare_note_breakdown(struct tare_document *document, const struct tare_scope *command)
{
    const struct tare_counter *counter = tare_leading_counter(command);
    if (!counter || counter->breakdown.regions == TARE_ABSENT || counter->total == 0)
        return;
    const int64_t parts[] = {counter->breakdown.regions, counter->breakdown.probes,
                             counter->breakdown.outside};
    static const char *const places[] = {"in regions", "in probes", "outside"};
    struct tare_list list = {0};
    for (size_t i = 0; i < TARE_COUNT_OF(parts); i++)
        if (parts[i] != TARE_ABSENT)
            tare_list_add(&list, "%s%s %s", counter->status == TARE_STATUS_ESTIMATED ? "~" : "",
                          tare_number_share((double)parts[i], (double)counter->total).text,
                          places[i]);
    tare_document_note(document, "%s of the command: %s", counter->key, tare_list_text(&list));
}

/* perf stat -r gives means, and does not say of how many runs. */
static bool is_mean_of_runs(const struct tare_scope *scope)
{
    TARE_FOR_EACH (counter, counter, scope)
        if (!isnan(counter->details.standard_error_percent))
            return true;
    return false;
}

static void put_subtitle(struct tare_document *document, const struct tare_scope *scope)
{
    struct tare_list phrase = {0};
    if (scope->later_kind)
        tare_list_add(&phrase, "%s", scope->later_kind);
    if (scope->count == 1 && is_mean_of_runs(scope))
        tare_list_add(&phrase, "%s", "means of several runs");
    else if (scope->count > 0)
        tare_list_add(&phrase, "%s",
                      tare_number_of(scope->count, scope->later_kind ? "time" : "run").text);
    tare_describe_coverage(&phrase, scope);
    int64_t status = scope->details.exit_status;
    if (status > 0)
        tare_list_add(&phrase, "exit status %s", tare_number_count(status).text);
    if (phrase.count)
        tare_document_note(document, "%s", tare_list_text(&phrase));
}

static void note_simulator(struct tare_document *document, const struct tare_scope *scope)
{
    static const char *const titles[TARE_CACHES] = {"I1", "D1", "LL"};
    const char *simulator = scope->details.simulator;
    if (!simulator)
        return;
    struct tare_list list = {0};
    for (size_t i = 0; i < TARE_CACHES; i++)
        if (scope->details.caches[i])
            tare_list_add(&list, "%s %s", titles[i], scope->details.caches[i]);
    tare_document_note(
        document, "%s%s%s%s", simulator, list.count ? " with " : "", tare_list_text(&list),
        scope->details.random == TARE_RANDOM_FIXED ? "; random bytes were fixed" : "");
}

void tare_report_command(struct tare_document *document, const struct tare_profile *profile,
                         const struct tare_scope *command)
{
    tare_document_heading(document, "%.400s%s", command->name,
                          strlen(command->name) > 400 ? "…" : "");
    put_subtitle(document, command);
    put_counters(document, command);
    tare_note_unavailable(document, profile, command, NULL);
    if (command->first_child)
        TARE_IF_UNLIMITED(document, "the simulator", note_simulator(document, command));
    else
        note_simulator(document, command);
}
