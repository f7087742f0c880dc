#include "output/device/table.h"

#include "analysis/layers/layers.h"
#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum { BAR_CELLS = 10 };

/* TARE_ABSENT if no row has the counter. */
static int64_t sum_of(const struct tare_rows *rows, size_t first, size_t end, const char *key)
{
    int64_t sum = TARE_ABSENT;
    for (size_t i = first; i < end; i++) {
        int64_t total = tare_layer_total(rows->items[i], key);
        if (sum == TARE_ABSENT)
            sum = total;
        else if (total != TARE_ABSENT && __builtin_add_overflow(sum, total, &sum))
            return TARE_ABSENT;
    }
    return sum;
}

/* The row that folding gathered small ones in goes last. */
static int64_t weight_of(const struct tare_scope *scope, const char *key)
{
    return scope->details.gathered > 0 ? TARE_ABSENT : tare_layer_total(scope, key);
}

static int heaviest_first(const void *left, const void *right, void *key)
{
    const struct tare_scope *a = *(const struct tare_scope *const *)left;
    const struct tare_scope *b = *(const struct tare_scope *const *)right;
    int64_t of_a = weight_of(a, key), of_b = weight_of(b, key);
    return of_a == of_b ? a->id - b->id : of_a < of_b ? 1 : -1;
}

static void rank(struct tare_rows *rows, size_t first, size_t end, const char *key)
{
    qsort_r(rows->items + first, end - first, sizeof(struct tare_scope *), heaviest_first,
            (void *)key);
}

/* A slow host must not push the operators that used the GPU off the table. */
static void keep_heaviest(struct tare_rows *rows, size_t most)
{
    static const char on_gpu[] = "gpu-kernel-time";
    rows->is_ranked = true;
    rank(rows, 0, rows->count, rows->time->key);
    if (rows->count <= most + 1)
        return;
    rows->shown = most / 2;
    rank(rows, rows->shown, rows->count, on_gpu);
    while (rows->shown < most && weight_of(rows->items[rows->shown], on_gpu) > 0)
        rows->shown++;
    rank(rows, rows->shown, rows->count, rows->time->key);
    rows->shown = most;
    rank(rows, 0, rows->shown, rows->time->key);
}

bool tare_rows_choose(struct tare_rows *rows, const struct tare_scope *first, enum tare_kind kind,
                      size_t most, bool always_rank)
{
    *rows = (struct tare_rows){.run = first ? first->parent : NULL, .total = TARE_ABSENT};
    for (const struct tare_scope *scope = first; scope; scope = scope->next_sibling) {
        if (scope->kind != kind)
            continue;
        if (TARE_APPEND(rows->items, rows->count, scope) < 0) {
            rows->count = 0;
            return false;
        }
        rows->time = rows->time ?: tare_layer_time(scope);
        if (rows->time)
            rows->longest = fmax(rows->longest, tare_real(weight_of(scope, rows->time->key)));
    }
    rows->shown = rows->count;
    if (rows->time)
        rows->total = sum_of(rows, 0, rows->count, rows->time->key);
    if (rows->time && (always_rank || rows->count > most + 1))
        keep_heaviest(rows, most);
    return true;
}

static const struct tare_counter *shared_time(const struct tare_rows *rows, size_t index)
{
    const struct tare_counter *time = tare_layer_time(rows->items[index]);
    bool names_all = !rows->items[index]->details.shared_with_more;
    return time && time->shared_with_count && names_all ? time : NULL;
}

/* How many layers from `first` on are fused with each other and with no other; 0 if none. */
static size_t fused_count(const struct tare_rows *rows, size_t first)
{
    const struct tare_counter *head = rows->is_ranked ? NULL : shared_time(rows, first);
    size_t partners = head ? head->shared_with_count : 0;
    if (!head || first + partners >= rows->shown)
        return 0;
    for (size_t i = 1; i <= partners; i++) {
        const struct tare_counter *time = shared_time(rows, first + i);
        if (!time || time->shared_with_count != partners ||
            strcmp(head->shared_with[i - 1], rows->items[first + i]->name) != 0)
            return 0;
    }
    return partners + 1;
}

int64_t tare_row_total(const struct row *row, const char *key)
{
    return sum_of(&row->table->rows, row->first, row->end, key);
}

double tare_metric_value_of(const struct tare_scope *scope, const char *key)
{
    const struct tare_metric *metric = tare_metric_find(scope, key);
    return metric ? metric->value : NAN;
}

void tare_cell_text(const struct row *row, const char *text)
{
    tare_table_cell(row->table->document, row->style, "%s", text ?: "");
}

void tare_cell_exact(const struct row *row, int64_t value, enum tare_unit unit)
{
    tare_cell_text(row, tare_number_exact(value, unit).text);
}

void tare_cell_counter(const struct row *row, const char *key, enum tare_unit unit)
{
    const struct tare_counter *counter = tare_counter_find(row->scope, key);
    struct tare_number number = tare_number_exact(tare_row_total(row, key), unit);
    if (counter && counter->status == TARE_STATUS_UNAVAILABLE)
        tare_cell_text(row, "unavailable");
    else if (counter && counter->status != TARE_STATUS_MEASURED)
        tare_table_number(row->table->document, counter->status, number);
    else
        tare_cell_text(row, number.text);
}

/* Most of a trace's operators launch nothing, and zeros would hide the few that do. */
void tare_cell_unless_zero(const struct row *row, const char *key, enum tare_unit unit)
{
    int64_t total = tare_row_total(row, key);
    tare_cell_exact(row, total ?: TARE_ABSENT, unit);
}

void tare_cell_bar(const struct table *table, double fraction)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    char bar[3 * BAR_CELLS + 1] = "", *end = bar;
    long length = fraction > 0 ? lround(fmin(fraction, 1) * BAR_CELLS * 8) : 0;
    for (long i = 0; i < length / 8; i++)
        end = stpcpy(end, "█");
    stpcpy(end, eighths[length % 8]);
    tare_table_text(table->document, bar);
}

/* Firmware's layers are parts of the run. Where engines overlap, they are parts of their own sum.
 */
double tare_whole_time(const struct table *table)
{
    int64_t of_run = tare_layer_total(table->rows.run, table->time_key);
    bool overlaps = table->is_device || table->is_trace;
    return tare_real(overlaps || of_run == TARE_ABSENT ? table->rows.total : of_run);
}

void tare_cell_share(const struct row *row)
{
    const struct table *table = row->table;
    double time = tare_real(tare_row_total(row, table->time_key));
    tare_cell_text(row, tare_number_share(100 * time / tare_whole_time(table), 100).text);
    tare_cell_bar(table, row->scope ? time / table->rows.longest : 0);
}

/* A trace's times count from the start of the run. */
void tare_cell_moment(const struct row *row, int64_t time)
{
    const struct tare_scope *run = row->table->rows.run;
    if (time != TARE_ABSENT && row->scope->clock == TARE_UNIT_NS && run &&
        run->start != TARE_ABSENT)
        tare_cell_text(row, tare_number((double)((__int128)time - run->start), TARE_UNIT_NS).text);
    else
        tare_cell_exact(row, time, TARE_UNIT_COUNT);
}

void tare_cell_extent(const struct row *row)
{
    tare_cell_moment(row, row->scope ? row->scope->start : TARE_ABSENT);
    tare_cell_moment(row, row->scope ? row->scope->end : TARE_ABSENT);
}

void tare_put_row(tare_row_writer *writer, struct row row)
{
    tare_table_row(row.table->document);
    writer(row.table, &row);
}

static void put_rest(const struct table *table, tare_row_writer *writer)
{
    const struct tare_rows *rows = &table->rows;
    double count = 0;
    for (size_t i = rows->shown; i < rows->count; i++)
        count += fmax(1, tare_real(rows->items[i]->details.gathered));
    struct tare_label label = tare_label("%s more", tare_number_count(tare_whole(count)).text);
    tare_put_row(writer,
                 (struct row){table, NULL, rows->shown, rows->count, label.text, TARE_STYLE_FAINT});
    if (table->document->brief)
        tare_screen_omit(table->document,
                         tare_label("every %s", tare_kind_names[table->kind]).text);
}

void tare_put_rows(const struct table *table, tare_row_writer *writer)
{
    const struct tare_rows *rows = &table->rows;
    for (size_t i = 0, fused_from = 0, fused_to = 0; i < rows->shown; i++) {
        if (i >= fused_to) {
            fused_from = i;
            fused_to = i + fused_count(rows, i);
        }
        const struct tare_scope *scope = rows->items[i];
        tare_put_row(writer, (struct row){table, scope, i, i + 1, scope->name, TARE_STYLE_PLAIN});
        if (i + 1 == fused_to)
            tare_put_row(writer, (struct row){table, NULL, fused_from, fused_to, "└ together",
                                              TARE_STYLE_FAINT});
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
