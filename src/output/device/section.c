/* The report's tables of layers, operators, records and engines. */
#include "analysis/layers/layers.h"
#include "base/ascii.h"
#include "output/device/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_IN_ORDER = 100,
    MOST_RANKED = 24,
    MOST_IN_ORDER_ON_SCREEN = 20,
    MOST_RANKED_ON_SCREEN = 14,
    MOST_OPERATORS = 10,
    MOST_EXACT_BYTES = 100000000,
};

/* A row that sums several scopes has no details. */
#define INTEGER_OF(row, name) ((row)->scope ? (row)->scope->details.name : TARE_ABSENT)
#define TEXT_OF(row, name) ((row)->scope ? (row)->scope->details.name : NULL)

static void put_device_row(const struct table *table, const struct row *row)
{
    enum tare_bound bound = row->scope ? row->scope->details.bound : TARE_BOUND_UNKNOWN;
    tare_cell_text(row, row->label);
    tare_cell_extent(row);
    tare_cell_exact(row, tare_layer_total(row->scope, "busy"), table->time_unit);
    tare_cell_counter(row, table->time_key, table->time_unit);
    tare_cell_share(row);
    tare_table_cell(table->document,
                    bound == TARE_BOUND_MEMORY ? TARE_STYLE_CAUTION : TARE_STYLE_PLAIN, "%s",
                    tare_bound_names[bound]);
}

static const char *const byte_keys[] = {"dram-read-bytes", "dram-write-bytes", "sram-read-bytes",
                                        "sram-write-bytes"};

static bool has_exact_bytes(const struct table *table)
{
    for (size_t i = 0; i < TARE_COUNT_OF(byte_keys); i++)
        if (tare_layer_total(table->rows.run, byte_keys[i]) >= MOST_EXACT_BYTES)
            return false;
    return true;
}

static void put_memory_row(const struct table *table, const struct row *row)
{
    bool has_clock = tare_metric_find(table->rows.run, "dram-bandwidth");
    bool is_total = !row->scope && row->end - row->first == table->rows.count;
    const struct tare_scope *scope = is_total ? table->rows.run : row->scope;
    tare_cell_text(row, row->label);
    for (size_t i = 0; i < TARE_COUNT_OF(byte_keys); i++)
        tare_cell_counter(row, byte_keys[i],
                          has_exact_bytes(table) ? TARE_UNIT_COUNT : TARE_UNIT_BYTES);
    double bandwidth =
        tare_metric_value_of(scope, has_clock ? "dram-bandwidth" : "dram-bytes-per-cycle");
    tare_cell_text(row, tare_number_ratio(bandwidth, "").text);
    tare_cell_text(row,
                   tare_number_share(tare_metric_value_of(scope, "transfer-hidden"), 100).text);
}

static void put_calls(const struct row *row)
{
    double calls = 0;
    for (size_t i = row->first; i < row->end; i++) {
        const struct tare_scope *scope = row->table->rows.items[i];
        int64_t own = scope->details.operator_calls;
        calls += tare_real(own != TARE_ABSENT ? own : scope->count);
    }
    tare_cell_exact(row, tare_whole(calls), TARE_UNIT_COUNT);
}

/* As in a vendor's table that adds up many runs. */
static bool has_only_mean(const struct tare_scope *scope, const struct tare_counter *time)
{
    return time && time->sample_count == 0 && scope->count > 1 && scope->parent &&
           scope->count == scope->parent->count;
}

static void put_per_run(const struct row *row)
{
    const struct tare_counter *time = tare_counter_find(row->scope, row->table->time_key);
    if (time && time->sample_count > 1)
        tare_table_cell(row->table->document, row->style, "%s … %s",
                        tare_number(time->spread.min, time->unit).text,
                        tare_number(time->spread.max, time->unit).text);
    else if (has_only_mean(row->scope, time))
        tare_cell_text(row, tare_number(time->spread.mean, time->unit).text);
    else
        tare_cell_text(row, NULL);
}

static void put_gpu_trace_row(const struct table *table, const struct row *row)
{
    double on_gpu = fmax(0, tare_real(tare_row_total(row, "gpu-kernel-time"))) +
                    fmax(0, tare_real(tare_row_total(row, "gpu-copy-time")));
    tare_cell_text(row, row->label);
    put_calls(row);
    double on_host = tare_real(tare_row_total(row, table->time_key)) - on_gpu;
    tare_cell_text(row, tare_number(on_host, TARE_UNIT_NS).text);
    tare_cell_unless_zero(row, "gpu-kernels", TARE_UNIT_COUNT);
    tare_cell_unless_zero(row, "gpu-kernel-time", TARE_UNIT_NS);
    tare_cell_unless_zero(row, "gpu-copy-time", TARE_UNIT_NS);
    tare_cell_share(row);
}

static bool has_nesting(const struct table *table)
{
    for (size_t i = 0; i < table->rows.shown; i++)
        if (tare_layer_total(table->rows.items[i], "busy") >
            tare_layer_total(table->rows.items[i], table->time_key))
            return true;
    return false;
}

static void put_trace_row(const struct table *table, const struct row *row)
{
    tare_cell_text(row, row->label);
    tare_cell_text(row, TEXT_OF(row, operator_name));
    put_calls(row);
    tare_cell_counter(row, table->time_key, table->time_unit);
    tare_cell_share(row);
    tare_cell_exact(row, has_nesting(table) ? tare_layer_total(row->scope, "busy") : TARE_ABSENT,
                    table->time_unit);
    put_per_run(row);
    tare_cell_exact(row, tare_row_total(row, "output-bytes"), TARE_UNIT_BYTES);
}

static void put_operator_row(const struct table *table, const struct row *row)
{
    tare_cell_text(row, row->label);
    int64_t layers = INTEGER_OF(row, layer_count);
    if (layers != TARE_ABSENT)
        tare_cell_exact(row, layers, TARE_UNIT_COUNT);
    else
        put_calls(row);
    tare_cell_counter(row, table->time_key, table->time_unit);
    tare_cell_share(row);
}

/* Names repeat in firmware, so a layer goes by its place, as in the log. */
static void put_plain_row(const struct table *table, const struct row *row)
{
    int64_t index = INTEGER_OF(row, index);
    if (index == TARE_ABSENT && row->scope && !table->rows.is_ranked)
        index = (int64_t)row->first;
    tare_cell_exact(row, index, TARE_UNIT_COUNT);
    tare_cell_text(row, row->label);
    const char *operator_name = TEXT_OF(row, operator_name);
    tare_cell_text(row, tare_same_text(operator_name, row->label) ? NULL : operator_name);
    tare_cell_exact(row, INTEGER_OF(row, operator_calls), TARE_UNIT_COUNT);
    /* The cycles in a tick, if the log counted in those. */
    bool has_cycles = table->rows.time && table->time_unit == TARE_UNIT_CYCLES;
    int64_t tick = has_cycles ? table->rows.time->details.resolution : 0;
    int64_t time = tare_row_total(row, table->time_key);
    tare_cell_exact(row, tick > 1 && time >= 0 && time % tick == 0 ? time / tick : TARE_ABSENT,
                    TARE_UNIT_COUNT);
    tare_cell_counter(row, table->time_key, table->time_unit);
    tare_cell_share(row);
    for (size_t i = 0; i < table->extra_count; i++)
        tare_cell_counter(row, table->extras[i]->key, table->extras[i]->unit);
    put_per_run(row);
}

static void put_record_row(const struct table *table, const struct row *row)
{
    tare_cell_exact(row, INTEGER_OF(row, sequence), TARE_UNIT_COUNT);
    tare_cell_text(row, row->label);
    tare_cell_text(row, TEXT_OF(row, engine));
    tare_cell_extent(row);
    tare_cell_counter(row, table->time_key, table->time_unit);
    tare_cell_text(row, TEXT_OF(row, layer_names));
}

static void put_engine_row(const struct table *table, const struct row *row)
{
    double utilisation = tare_metric_value_of(row->scope, "utilisation");
    if (isnan(utilisation)) /* merging drops ratios */
        utilisation = 100 * tare_real(tare_layer_total(row->scope, "busy")) /
                      tare_real(tare_layer_total(table->rows.run, table->time_key));
    tare_cell_text(row, row->label);
    tare_cell_text(row, TEXT_OF(row, work));
    tare_cell_exact(row, tare_layer_total(row->scope, "busy"), table->time_unit);
    tare_cell_text(row, tare_number_share(utilisation, 100).text);
    tare_cell_bar(table, utilisation / 100);
    tare_cell_exact(row, INTEGER_OF(row, gaps), TARE_UNIT_COUNT);
    tare_cell_exact(row, INTEGER_OF(row, longest_gap), table->time_unit);
    tare_cell_moment(row, INTEGER_OF(row, longest_gap_start));
    tare_cell_exact(row, INTEGER_OF(row, records), TARE_UNIT_COUNT);
}

static void put_table(const struct table *table, const char *heading, const char *columns,
                      const char *header, tare_row_writer *writer)
{
    tare_begin_rows(table, heading, columns, header);
    tare_put_rows(table, writer);
    if (table->rows.count > 1 && writer != put_engine_row && writer != put_operator_row)
        tare_put_row(writer,
                     (struct row){table, NULL, 0, table->rows.count, "total", TARE_STYLE_STRONG});
    tare_table_end(table->document);
}

static void put_memory(const struct table *table)
{
    const struct tare_scope *run = table->rows.run;
    bool has_bytes = false, has_hidden = tare_metric_find(run, "transfer-hidden");
    for (size_t i = 0; i < TARE_COUNT_OF(byte_keys); i++)
        has_bytes |= tare_counter_find(run, byte_keys[i]) != NULL;
    if (!has_bytes && !has_hidden)
        return;

    const char *rate = tare_metric_find(run, "dram-bandwidth") ? "GB/s" : "B/cycle";
    struct tare_label header = tare_label("%s|DRAM read|DRAM write|SRAM read|SRAM write|%s|hidden",
                                          tare_kind_names[table->kind], rate);
    put_table(table, has_bytes ? "Bytes moved" : "Transfers", "nrrrrrr", header.text,
              put_memory_row);
    bool has_bandwidth = tare_metric_find(run, "dram-bytes-per-cycle");
    if (has_bandwidth || has_hidden)
        tare_document_note(table->document, "%s%s%s%s", has_bandwidth ? rate : "",
                           has_bandwidth ? ": DRAM traffic while busy" : "",
                           has_bandwidth && has_hidden ? "; " : "",
                           has_hidden ? "hidden: transfer time behind compute" : "");
}

static void put_remainder(const struct table *table, const char *label, int64_t time)
{
    const struct row row = {.table = table, .style = TARE_STYLE_FAINT};
    if (time == TARE_ABSENT || time == 0)
        return;
    tare_table_row(table->document);
    tare_cell_text(&row, NULL);
    tare_cell_text(&row, label);
    for (int column = 0; column < 3; column++)
        tare_cell_text(&row, NULL);
    tare_cell_exact(&row, time, table->time_unit);
    tare_cell_text(&row, tare_number_share(100 * (double)time / tare_whole_time(table), 100).text);
}

static void put_plain_layers(struct table *table)
{
    const struct tare_scope *first = table->rows.items[0];
    for (size_t i = 0; i < first->counter_count && table->extra_count < TARE_MOST_EXTRA_COUNTERS;
         i++)
        if (strcmp(first->counters[i]->key, table->time_key) != 0)
            table->extras[table->extra_count++] = first->counters[i];

    char columns[24];
    snprintf(columns, sizeof columns, "rnnRRrrl%.*s%c", (int)table->extra_count, "RRRRRRRR",
             has_only_mean(first, table->rows.time) ? 'r' : 'R');
    tare_begin_rows(table, "Layers", columns, "#|layer|operator|calls|ticks");
    tare_table_cell(table->document, TARE_STYLE_FAINT, "%s", table->time_key);
    tare_table_header(table->document, "share|");
    for (size_t i = 0; i < table->extra_count; i++)
        tare_table_cell(table->document, TARE_STYLE_FAINT, "%s", table->extras[i]->key);
    tare_table_header(table->document, "per run");
    tare_put_rows(table, put_plain_row);

    const struct tare_counter *whole = tare_counter_find(table->rows.run, table->time_key);
    if (whole) {
        put_remainder(table, "probes", whole->breakdown.probes);
        put_remainder(table, table->rows.run->parent ? "its own" : "in no layer",
                      tare_run_outside_layers(table->rows.run));
    }
    tare_table_end(table->document);
}

/* With every digit, to compare with the profiler that wrote the trace. */
static void note_gpu(const struct table *table)
{
    int64_t kernels = tare_layer_total(table->rows.run, "gpu-kernels");
    int64_t time = tare_layer_total(table->rows.run, "gpu-kernel-time");
    char fraction[8] = "";
    if (kernels <= 0 || time < 0)
        return;
    if (time % 1000)
        snprintf(fraction, sizeof fraction, ".%03d", (int)(time % 1000));
    tare_document_note(table->document, "%s GPU kernel%s took %s%s µs in all.",
                       tare_number_count(kernels).text, kernels == 1 ? "" : "s",
                       tare_number_count(time / 1000).text, fraction);
    double hidden = tare_metric_value_of(table->rows.run, "transfer-hidden");
    if (isfinite(hidden))
        tare_document_note(table->document, "%s of the time in copies was hidden behind kernels.",
                           tare_number_share(hidden, 100).text);
}

static bool uses_gpu(const struct table *table)
{
    return tare_counter_find(table->rows.run, "gpu-kernels") ||
           tare_counter_find(table->rows.run, "gpu-copy-time");
}

static void put_layers(struct table *table)
{
    if (table->is_device) {
        put_table(table, "Layers", "nRRrrrLl", "layer|start|end|busy|cycles|share||waits on",
                  put_device_row);
        tare_document_note(table->document,
                           "busy: while any of its records ran; cycles: summed over engines");
    } else if (table->is_trace && uses_gpu(table)) {
        put_table(table, "Layers", "nrrRrRrL", "layer|calls|host|kernels|on GPU|copies|share|",
                  put_gpu_trace_row);
        tare_document_note(
            table->document,
            "Nested operators are not counted twice. GPU work is with its launcher.");
        note_gpu(table);
    } else if (table->is_trace) {
        put_table(table, "Layers", "nnrrrLRRR",
                  "layer|operator|calls|own time|share||with nested|per run|output", put_trace_row);
    } else {
        put_plain_layers(table);
    }
}

static void put_operators(const struct table *table)
{
    bool counts_layers = table->rows.items[0]->details.layer_count >= 0;
    char header[96];
    snprintf(header, sizeof header, "%s|%s|%s|share|", uses_gpu(table) ? "name" : "operator",
             counts_layers ? "layers" : "calls",
             table->time_unit == TARE_UNIT_NS ? "time" : table->time_key);
    const char *heading = "Operators";
    if (uses_gpu(table))
        heading = table->rows.run->first_child->details.operator_name
                      ? "Operators, kernels and copies"
                      : "Kernels and copies";
    put_table(table, heading, "nrrrL", header, put_operator_row);
}

static void put_kind(struct table *table, bool is_only_kind)
{
    if (table->kind == TARE_KIND_LAYER)
        put_layers(table);
    if (table->kind == TARE_KIND_OPERATOR && (table->rows.count > 1 || is_only_kind))
        put_operators(table);
    if (table->kind == TARE_KIND_RECORD)
        put_table(table, "Records", "Rnnrrrn",
                  table->time_unit == TARE_UNIT_NS ? "#|record|engine|start|end|own time|layer"
                                                   : "#|record|engine|start|end|cycles|layers",
                  put_record_row);
    if (table->kind == TARE_KIND_ENGINE)
        put_table(table, "Engines", "nLrrLRRRR",
                  "engine|work|busy|utilised||idle gaps|longest|at|records", put_engine_row);
    if (table->is_trace && table->kind == TARE_KIND_ENGINE && is_only_kind)
        note_gpu(table);
}

static void note_gathered(const struct table *table)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        int64_t gathered = table->rows.items[i]->details.gathered;
        if (gathered > 0)
            tare_document_note(table->document,
                               "The profile sums the %s shortest %ss as \"others\"; --max-rows "
                               "keeps more apart.",
                               tare_number_count(gathered).text, tare_kind_names[table->kind]);
    }
}

/* Only firmware has every layer in every run, unless its log lost a line. */
static void note_lost_runs(const struct table *table)
{
    const struct tare_scope *run = table->rows.run, *first = NULL;
    size_t count = 0;
    if (!run || table->is_device || table->is_trace)
        return;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct tare_scope *row = table->rows.items[i];
        if (row->count > 0 && row->count < run->count && count++ == 0)
            first = row;
    }
    if (!first)
        return;
    char others[64] = "";
    if (count > 1)
        snprintf(others, sizeof others, " So are those of %zu more.", count - 1);
    tare_document_note(table->document,
                       "%s has only %s of the %s runs: its total and share are too low.%s",
                       tare_layer_label(first).text, tare_number_count(first->count).text,
                       tare_number_count(run->count).text, others);
}

static void note_runs(const struct table *table)
{
    const struct tare_scope *run = table->rows.run;
    if (!run || run->kind != TARE_KIND_COMMAND)
        return;
    if (run->count > 1)
        tare_document_note(table->document, "Totals are over %s runs.%s",
                           tare_number_count(run->count).text,
                           table->is_device ? " Moments, gaps and waits are the first run's." : "");
    int64_t outside = run->details.outside_runs;
    if (outside > 0)
        tare_document_note(table->document, "Totals include %s outside the runs; means do not.",
                           tare_layer_duration(outside, table->time_unit).text);
}

/* False if there is no scope of the table's kind. */
static bool choose_rows(struct table *table, const struct tare_scope *first)
{
    struct tare_document *document = table->document;
    bool is_operator = table->kind == TARE_KIND_OPERATOR,
         on_screen = tare_screen_is_limited(document);
    bool ranks = is_operator || (table->is_trace && table->kind == TARE_KIND_LAYER);
    size_t ranked = tare_screen_rows(document, is_operator ? MOST_OPERATORS
                                               : on_screen ? MOST_RANKED_ON_SCREEN
                                                           : MOST_RANKED);
    size_t in_order =
        tare_screen_rows(document, on_screen ? MOST_IN_ORDER_ON_SCREEN : MOST_IN_ORDER);
    document->out_of_memory |=
        !tare_rows_choose(&table->rows, first, table->kind, ranks ? ranked : in_order, ranks);
    if (table->rows.shown < table->rows.count && table->rows.shown > ranked)
        table->rows.shown = ranked;
    table->time_key = table->rows.time ? table->rows.time->key : "cycles";
    table->time_unit = table->rows.time ? table->rows.time->unit : TARE_UNIT_CYCLES;
    return table->rows.count;
}

static void put_with_notes(struct table *table, bool is_first)
{
    put_kind(table, is_first);
    note_gathered(table);
    if (is_first)
        note_runs(table);
    note_lost_runs(table);
}

/* Whoever gave a roof is after the limits. */
static bool has_roof(const struct table *table)
{
    const struct tare_scope *run = table->rows.run;
    return run && (run->details.peak_macs > 0 || run->details.peak_bandwidth > 0);
}

static void put_main(struct table *table)
{
    put_with_notes(table, true);
    if (table->kind == TARE_KIND_LAYER && has_roof(table))
        tare_put_limits(table);
}

static void put_detail(struct table *table, bool is_first)
{
    struct tare_document *document = table->document;
    if (!is_first)
        TARE_IF_ROOM(document, tare_label("%ss", tare_kind_names[table->kind]).text,
                     put_with_notes(table, false));
    if (table->is_device && table->kind != TARE_KIND_OPERATOR &&
        (is_first || table->kind == TARE_KIND_RECORD))
        TARE_IF_ROOM(document, "bytes moved", put_memory(table));
    if (table->kind == TARE_KIND_LAYER && !has_roof(table))
        TARE_IF_ROOM(document, "limits", tare_put_limits(table));
}

/* `first` is the first child of a run, or the first root. */
static void put_tables(struct tare_document *document, const struct tare_scope *first,
                       const char *title, bool in_detail)
{
    static const enum tare_kind kinds[] = {TARE_KIND_LAYER, TARE_KIND_OPERATOR, TARE_KIND_RECORD,
                                           TARE_KIND_ENGINE};
    bool is_first = true;
    for (size_t i = 0; first && i < TARE_COUNT_OF(kinds) && (is_first || in_detail); i++) {
        struct table table = {.document = document,
                              .title = title,
                              .kind = kinds[i],
                              .is_device = tare_counter_find(first->parent, "engine-cycles"),
                              .is_trace = tare_counter_find(first->parent, "engine-time")};
        if (choose_rows(&table, first)) {
            if (in_detail)
                put_detail(&table, is_first);
            else
                put_main(&table);
            is_first = false;
        }
        free(table.rows.items);
    }
    const char *ignored = first && first->parent ? first->parent->details.ignored_columns : NULL;
    if (ignored && !in_detail)
        tare_document_note(document, "Columns not read: %s.", ignored);
}

static bool has_several_runs(const struct tare_profile *profile)
{
    size_t runs = 0;
    for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling)
        runs += root->kind == TARE_KIND_COMMAND;
    return runs > 1;
}

static void put_runs(struct tare_document *document, const struct tare_profile *profile,
                     bool in_detail)
{
    bool several = has_several_runs(profile);
    put_tables(document, profile->first_root, NULL, in_detail);
    TARE_FOR_EACH (scope, scope, profile)
        put_tables(document, scope->first_child, several || scope->parent ? scope->name : NULL,
                   in_detail);
}

void tare_section_device(struct tare_document *document, const struct tare_profile *profile)
{
    put_runs(document, profile, false);
}

void tare_section_device_detail(struct tare_document *document, const struct tare_profile *profile)
{
    bool several = has_several_runs(profile);
    put_runs(document, profile, true);
    for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling)
        if (root->kind == TARE_KIND_COMMAND)
            TARE_IF_ROOM(document, "the timeline",
                         tare_draw_timeline(document, profile, root, several ? root->name : NULL));
    TARE_IF_ROOM(document, "the timeline", tare_draw_timeline(document, profile, NULL, NULL));
}
