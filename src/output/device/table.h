/* Which layers, operators, records or engines a table shows, and the cells of its rows. */
#pragma once

#include "output/screen.h"

enum { TARE_MOST_EXTRA_COUNTERS = 4 };

struct tare_rows {
    const struct tare_scope *run; /* may be NULL */
    const struct tare_scope **items;
    size_t count, shown;             /* the first `shown` get a row; the others are summed */
    bool is_ranked;                  /* by time, and so not in the profile's order */
    const struct tare_counter *time; /* the first one's, for its key and unit */
    int64_t total;                   /* of `time` */
    double longest;
};

/* Lists `first` and its later siblings, if they are of that kind. More than `most` are ranked and
 * cut to that many. Gives false when memory runs out. Free `items` afterwards. */
bool tare_rows_choose(struct tare_rows *rows, const struct tare_scope *first, enum tare_kind kind,
                      size_t most, bool always_rank);

struct table {
    struct tare_document *document;
    struct tare_rows rows;
    const char *title; /* of the run, when the profile has several */
    enum tare_kind kind;
    const char *time_key;
    enum tare_unit time_unit;
    bool is_trace, is_device;
    const struct tare_counter *extras[TARE_MOST_EXTRA_COUNTERS];
    size_t extra_count;
};

/* One scope, or the sum of the scopes from `first` to `end`. */
struct row {
    const struct table *table;
    const struct tare_scope *scope;
    size_t first, end;
    const char *label;
    enum tare_style style;
};

typedef void tare_row_writer(const struct table *table, const struct row *row);

int64_t tare_row_total(const struct row *row, const char *key);
double tare_metric_value_of(const struct tare_scope *scope, const char *key);
double tare_whole_time(const struct table *table);

/* Each adds one cell to the row, or two: a share has a bar, and an extent a start and an end. */
void tare_cell_text(const struct row *row, const char *text);
void tare_cell_exact(const struct row *row, int64_t value, enum tare_unit unit);
void tare_cell_counter(const struct row *row, const char *key, enum tare_unit unit);
void tare_cell_unless_zero(const struct row *row, const char *key, enum tare_unit unit);
void tare_cell_bar(const struct table *table, double fraction);
void tare_cell_share(const struct row *row);
void tare_cell_moment(const struct row *row, int64_t time);
void tare_cell_extent(const struct row *row);

/* The heading and the header; every row, with the sums of fused layers and of the rest; one row. */
void tare_begin_rows(const struct table *table, const char *heading, const char *columns,
                     const char *header);
void tare_put_rows(const struct table *table, tare_row_writer *writer);
void tare_put_row(tare_row_writer *writer, struct row row);

/* For layers with MACs or a roof. It reorders the rows. */
void tare_put_limits(struct table *table);
