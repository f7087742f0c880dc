/* Device records as CSV, a row at a time. */
#include "base/error.h"
#include "import/folding.h"
#include "import/records_header.h"

#include <csv.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FIELDS = 1024, CHUNK_BYTES = 1 << 16, WEIGHT_DECIMALS = 6 };

struct cell {
    char *text;
    size_t size, room;
};

struct reader {
    struct tare_device *device;
    struct tare_fold_options options;
    unsigned char delimiter;
    int error;
    size_t line, row_line;
    bool after_return; /* a line feed now would only finish CRLF */

    unsigned char columns[MAX_FIELDS];
    size_t column_count; /* 0 until the header has been read */
    unsigned present;
    char ignored[128];

    struct cell cells[TARE_COLUMNS];
    size_t field_count, filled_count;
    bool is_comment;
    const char **layers;
    uint64_t *weights;
    size_t layer_room, weight_room;
    int64_t clock_hz;
};

static char *text_of(const struct reader *reader, enum tare_column column)
{
    return reader->cells[column].size ? reader->cells[column].text : "";
}

/* Takes the separators out of 1,234,567, unless a comma could be a decimal point here. */
static size_t without_grouping(const struct reader *reader, const char *text, char digits[32])
{
    size_t count = 0, group = 0, groups = 0;
    for (; *text && count < 32; text++) {
        bool is_wide_space = !strncmp(text, "\u00A0", 2) || !strncmp(text, "\u202F", 3);
        if (isdigit((unsigned char)*text)) {
            digits[count++] = *text;
            group++;
        } else if ((is_wide_space || strchr(reader->delimiter == ';' ? " '_" : ", '_", *text)) &&
                   (groups++ ? group == 3 : group >= 1 && group <= 3)) {
            text += !is_wide_space ? 0 : *text == '\xC2' ? 1 : 2;
            group = 0;
        } else {
            return 0;
        }
    }
    return group == 3 && !*text ? count : 0;
}

static enum tare_decimal read_hexadecimal(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 16);
    return *end ? TARE_DECIMAL_INVALID : errno ? TARE_DECIMAL_TOO_LARGE : TARE_DECIMAL_EXACT;
}

/* An empty cell leaves `value` alone. */
static int read_count(const struct reader *reader, enum tare_column column, int64_t *value)
{
    const char *text = text_of(reader, column), *title = tare_column_title(column);
    size_t size = reader->cells[column].size;
    if (size == 0)
        return 0;
    if (size > 4 && size < 8 && !strcmp(text + size - 4, ".000") && *text != '0')
        return tare_fail(EINVAL, "%s is \"%s\", which may be thousands or not; write plain digits",
                         title, text);
    enum tare_decimal result = tare_decimal_read(text, size, 0, value);
    char digits[32];
    if (result == TARE_DECIMAL_INVALID && !strncasecmp(text, "0x", 2))
        result = read_hexadecimal(text, value);
    else if (result == TARE_DECIMAL_INVALID)
        result = tare_decimal_read(digits, without_grouping(reader, text, digits), 0, value);

    if (result == TARE_DECIMAL_TOO_LARGE)
        return tare_fail(EOVERFLOW, "%s is %.40s, which overflows 64 signed bits", title, text);
    if (result != TARE_DECIMAL_EXACT)
        return tare_fail(EINVAL, "%s is \"%.40s\", not a whole number in plain digits", title,
                         text);
    return *value < 0 ? tare_fail(EINVAL, "%s is negative (%.40s)", title, text) : 0;
}

/* A fact about the whole run may stand in any row, or in all. */
static int read_fact(const struct reader *reader, enum tare_column column, int64_t *fact)
{
    int64_t value = *fact;
    int error = read_count(reader, column, &value);
    if (!error && *fact && value != *fact)
        return tare_fail(EINVAL, "%s is %" PRId64 " here and %" PRId64 " above",
                         tare_column_title(column), value, *fact);
    *fact = value;
    return error;
}

static int read_work(const struct reader *reader, enum tare_work *work)
{
    const char *kind = text_of(reader, TARE_COLUMN_KIND);
    const char *name = *kind ? kind : text_of(reader, TARE_COLUMN_ENGINE);
    bool moves =
        strcasestr(name, "dma") || strcasestr(name, "copy") || strcasestr(name, "transfer");
    *work = moves ? TARE_WORK_TRANSFER : TARE_WORK_COMPUTE;
    if (*kind && !moves && strcasecmp(kind, "compute") != 0)
        return tare_fail(EINVAL, "kind is \"%.40s\", not compute or transfer", kind);
    return 0;
}

/* Cuts the next item that is not blank out of "a | b". */
static char *next_item(char **list)
{
    *list += strspn(*list, "| \t");
    char *item = *list, *end = strchrnul(item, '|');
    if (!*item)
        return NULL;
    *list = end + (*end != '\0');
    while (end[-1] == ' ' || end[-1] == '\t')
        end--;
    *end = '\0';
    return item;
}

static int read_layers(struct reader *reader, struct tare_record *record)
{
    char *list = text_of(reader, TARE_COLUMN_LAYERS);
    for (const char *layer; (layer = next_item(&list));) {
        if (!tare_array_reserve(&reader->layers, &reader->layer_room, record->layer_count + 1,
                                sizeof *reader->layers))
            return tare_no_memory();
        reader->layers[record->layer_count++] = layer;
    }
    record->layers = reader->layers;
    return 0;
}

static int read_weights(struct reader *reader, struct tare_record *record)
{
    char *list = text_of(reader, TARE_COLUMN_WEIGHTS);
    size_t count = 0;
    for (const char *item; (item = next_item(&list));) {
        int64_t weight;
        if (tare_decimal_read(item, strlen(item), WEIGHT_DECIMALS, &weight) >
                TARE_DECIMAL_ROUNDED ||
            weight < 0)
            return tare_fail(EINVAL, "the weight \"%.40s\" is not a number from 0 to 9e12", item);
        if (!tare_array_reserve(&reader->weights, &reader->weight_room, count + 1,
                                sizeof *reader->weights))
            return tare_no_memory();
        reader->weights[count++] = (uint64_t)weight;
    }
    if (count && count != record->layer_count)
        return tare_fail(EINVAL, "the weights number %zu and the layers %zu", count,
                         record->layer_count);
    record->weights = count ? reader->weights : NULL;
    return 0;
}

static int read_amounts(struct reader *reader, struct tare_record *record)
{
    int64_t *amounts[] = {&record->dram_read_bytes, &record->dram_write_bytes,
                          &record->sram_read_bytes, &record->sram_write_bytes, &record->macs};
    int error = 0;
    for (unsigned i = 0; !error && i < TARE_COUNT_OF(amounts); i++) {
        error = read_count(reader, TARE_COLUMN_DRAM_READ + i, amounts[i]);
        if (reader->cells[TARE_COLUMN_DRAM_READ + i].size)
            reader->device->counted |= 1U << (TARE_AMOUNT_DRAM_READ + i);
    }
    return error;
}

/* Some writers leave out the empty cells at the end of a row. A missing number is a cut-off row. */
static int check_row(const struct reader *reader)
{
    for (size_t i = reader->field_count; i < reader->column_count; i++)
        if (reader->columns[i] < TARE_COLUMN_NAME && reader->columns[i] != TARE_COLUMN_LAYERS)
            return tare_fail(EINVAL, "the row has %zu of the header's %zu fields, and no %s",
                             reader->field_count, reader->column_count,
                             tare_column_title(reader->columns[i]));
    for (enum tare_column column = 0; column <= TARE_COLUMN_END; column++)
        if (reader->cells[column].size == 0)
            return tare_fail(EINVAL, "%s is empty", tare_column_title(column));
    return 0;
}

static int read_record(struct reader *reader)
{
    struct tare_record record = {.size = sizeof record,
                                 .name = text_of(reader, TARE_COLUMN_NAME),
                                 .engine = text_of(reader, TARE_COLUMN_ENGINE)};
    int error = check_row(reader);
    error = error ?: read_count(reader, TARE_COLUMN_START, &record.start);
    if (error && tare_column_titled(text_of(reader, TARE_COLUMN_START)) == TARE_COLUMN_START)
        return 0; /* the header again, in files that were joined */
    error = error ?: read_count(reader, TARE_COLUMN_END, &record.end);
    error = error ?: read_count(reader, TARE_COLUMN_SEQUENCE, &record.sequence);
    error = error ?: read_amounts(reader, &record);
    error = error ?: read_work(reader, &record.work);
    error = error ?: read_layers(reader, &record);
    error = error ?: read_weights(reader, &record);
    error = error ?: read_fact(reader, TARE_COLUMN_TOTAL, &reader->options.total_cycles);
    error = error ?: read_fact(reader, TARE_COLUMN_CLOCK, &reader->clock_hz);
    return error ?: tare_device_add(reader->device, &record);
}

static int take_title(struct reader *reader, size_t place, const char *title)
{
    if (place >= MAX_FIELDS)
        return tare_fail(EINVAL, "the header has more than %d columns", MAX_FIELDS);
    enum tare_column column = reader->columns[place] = tare_column_titled(title);
    size_t used = strlen(reader->ignored);
    if (column == TARE_COLUMNS && *title)
        snprintf(reader->ignored + used, sizeof reader->ignored - used, "%s%s", used ? ", " : "",
                 title);
    if (column != TARE_COLUMNS && reader->present >> column & 1)
        return tare_fail(EINVAL, "the header has the column %s twice", tare_column_title(column));
    reader->present |= 1U << column;
    return 0;
}

static int check_header(struct reader *reader)
{
    reader->column_count = reader->field_count;
    for (enum tare_column column = 0; column <= TARE_COLUMN_END; column++)
        if (!(reader->present >> column & 1))
            return tare_fail(EINVAL, "the header has no column %s", tare_column_title(column));
    if (!(reader->present >> TARE_COLUMN_LAYERS & 1) && reader->options.level == TARE_LEVEL_LAYER)
        return tare_fail(EINVAL, "the header has no column layers; add one, or use --level record "
                                 "or --level engine");
    return 0;
}

static int take_field(struct reader *reader, size_t place, const char *text, size_t size)
{
    if (reader->column_count == 0)
        return take_title(reader, place, text);
    for (; size && isblank((unsigned char)*text); size--)
        text++;
    while (size && isblank((unsigned char)text[size - 1]))
        size--;
    if (size == 0)
        return 0;
    reader->is_comment = reader->filled_count++ == 0 && place == 0 && *text == '#';
    if (place >= reader->column_count)
        return tare_fail(EINVAL,
                         "the row has more than the header's %zu fields; put quotes around "
                         "a field that holds the separator",
                         reader->column_count);
    if (reader->columns[place] == TARE_COLUMNS)
        return 0;
    struct cell *cell = &reader->cells[reader->columns[place]];
    if (!tare_array_reserve(&cell->text, &cell->room, size + 1, 1))
        return tare_no_memory();
    *(char *)mempcpy(cell->text, text, size) = '\0';
    cell->size = size;
    return 0;
}

static void on_field(void *field, size_t size, void *context)
{
    struct reader *reader = context;
    const char *text = field ?: "";
    if (reader->error)
        return;
    for (size_t i = 0; i < size; i++) {
        reader->line += text[i] == '\n';
        if (text[i] == '\0')
            reader->error = tare_fail(EINVAL, "the row holds a NUL byte");
    }
    reader->error = reader->error ?: take_field(reader, reader->field_count++, text, size);
    reader->after_return = false;
}

static void on_row(int ending, void *context)
{
    struct reader *reader = context;
    if (!reader->error && reader->column_count == 0)
        reader->error = check_header(reader);
    else if (!reader->error && reader->filled_count && !reader->is_comment)
        reader->error = read_record(reader);
    if (reader->error)
        return;
    reader->line += ending == '\r' || !reader->after_return;
    reader->after_return = ending == '\r';
    reader->row_line = reader->line;
    reader->field_count = reader->filled_count = 0;
    for (size_t i = 0; i < TARE_COLUMNS; i++)
        reader->cells[i].size = 0;
}

static int read_rows(struct reader *reader, struct tare_input *input, size_t skip)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL | CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, reader->delimiter);
    csv_set_blk_size(&parser, 1 << 20);
    char chunk[CHUNK_BYTES];
    long size = 0;
    bool parsed = true;
    while (parsed && !reader->error && (size = tare_input_read(input, chunk, sizeof chunk)) > 0) {
        size_t skipped = skip < (size_t)size ? skip : (size_t)size, rest = (size_t)size - skipped;
        skip -= skipped;
        parsed = csv_parse(&parser, chunk + skipped, rest, on_field, on_row, reader) == rest;
    }
    if (parsed && size == 0)
        parsed = csv_fini(&parser, on_field, on_row, reader) == 0;
    if (!parsed && !reader->error)
        reader->error = csv_error(&parser) == CSV_EPARSE
                            ? tare_fail(EINVAL, "a quote is out of place or never closed; inside a "
                                                "quoted field, write it twice")
                            : tare_no_memory();
    csv_free(&parser);
    if (size < 0)
        return (int)size;
    if (reader->error)
        tare_set_error("%s:%zu: %s", input->name, reader->row_line, tare_last_error());
    return reader->error;
}

static int read_records(struct tare_input *input, struct tare_profile *profile)
{
    struct tare_records_header header;
    if (tare_records_header_find(input, &header) != 1)
        return -ENOMEM; /* it was found before */
    struct reader reader = {.options = tare_import_fold_options(input),
                            .delimiter = header.delimiter,
                            .line = header.line,
                            .row_line = header.line};
    int error = tare_device_new(&reader.device);
    error = error ?: read_rows(&reader, input, header.offset);
    if (!error) {
        reader.options.clock_hz = (double)reader.clock_hz;
        reader.device->has_sequence = reader.present >> TARE_COLUMN_SEQUENCE & 1;
        error = tare_import_fold(input, reader.device, &reader.options, profile);
    }
    if (!error && *reader.ignored)
        profile->last_root->details.ignored_columns = tare_profile_text(profile, reader.ignored);

    tare_device_free(reader.device);
    for (size_t i = 0; i < TARE_COLUMNS; i++)
        free(reader.cells[i].text);
    free(reader.layers);
    free(reader.weights);
    return error;
}

static int recognizes_records(const struct tare_input *input)
{
    struct tare_records_header header;
    return tare_records_header_find(input, &header);
}

const struct tare_importer tare_import_records = {recognizes_records, read_records,
                                                  .streams = true};
