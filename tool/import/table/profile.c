/* A table's rows as a profile. With start times they are records to fold. Without, each is a layer,
 * and there is no timeline. */
#include "analysis/layers/roofline.h"
#include "import/folding.h"
#include "import/table/table.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_MAX_ROWS = 10000, AMOUNT_BYTES = TARE_DEVICE_AMOUNTS };

static struct tare_identity identity_of(const struct tare_layer_table *table, size_t role)
{
    const struct tare_table_column *column = &table->columns.of[role];
    struct tare_identity identity = {.key = role == TARE_TABLE_MACS    ? "macs"
                                            : role == TARE_TABLE_BYTES ? "memory-bytes"
                                                                       : column->key,
                                     .covers = TARE_COVERS_DEVICE,
                                     .source = TARE_SOURCE_DEVICE,
                                     .unit =
                                         role == TARE_TABLE_BYTES ? TARE_UNIT_BYTES : column->unit};
    if (role == TARE_TABLE_TIME) {
        identity.key = table->unit == TARE_UNIT_NS ? "wall-time" : "cycles";
        identity.unit = table->unit;
    }
    return identity;
}

static const char *text_of(const struct tare_layer_table *table, const struct tare_table_row *row,
                           size_t role)
{
    bool is_unnamed = role == TARE_TABLE_NAME && row->texts[role] == TARE_NO_NAME;
    return tare_name_text(&table->names, row->texts[is_unnamed ? TARE_TABLE_OPERATOR : role]);
}

static int store_record(const struct tare_layer_table *table, const struct tare_table_row *row,
                        struct tare_device *device)
{
    const char *name = text_of(table, row, TARE_TABLE_NAME);
    const char *type = text_of(table, row, TARE_TABLE_OPERATOR);
    const char *place = text_of(table, row, TARE_TABLE_ENGINE);
    bool is_number = *place && !place[strspn(place, "0123456789")];
    struct tare_label engine =
        tare_label("%s%s", is_number ? "stream " : "", *place ? place : "device");
    const int64_t *values = row->values;
    struct tare_stored_record record = {
        .start = values[TARE_TABLE_START],
        .end = values[TARE_TABLE_START] + values[TARE_TABLE_TIME],
        .name = *type ? tare_name_number(&device->names, type, strlen(type)) : TARE_NO_NAME,
        .engine = tare_name_number(&device->engines, engine.text, strlen(engine.text)),
        .layers = tare_name_number(&device->layers, name, strlen(name)),
        .work = strcasestr(name, "memcpy") || strcasestr(place, "dma") ? TARE_WORK_TRANSFER
                                                                       : TARE_WORK_COMPUTE};
    if (record.engine == TARE_NO_NAME || record.layers == TARE_NO_NAME ||
        (*type && record.name == TARE_NO_NAME))
        return -ENOMEM;
    int64_t amounts[TARE_MAX_AMOUNTS] = {
        [TARE_AMOUNT_TIME] = values[TARE_TABLE_TIME],
        [TARE_AMOUNT_MACS] = values[TARE_TABLE_MACS] > 0 ? values[TARE_TABLE_MACS] : 0,
        [AMOUNT_BYTES] = values[TARE_TABLE_BYTES] > 0 ? values[TARE_TABLE_BYTES] : 0};
    return tare_device_store(device, &record, amounts);
}

static int fold_rows(const struct tare_layer_table *table, const struct tare_input *input,
                     struct tare_profile *profile)
{
    const struct tare_identity amounts[] = {
        [TARE_AMOUNT_TIME] = identity_of(table, TARE_TABLE_TIME),
        [TARE_AMOUNT_MACS] = identity_of(table, TARE_TABLE_MACS),
        [AMOUNT_BYTES] = identity_of(table, TARE_TABLE_BYTES)};
    struct tare_device *device = tare_device_with_amounts(amounts, TARE_COUNT_OF(amounts));
    struct tare_fold_options options = tare_import_fold_options(input);
    options.name = table->vendor->name;
    options.clock_hz = table->columns.clock_hz;
    int error = device ? 0 : -ENOMEM;
    for (size_t i = 0; i < table->row_count && !error; i++)
        error = store_record(table, &table->rows[i], device);
    error = error ?: tare_import_fold(input, device, &options, profile);
    tare_device_free(device);
    return error;
}

static struct tare_scope *add_scope(const struct tare_layer_table *table,
                                    struct tare_profile *profile, struct tare_scope *run,
                                    enum tare_kind kind, const char *name, const int64_t *values)
{
    struct tare_scope *scope = tare_scope_add(profile, run, kind, name);
    if (!scope)
        return NULL;
    scope->count = table->runs;
    if (kind == TARE_KIND_LAYER && table->has[TARE_TABLE_CALLS])
        scope->details.operator_calls = values[TARE_TABLE_CALLS];
    for (size_t role = TARE_TABLE_TIME; role < TARE_TABLE_ROLES; role++) {
        if (!table->has[role] || (role > TARE_TABLE_TIME && role < TARE_TABLE_MACS))
            continue;
        struct tare_identity identity = identity_of(table, role);
        if (role == TARE_TABLE_TIME && table->vendor->is_concurrent && !run)
            identity.key = "engine-time";
        struct tare_counter *counter = tare_counter_add(profile, scope, identity);
        if (!counter || values[role] == TARE_ABSENT) {
            tare_counter_withhold(profile, counter, "its cell is empty");
            continue;
        }
        counter->total = values[role];
        counter->spread.mean = (double)values[role] / (double)table->runs;
        counter->details.predicted =
            table->columns.predicted || (role == TARE_TABLE_BYTES && table->vendor->predicts_bytes);
        if (counter->details.predicted)
            counter->status = TARE_STATUS_ESTIMATED;
    }
    return scope;
}

struct sum {
    int64_t values[TARE_TABLE_ROLES];
    int64_t rows;
};

static void add_to_sum(struct sum *sum, const struct tare_table_row *row)
{
    for (size_t role = TARE_TABLE_TIME; role < TARE_TABLE_ROLES; role++)
        sum->values[role] += row->values[role] == TARE_ABSENT ? 0 : row->values[role];
    sum->rows++;
}

static int longest_first(const void *left, const void *right)
{
    const struct tare_table_row *a = *(const struct tare_table_row *const *)left;
    const struct tare_table_row *b = *(const struct tare_table_row *const *)right;
    int64_t of_a = a->values[TARE_TABLE_TIME], of_b = b->values[TARE_TABLE_TIME];
    return (of_a < of_b) - (of_a > of_b) ?: (a > b) - (a < b);
}

/* A row that gives its time in computing waits on memory for any more that it takes. */
static void set_bound(struct tare_scope *layer, int64_t time)
{
    const struct tare_counter *computing = tare_counter_find(layer, "compute-cycles");
    if (computing && computing->total != TARE_ABSENT && time > 0 &&
        tare_counter_find(layer, "cycles"))
        layer->details.bound = time > computing->total ? TARE_BOUND_MEMORY : TARE_BOUND_COMPUTE;
}

/* Rows shorter than `shortest` are summed as "others". */
static void add_layers(const struct tare_layer_table *table, struct tare_profile *profile,
                       struct tare_scope *run, const struct tare_table_row *shortest)
{
    struct sum others = {0};
    for (const struct tare_table_row *row = table->rows; row < table->rows + table->row_count;
         row++) {
        if (longest_first(&row, &shortest) > 0) {
            add_to_sum(&others, row);
            continue;
        }
        struct tare_scope *layer = add_scope(table, profile, run, TARE_KIND_LAYER,
                                             text_of(table, row, TARE_TABLE_NAME), row->values);
        if (!layer)
            return;
        layer->details.index = row - table->rows;
        if (row->texts[TARE_TABLE_OPERATOR] != TARE_NO_NAME)
            layer->details.operator_name =
                tare_profile_text(profile, text_of(table, row, TARE_TABLE_OPERATOR));
        if (row->texts[TARE_TABLE_ENGINE] != TARE_NO_NAME)
            layer->details.engine =
                tare_profile_text(profile, text_of(table, row, TARE_TABLE_ENGINE));
        set_bound(layer, row->values[TARE_TABLE_TIME]);
    }
    struct tare_scope *rest =
        others.rows ? add_scope(table, profile, run, TARE_KIND_LAYER, "others", others.values)
                    : NULL;
    if (rest)
        rest->details.gathered = others.rows;
}

static void add_operators(const struct tare_layer_table *table, struct tare_profile *profile,
                          struct tare_scope *run, struct sum *sums, size_t most)
{
    for (size_t i = 0; i < table->row_count; i++)
        if (table->rows[i].texts[TARE_TABLE_OPERATOR] != TARE_NO_NAME)
            add_to_sum(&sums[table->rows[i].texts[TARE_TABLE_OPERATOR]], &table->rows[i]);
    size_t count = 0;
    for (uint32_t name = 0; name < table->names.count; name++)
        count += sums[name].rows > 0;
    /* That many are names, and no summary. */
    for (uint32_t name = 0; count <= most && name < table->names.count; name++) {
        struct tare_scope *scope =
            sums[name].rows ? add_scope(table, profile, run, TARE_KIND_OPERATOR,
                                        tare_name_text(&table->names, name), sums[name].values)
                            : NULL;
        if (scope)
            scope->details.layer_count = sums[name].rows;
    }
}

int tare_table_to_profile(const struct tare_layer_table *table, const struct tare_input *input,
                          struct tare_profile *profile)
{
    if (table->has[TARE_TABLE_START])
        return fold_rows(table, input, profile);
    size_t most = (size_t)input->options->max_rows ?: DEFAULT_MAX_ROWS, count = table->row_count;
    const struct tare_table_row **ranked = calloc(count, sizeof(struct tare_table_row *));
    struct sum *sums = calloc(table->names.count, sizeof *sums);
    struct tare_scope *run =
        add_scope(table, profile, NULL, TARE_KIND_COMMAND, table->vendor->name, table->sums);
    bool has_memory = ranked && sums && run;
    if (has_memory) {
        for (size_t i = 0; i < count; i++)
            ranked[i] = &table->rows[i];
        qsort(ranked, count, sizeof(struct tare_table_row *), longest_first);
        add_layers(table, profile, run, ranked[(count < most ? count : most) - 1]);
        add_operators(table, profile, run, sums, most > DEFAULT_MAX_ROWS ? most : DEFAULT_MAX_ROWS);
        tare_detail_set_text(profile, &run->details.others, "total_from", "rows");
        if (table->columns.clock_hz > 0)
            run->details.clock_hz = table->columns.clock_hz;
        tare_roofline_apply(profile, run);
    }
    free(ranked);
    free(sums);
    return has_memory ? 0 : -ENOMEM;
}
