/* Seeded random devices: folding conserves every cycle and byte, ignores the order of records, and
 * agrees with counting the cycles one at a time. */
#include "core/random.h"
#include "folded.h"
#include "output/write.h"

#include <stdlib.h>

enum { SEEDS = 150, MOST_RECORDS = 40, MOST_FUSED = 4, CYCLES = 128 };

static const char *const layer_names[] = {"a", "b", "c", "d", "e", "f"};
static const char *const engine_names[] = {"mac", "dsp", "dma-in", "dma-out"};
static const char *const keys[] = {"cycles", "dram-read-bytes", "dram-write-bytes",
                                   "sram-read-bytes", "sram-write-bytes"};

struct model {
    struct tare_record records[MOST_RECORDS];
    const char *layers[MOST_RECORDS][MOST_FUSED];
    uint64_t weights[MOST_RECORDS][MOST_FUSED];
    int count;
    int64_t sums[TARE_COUNT_OF(keys)];
};

static int64_t some_bytes(uint64_t *seed, int64_t *sum)
{
    int64_t bytes = 1 + (int64_t)(tare_random(seed) >> (8 + tare_random_below(seed, 56)));
    *sum += bytes;
    return bytes;
}

static void invent_record(struct model *model, int index, uint64_t *seed)
{
    uint32_t engine = tare_random_below(seed, TARE_COUNT_OF(engine_names));
    struct tare_record *record = &model->records[index];
    *record = (struct tare_record){.size = sizeof *record,
                                   .engine = engine_names[engine],
                                   .work = engine < 2 ? TARE_WORK_COMPUTE : TARE_WORK_TRANSFER,
                                   .layers = model->layers[index]};
    record->name = tare_random_below(seed, 2) ? "ONE" : "TWO";
    record->start = 8 * (int64_t)tare_random_below(seed, 12); /* many ties, and many at cycle 0 */
    record->end = record->start + tare_random_below(seed, 20);
    model->sums[0] += record->end - record->start;
    record->dram_read_bytes = some_bytes(seed, &model->sums[1]);
    record->dram_write_bytes = some_bytes(seed, &model->sums[2]);
    record->sram_read_bytes = some_bytes(seed, &model->sums[3]);
    record->sram_write_bytes = some_bytes(seed, &model->sums[4]);
    record->layer_count = tare_random_below(seed, MOST_FUSED + 1);
    record->weights = tare_random_below(seed, 2) ? model->weights[index] : NULL;
    for (size_t i = 0; i < record->layer_count; i++) {
        model->layers[index][i] = layer_names[tare_random_below(seed, TARE_COUNT_OF(layer_names))];
        model->weights[index][i] = (i == 0) + tare_random_below(seed, 7);
    }
}

static void invent(struct model *model, uint64_t *seed)
{
    *model = (struct model){.count = 1 + (int)tare_random_below(seed, MOST_RECORDS)};
    for (int i = 0; i < model->count; i++)
        invent_record(model, i, seed);
}

static struct tare_profile *fold_shuffled(const struct model *model, uint64_t *seed,
                                          struct tare_fold_options options)
{
    int order[MOST_RECORDS];
    tare_random_order(seed, order, model->count);
    struct tare_device *device = new_device();
    for (int i = 0; i < model->count; i++)
        assert_int_equal(tare_device_add(device, &model->records[order[i]]), 0);
    return folded(device, options);
}

static void check_sums(const struct model *model, const struct tare_profile *profile,
                       enum tare_kind kind)
{
    for (size_t k = 0; k < TARE_COUNT_OF(keys); k++) {
        int64_t in_rows = 0, in_calls = 0;
        for (size_t i = 1; i < profile->scope_count; i++) {
            const struct tare_scope *row = profile->scopes[i];
            const struct tare_counter *counter = tare_counter_find(row, keys[k]);
            in_rows += row->kind == kind ? counter->total : 0;
            for (size_t call = 0; call < row->call_count; call++)
                in_calls += tare_row_value(&row->calls[call].values, counter);
        }
        assert_int_equal(in_rows, model->sums[k]);
        assert_int_equal(in_calls, model->sums[k]);
        assert_int_equal(total_in(profile, "device", k ? keys[k] : "engine-cycles"),
                         model->sums[k]);
    }
}

/* Frees the profile. */
static char *json_of(struct tare_profile *profile)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_int_equal(tare_write_json(profile, stream), 0);
    fclose(stream);
    tare_profile_free(profile);
    return text;
}

static void nothing_is_lost_in_any_order(void **state)
{
    (void)state;
    static const enum tare_kind kinds[] = {TARE_KIND_LAYER, TARE_KIND_RECORD, TARE_KIND_ENGINE};
    for (uint64_t round = 0; round < SEEDS; round++) {
        uint64_t seed = round;
        struct model model;
        invent(&model, &seed);
        struct tare_fold_options options = {.level = round % 3, .max_rows = round % 4 ? 0 : 3};
        struct tare_profile *profile = fold_shuffled(&model, &seed, options);
        check_sums(&model, profile, kinds[options.level]);
        check_sums(&model, profile, TARE_KIND_ENGINE);

        char *one = json_of(profile), *other = json_of(fold_shuffled(&model, &seed, options));
        assert_string_equal(one, other);
        free(one);
        free(other);
    }
}

static bool belongs(const struct tare_record *record, const struct tare_scope *row)
{
    for (size_t i = 0; i < record->layer_count; i++)
        if (!strcmp(record->layers[i], row->name))
            return true;
    return row->kind == TARE_KIND_COMMAND || !strcmp(record->engine, row->name) ||
           (!record->layer_count && !strcmp(row->name, "unclassified"));
}

static void check_by_counting(const struct model *model, const struct tare_scope *row)
{
    int64_t busy = 0, hidden = 0, start = CYCLES, end = 0;
    for (int64_t cycle = 0; cycle < CYCLES; cycle++) {
        bool is_busy = false, transfers = false, anything_computes = false;
        for (const struct tare_record *record = model->records;
             record < model->records + model->count; record++) {
            bool runs = record->start <= cycle && cycle < record->end, own = belongs(record, row);
            is_busy |= runs && own;
            transfers |= runs && own && record->work == TARE_WORK_TRANSFER;
            anything_computes |= runs && record->work == TARE_WORK_COMPUTE;
            start = own && record->start < start ? record->start : start;
            end = own && record->end > end ? record->end : end;
        }
        busy += is_busy;
        hidden += transfers && anything_computes;
    }
    int64_t folded_hidden = other_detail(row, "transfer_hidden");
    assert_int_equal(tare_layer_total(row, "busy"), busy);
    assert_int_equal(folded_hidden == TARE_ABSENT ? 0 : folded_hidden, hidden);
    assert_int_equal(row->start, start);
    assert_int_equal(row->end, end);
    if (row->kind == TARE_KIND_ENGINE)
        assert_int_equal(other_detail(row, "idle"), end - start - busy);
}

static void unions_match_counting_each_cycle(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < SEEDS; round++) {
        uint64_t seed = round;
        struct model model;
        invent(&model, &seed);
        struct tare_profile *profile = fold_shuffled(&model, &seed, (struct tare_fold_options){0});
        for (size_t i = 0; i < profile->scope_count; i++)
            check_by_counting(&model, profile->scopes[i]);
        tare_profile_free(profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_lost_in_any_order),
        cmocka_unit_test(unions_match_counting_each_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
