#include "output/device/table.h"

#include "analysis/layers/layers.h"

#include <string.h>

enum { BAR_CELLS = 10 };

int64_t tare_row_total(const struct table *table, const struct row *row, const char *key)
{
    return tare_rows_sum(&table->rows, row->first, row->end, key);
}

double tare_metric_value_of(const struct tare_scope *scope, const char *key)
{
    const struct tare_metric *metric = tare_metric_find(scope, key);
    return metric ? metric->value : NAN;
}

void tare_cell_text(const struct table *table, const struct row *row, const char *text)
{
    tare_table_cell(table->document, row->style, "%s", text ?: "");
}

void tare_cell_exact(const struct table *table, const struct row *row, int64_t value,
                     enum tare_unit unit)
{
    tare_cell_text(table, row, tare_number_exact(value, unit).text);
}

void tare_cell_counter(const struct table *table, const struct row *row, const char *key,
                       enum tare_unit unit)
{
    const struct tare_counter *counter = tare_counter_find(row->scope, key);
    struct tare_number number = tare_number_exact(tare_row_total(table, row, key), unit);
    if (counter && counter->status == TARE_STATUS_UNAVAILABLE)
        tare_cell_text(table, row, "unavailable");
    else if (counter && counter->status != TARE_STATUS_MEASURED)
        tare_table_number(table->document, counter->status, number);
    else
        tare_cell_text(table, row, number.text);
}

/* Most of a trace's operators launch nothing, and zeros would hide the few that do. */
void tare_cell_unless_zero(const struct table *table, const struct row *row, const char *key,
                           enum tare_unit unit)
{
    int64_t total = tare_row_total(table, row, key);
    tare_cell_exact(table, row, total ?: TARE_ABSENT, unit);
}

void tare_cell_percent(const struct table *table, const struct row *row, double percent)
{
    tare_cell_text(table, row, tare_number_share(percent, 100).text);
}

void tare_cell_bar(const struct table *table, double fraction)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    char bar[3 * BAR_CELLS + 1] = "", *end = bar;
    long length = fraction > 0 ? lround(fmin(fraction, 1) * BAR_CELLS * 8) : 0;
    for (long i = 0; i < length / 8; i++)
        end = stpcpy(end, "█");
    stpcpy(end, eighths[length % 8]);
    tare_table_cell(table->document, TARE_STYLE_PLAIN, "%s", bar);
}

const char *tare_time_key(const struct table *table)
{
    return table->rows.time ? table->rows.time->key : "cycles";
}

enum tare_unit tare_time_unit(const struct table *table)
{
    return table->rows.time ? table->rows.time->unit : TARE_UNIT_CYCLES;
}

/* Firmware's layers are parts of the run. Where engines overlap, they are parts of their own sum.
 */
double tare_whole_time(const struct table *table)
{
    int64_t of_run = tare_layer_total(table->rows.run, tare_time_key(table));
    bool overlaps = table->is_device || table->is_trace;
    return tare_real(overlaps || of_run == TARE_ABSENT ? table->rows.total : of_run);
}

void tare_cell_share(const struct table *table, const struct row *row)
{
    tare_cell_percent(table, row,
                      100 * tare_real(tare_row_total(table, row, tare_time_key(table))) /
                          tare_whole_time(table));
}

void tare_cell_time_bar(const struct table *table, const struct row *row)
{
    double time = row->scope ? tare_real(tare_row_total(table, row, tare_time_key(table))) : 0;
    tare_cell_bar(table, time / table->rows.longest);
}

/* A trace's times count from the start of the run. */
void tare_cell_moment(const struct table *table, const struct row *row, int64_t time)
{
    const struct tare_scope *run = table->rows.run;
    if (time != TARE_ABSENT && row->scope->clock == TARE_UNIT_NS && run &&
        run->start != TARE_ABSENT)
        tare_cell_text(table, row,
                       tare_number((double)((__int128)time - run->start), TARE_UNIT_NS).text);
    else
        tare_cell_exact(table, row, time, TARE_UNIT_COUNT);
}

void tare_cell_extent(const struct table *table, const struct row *row)
{
    tare_cell_moment(table, row, row->scope ? row->scope->start : TARE_ABSENT);
    tare_cell_moment(table, row, row->scope ? row->scope->end : TARE_ABSENT);
}

void tare_cell_busy(const struct table *table, const struct row *row)
{
    tare_cell_exact(table, row, tare_layer_total(row->scope, "busy"), tare_time_unit(table));
}

void tare_put_row(const struct table *table, tare_row_writer *writer, struct row row)
{
    tare_table_row(table->document);
    writer(table, &row);
}

static void put_rest(const struct table *table, tare_row_writer *writer)
{
    const struct tare_rows *rows = &table->rows;
    double count = 0;
    for (size_t i = rows->shown; i < rows->count; i++)
        count += fmax(1, tare_real(rows->items[i]->details.gathered));
    char label[64];
    snprintf(label, sizeof label, "%s more", tare_number_count(tare_whole(count)).text);
    tare_put_row(table, writer,
                 (struct row){NULL, rows->shown, rows->count, label, TARE_STYLE_FAINT});
}

void tare_put_rows(const struct table *table, tare_row_writer *writer)
{
    const struct tare_rows *rows = &table->rows;
    for (size_t i = 0, fused_from = 0, fused_to = 0; i < rows->shown; i++) {
        if (i >= fused_to) {
            fused_from = i;
            fused_to = i + tare_rows_fusion(rows, i);
        }
        const struct tare_scope *scope = rows->items[i];
        tare_put_row(table, writer, (struct row){scope, i, i + 1, scope->name, TARE_STYLE_PLAIN});
        if (i + 1 == fused_to)
            tare_put_row(table, writer,
                         (struct row){NULL, fused_from, fused_to, "└ together", TARE_STYLE_FAINT});
    }
    if (rows->shown < rows->count)
        put_rest(table, writer);
}

void tare_begin_rows(const struct table *table, const char *heading, const char *columns,
                     const char *header)
{
    tare_document_heading(table->document, "%s%s%s%s", heading, table->title ? " of " : "",
                          table->title ?: "", table->rows.is_ranked ? ", longest first" : "");
    tare_table_begin(table->document, columns);
    tare_table_header(table->document, header);
}
