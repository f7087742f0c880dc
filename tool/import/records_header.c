#include "import/records_header.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { MAX_TITLE_LINES = 200 };

static const char *const titles[TARE_COLUMNS][4] = {
    [TARE_COLUMN_ENGINE] = {"engine", "engine_name"},
    [TARE_COLUMN_START] = {"start_cycles", "start_cycle", "start"},
    [TARE_COLUMN_END] = {"end_cycles", "end_cycle", "end"},
    [TARE_COLUMN_LAYERS] = {"layers", "layer"},
    [TARE_COLUMN_DRAM_READ] = {"dram_read_bytes", "dram_read"},
    [TARE_COLUMN_DRAM_WRITE] = {"dram_write_bytes", "dram_write"},
    [TARE_COLUMN_SRAM_READ] = {"sram_read_bytes", "sram_read"},
    [TARE_COLUMN_SRAM_WRITE] = {"sram_write_bytes", "sram_write"},
    [TARE_COLUMN_MACS] = {"macs", "mac_count"},
    [TARE_COLUMN_NAME] = {"name"},
    [TARE_COLUMN_KIND] = {"kind", "engine_kind", "work"},
    [TARE_COLUMN_WEIGHTS] = {"weights", "weight"},
    [TARE_COLUMN_SEQUENCE] = {"sequence", "sequence_number", "seq"},
    [TARE_COLUMN_TOTAL] = {"total_cycles"},
    [TARE_COLUMN_CLOCK] = {"clock_hz"},
};

const char *tare_column_title(enum tare_column column)
{
    return titles[column][0];
}

static bool same_letters(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a && !isalnum((unsigned char)*a))
            a++;
        while (*b && !isalnum((unsigned char)*b))
            b++;
        if (!*a || tolower((unsigned char)*a) != *b)
            return !*a && !*b;
    }
}

enum tare_column tare_column_titled(const char *title)
{
    for (enum tare_column column = 0; column < TARE_COLUMNS; column++)
        for (const char *const *known = titles[column]; *known; known++)
            if (same_letters(title, *known))
                return column;
    return TARE_COLUMNS;
}

static void note_column(void *title, size_t size, void *found)
{
    if (size)
        *(unsigned *)found |= 1U << tare_column_titled(title);
}

/* Two columns that only records have are enough, so that a missing one can be named. */
static int is_header(const char *line, size_t size, unsigned char delimiter)
{
    struct csv_parser parser;
    unsigned found = 0;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, delimiter);
    csv_set_blk_size(&parser, size + 2);
    csv_parse(&parser, line, size, note_column, NULL, &found);
    bool starved = csv_error(&parser) == CSV_ENOMEM;
    csv_fini(&parser, note_column, NULL, &found);
    csv_free(&parser);
    return starved ? -ENOMEM : __builtin_popcount(found & ((1U << TARE_COLUMN_MACS) - 1)) >= 2;
}

int tare_records_header_find(const struct tare_input *input, struct tare_records_header *header)
{
    const char *line = input->head;
    for (size_t number = 1; *line && number <= MAX_TITLE_LINES; number++) {
        size_t size = strcspn(line, "\r\n");
        for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
            *header = (struct tare_records_header){line - input->head, number, *delimiter};
            int found = is_header(line, size, header->delimiter);
            if (found)
                return found;
        }
        line += size;
        line += strncmp(line, "\r\n", 2) == 0 ? 2 : *line != '\0';
    }
    return false;
}
