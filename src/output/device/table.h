/* The cells and rows that the tables of layers, operators, records and engines are made of. */
#pragma once

#include "output/device/rows.h"
#include "output/document.h"

enum { TARE_MOST_EXTRA_COUNTERS = 4 };

struct table {
    struct tare_document *document;
    struct tare_rows rows;
    const char *title; /* of the run, when the profile has several */
    enum tare_kind kind;
    bool is_trace, is_device;
    const struct tare_counter *extras[TARE_MOST_EXTRA_COUNTERS];
    size_t extra_count;
};

/* One scope, or the sum of the scopes from `first` to `end`. */
struct row {
    const struct tare_scope *scope;
    size_t first, end;
    const char *label;
    enum tare_style style;
};

typedef void tare_row_writer(const struct table *table, const struct row *row);

int64_t tare_row_total(const struct table *table, const struct row *row, const char *key);
double tare_metric_value_of(const struct tare_scope *scope, const char *key);
const char *tare_time_key(const struct table *table);
enum tare_unit tare_time_unit(const struct table *table);
double tare_whole_time(const struct table *table);

/* Each adds one cell to the row, or two for an extent. */
void tare_cell_text(const struct table *table, const struct row *row, const char *text);
void tare_cell_exact(const struct table *table, const struct row *row, int64_t value,
                     enum tare_unit unit);
void tare_cell_counter(const struct table *table, const struct row *row, const char *key,
                       enum tare_unit unit);
void tare_cell_unless_zero(const struct table *table, const struct row *row, const char *key,
                           enum tare_unit unit);
void tare_cell_percent(const struct table *table, const struct row *row, double percent);
void tare_cell_bar(const struct table *table, double fraction);
void tare_cell_share(const struct table *table, const struct row *row);
void tare_cell_time_bar(const struct table *table, const struct row *row);
void tare_cell_moment(const struct table *table, const struct row *row, int64_t time);
void tare_cell_extent(const struct table *table, const struct row *row);
void tare_cell_busy(const struct table *table, const struct row *row);

/* The heading and the header; every row, with the sums of fused layers and of the rest; one row. */
void tare_begin_rows(const struct table *table, const char *heading, const char *columns,
                     const char *header);
void tare_put_rows(const struct table *table, tare_row_writer *writer);
void tare_put_row(const struct table *table, tare_row_writer *writer, struct row row);
