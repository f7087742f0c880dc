/* The columns of device records in CSV, and where their header is. */
#pragma once

#include "import/import.h"

enum tare_column {
    TARE_COLUMN_ENGINE,
    TARE_COLUMN_START,
    TARE_COLUMN_END,
    TARE_COLUMN_LAYERS,
    TARE_COLUMN_DRAM_READ, /* these five are in the order of a record's amounts */
    TARE_COLUMN_DRAM_WRITE,
    TARE_COLUMN_SRAM_READ,
    TARE_COLUMN_SRAM_WRITE,
    TARE_COLUMN_MACS,
    TARE_COLUMN_NAME,
    TARE_COLUMN_KIND,
    TARE_COLUMN_WEIGHTS,
    TARE_COLUMN_SEQUENCE,
    TARE_COLUMN_TOTAL,
    TARE_COLUMN_CLOCK,
    TARE_COLUMNS /* also stands for a column that tare does not read */
};

/* As the manual spells it. */
const char *tare_column_title(enum tare_column column);

/* Ignores letter case, spaces and punctuation. */
enum tare_column tare_column_titled(const char *title);

struct tare_records_header {
    size_t offset, line;
    unsigned char delimiter;
};

/* Looks past titles and blank rows, and tries commas, semicolons and tabs. */
/* Gives 1, 0 or -ENOMEM. */
int tare_records_header_find(const struct tare_input *input, struct tare_records_header *header);
