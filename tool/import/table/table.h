/* Reading a table of layers. vendors.c describes the known ones in the words of --columns, which
 * columns.c parses. cells.c cuts lines into cells, rewrite.c turns other shapes into such lines,
 * read.c takes the rows, and profile.c makes scopes of them. */
#pragma once

#include "base/name_table.h"
#include "import/text.h"

#include <csv.h>

enum { TARE_MOST_CELLS = 4096, TARE_MOST_EXTRAS = 6 };

enum tare_table_role {
    TARE_TABLE_NAME,
    TARE_TABLE_OPERATOR,
    TARE_TABLE_ENGINE,
    TARE_TABLE_STATUS,
    TARE_TABLE_TIME, /* from here on they are numbers */
    TARE_TABLE_MEAN,
    TARE_TABLE_START,
    TARE_TABLE_END,
    TARE_TABLE_CALLS,
    TARE_TABLE_MACS,
    TARE_TABLE_BYTES,
    TARE_TABLE_EXTRA,
    TARE_TABLE_ROLES = TARE_TABLE_EXTRA + TARE_MOST_EXTRAS
};

struct tare_table_vendor {
    const char *name;
    const char *columns; /* as for --columns */
    const char *after;   /* if the text has these words, tables before them are of something else */
    const char *runs;    /* words that must be there, before the number of runs that times add up */
    const char *total;   /* words before a total that stands outside the table */
    const char *prefix;  /* ends what a log puts before each line */
    const char *skipped; /* statuses of rows that have no time, with | between them */
    int repeats;         /* how often the same rows come again in another order */
    int total_divisor;   /* if that total is in a smaller unit than the rows */
    bool has_summaries;  /* other tables that follow only sum this one up */
    bool has_subgraphs;  /* rows go on under the same header, in spite of that */
    bool is_concurrent;  /* its rows may overlap, so their sum is not the run's length */
    bool predicts_bytes;
    bool never_groups; /* so a comma in a number is before its fraction */
};

/* Ends with one that has no name. */
extern const struct tare_table_vendor tare_table_vendors[];

struct tare_table_columns {
    struct tare_table_column {
        const char *titles; /* with | between them; NULL if the table has no such column */
        const char *key;    /* of an extra counter */
        bool is_optional;
        enum tare_unit unit;
        long double scale;
    } of[TARE_TABLE_ROLES];
    bool predicted;
    double clock_hz;
    char text[1024];
};

/* Whether it gives only the clock, for a table that tare knows. */
bool tare_table_is_clock(const char *text);
int tare_table_columns_parse(struct tare_table_columns *columns, const char *text);

/* Lower case, with only letters, digits and %, so that titles match however they were saved. Gives
 * the size of the result, which is no more than `size`. */
size_t tare_squeeze(char *squeezed, const char *text, size_t size);

/* All zero, but for the parser, to begin with. */
struct tare_cells {
    char delimiter; /* a space for columns that are aligned */
    struct tare_cell {
        char *text;
        size_t start, end; /* in an aligned line */
    } items[TARE_MOST_CELLS];
    size_t count;
    size_t width; /* of the header, in cells, once it is found */
    struct tare_extent {
        size_t start, end;
    } columns[TARE_MOST_CELLS]; /* of an aligned header */
    size_t column_count;
    size_t sound_end; /* in an aligned line, cells past this are out of place */
    char *text, *end;
    size_t room;
    struct csv_parser parser;
};

void tare_cells_start(struct tare_cells *cells);
/* An aligned line is cut into words. */
int tare_cells_split(struct tare_cells *cells, char *line);
void tare_cells_free(struct tare_cells *cells);

/* Where a column is in the header: its cell, or for aligned ones its place in the line. */
struct tare_place {
    size_t first, last, start, end;
    bool is_found, has_parts; /* "DDR/NPU/Total" has parts, of which the last is read */
};

struct tare_place tare_cells_find(const struct tare_cells *header, const char *titles);
/* Later lines are rows under this one. `below` is the next, whose dashes may show how wide the
 * columns are; `places` widen to them. */
void tare_cells_take_header(struct tare_cells *cells, const char *below, struct tare_place *places);
/* "" if the row has nothing there. With `is_phrase`, an aligned cell may have several words. */
const char *tare_cells_at(struct tare_cells *row, struct tare_place place, bool is_phrase);

/* Both give CSV, to be freed. Labelled rows keep their lines' numbers, counting from 0. */
int tare_table_from_json(const struct tare_input *input, char **text);
int tare_table_from_labelled(const char *rows, char **text);
bool tare_table_is_labelled(const char *text);

struct tare_table_row {
    uint32_t texts[TARE_TABLE_STATUS]; /* in the table's names, or TARE_NO_NAME */
    int64_t values[TARE_TABLE_ROLES];  /* in whole units, or absent */
    size_t line;
};

struct tare_layer_table {
    const struct tare_table_vendor *vendor;
    struct tare_table_columns columns;
    enum tare_unit unit; /* of its times */
    int64_t runs;
    struct tare_name_table names;
    struct tare_table_row *rows;
    size_t row_count;
    bool has[TARE_TABLE_ROLES];
    int64_t sums[TARE_TABLE_ROLES];
};

int tare_table_to_profile(const struct tare_layer_table *table, const struct tare_input *input,
                          struct tare_profile *profile);
