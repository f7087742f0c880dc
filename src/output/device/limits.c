/* The table of what limits each layer. */
#include "analysis/layers/layers.h"
#include "output/device/table.h"

#include <stdlib.h>

enum { MOST_ROWS = 10 };

static bool has_rates(const struct tare_scope *layer)
{
    return tare_metric_find(layer, "macs-per-cycle") || tare_metric_find(layer, "macs-per-byte") ||
           tare_metric_find(layer, "roof-share");
}

static int most_to_win_first(const void *left, const void *right)
{
    const struct tare_scope *a = *(const struct tare_scope *const *)left;
    const struct tare_scope *b = *(const struct tare_scope *const *)right;
    double of_a = fmax(-1, tare_metric_value_of(a, "cycles-to-win"));
    double of_b = fmax(-1, tare_metric_value_of(b, "cycles-to-win"));
    const struct tare_counter *time_a = tare_layer_time(a), *time_b = tare_layer_time(b);
    if (of_a == of_b && time_a && time_b) {
        of_a = (double)time_a->total;
        of_b = (double)time_b->total;
    }
    return (of_a < of_b) - (of_a > of_b) ?: a->id - b->id;
}

static void put_metric(const struct table *table, const struct tare_scope *layer, const char *key,
                       struct tare_number (*spell)(double))
{
    const struct tare_metric *metric = tare_metric_find(layer, key);
    if (metric)
        tare_table_number(table->document, metric->status, spell(metric->value));
    else
        tare_table_text(table->document, "");
}

static struct tare_number as_ratio(double value)
{
    return tare_number_ratio(value, "");
}

static struct tare_number as_share(double value)
{
    return tare_number_share(value, 100);
}

static struct tare_number as_count(double value)
{
    return tare_number_count(tare_whole(value));
}

/* A peak counts only if some layer has the work that it limits. */
struct peaks {
    bool macs, bytes;
};

static void put_layer(const struct table *table, const struct tare_scope *layer, struct peaks used)
{
    const struct tare_detail *roof = tare_detail_find(layer->details.others, "roof");
    tare_table_row(table->document);
    tare_table_text(table->document, tare_layer_label(layer).text);
    put_metric(table, layer, "macs-per-cycle", as_ratio);
    put_metric(table, layer, "macs-per-byte", as_ratio);
    /* A device's first table has this already. */
    tare_table_text(table->document,
                    table->is_device ? "" : tare_bound_names[layer->details.bound]);
    tare_table_text(table->document, roof && used.macs && used.bytes ? roof->value : "");
    put_metric(table, layer, "roof-share", as_share);
    tare_cell_bar(table, tare_metric_value_of(layer, "roof-share") / 100);
    put_metric(table, layer, "cycles-to-win", as_count);
}

static void note_roof(const struct table *table, double to_win, struct peaks used)
{
    const struct tare_scope_details *run = &table->rows.run->details;
    bool has_macs = used.macs, has_bytes = used.bytes;
    if (run->peak_macs > 0 && !has_macs)
        tare_document_note(table->document, "No layer gives its MACs, so --peak-macs is not used.");
    if (run->peak_bandwidth > 0 && !has_bytes)
        tare_document_note(table->document,
                           "No layer gives its bytes, so --peak-bandwidth is not used.");
    if (!has_macs && !has_bytes) {
        tare_document_note(table->document,
                           "--peak-macs and --peak-bandwidth rank layers by the time to win.");
        return;
    }
    tare_document_note(table->document, "At %s%s%s%s%s a cycle, at most %s could be won.",
                       has_macs ? tare_label("%.6g", run->peak_macs).text : "",
                       has_macs ? " MACs" : "", has_macs && has_bytes ? " and " : "",
                       has_bytes ? tare_label("%.6g", run->peak_bandwidth).text : "",
                       has_bytes ? " bytes" : "",
                       tare_layer_duration(tare_whole(to_win), TARE_UNIT_CYCLES).text);
}

void tare_put_limits(struct table *table)
{
    const struct tare_scope **layers = table->rows.items;
    size_t count = 0;
    double to_win = 0;
    bool has_roof = false;
    struct peaks used = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct tare_scope *layer = layers[i];
        if (!has_rates(layer))
            continue;
        to_win += fmax(0, tare_metric_value_of(layer, "cycles-to-win"));
        has_roof |= tare_metric_find(layer, "roof-share") != NULL;
        used.macs |= tare_metric_find(layer, "macs-per-cycle") != NULL;
        used.bytes |= tare_metric_find(layer, "bytes-per-cycle") ||
                      tare_metric_find(layer, "dram-bytes-per-cycle");
        layers[i] = layers[count];
        layers[count++] = layer;
    }
    if (count == 0 || !table->rows.run)
        return;
    size_t shown =
        (size_t)fmin((double)count, (double)tare_screen_rows(table->document, MOST_ROWS));
    used.macs &= table->rows.run->details.peak_macs > 0;
    used.bytes &= table->rows.run->details.peak_bandwidth > 0;
    qsort(layers, count, sizeof(struct tare_scope *), most_to_win_first);
    tare_document_heading(table->document, "Limits%s%s, %s first", table->title ? " of " : "",
                          table->title ?: "", has_roof ? "most to win" : "longest");
    tare_table_begin(table->document, "nrrllrLr");
    tare_table_header(table->document,
                      "layer|MACs/cycle|MACs/byte|waits on|roof|reached||cycles to win");
    for (size_t i = 0; i < shown; i++)
        put_layer(table, layers[i], used);
    tare_table_end(table->document);
    tare_screen_note_rest(table->document, count - shown, "more layer");
    note_roof(table, to_win, used);
}
