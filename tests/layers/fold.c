/* Known answers through tare/device.h. */
#include "folded.h"

#include <errno.h>
#include <stdio.h>

#define LAYERS(...)                          \
    .layers = (const char *[]){__VA_ARGS__}, \
    .layer_count = sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)
#define RECORD(...) (&(struct tare_record){.size = sizeof(struct tare_record), __VA_ARGS__})
#define MAC(from, to, ...) RECORD(.engine = "mac", .start = (from), .end = (to), __VA_ARGS__)
#define DMA(from, to, ...) \
    RECORD(.engine = "dma", .work = TARE_WORK_TRANSFER, .start = (from), .end = (to), __VA_ARGS__)

static const struct tare_fold_options defaults;

static void add(struct tare_device *device, const struct tare_record *record)
{
    assert_int_equal(tare_device_add(device, record), 0);
}

static double metric_in(const struct tare_profile *profile, const char *name, const char *key)
{
    const struct tare_metric *metric = tare_metric_find(row_named(profile, name), key);
    return metric ? metric->value : -1;
}

static const char *bound_of(const struct tare_profile *profile, const char *name)
{
    return tare_bound_names[row_named(profile, name)->details.bound];
}

static void fused_layers_lose_no_remainder(void **state)
{
    (void)state;
    struct tare_device *device = new_device();
    add(device, DMA(0, 100, .dram_read_bytes = 2, LAYERS("a", "b", "c")));
    struct tare_profile *profile = folded(device, defaults);
    assert_int_equal(total_in(profile, "a", "cycles"), 34);
    assert_int_equal(total_in(profile, "b", "cycles"), 33);
    assert_int_equal(total_in(profile, "c", "cycles"), 33);
    assert_int_equal(total_in(profile, "b", "dram-read-bytes"), 1);
    assert_int_equal(total_in(profile, "c", "dram-read-bytes"), 0);
    assert_int_equal(total_in(profile, "c", "busy"), 100);
    assert_int_equal(row_named(profile, "c")->start, 0);

    const struct tare_counter *cycles = tare_counter_find(row_named(profile, "b"), "cycles");
    assert_int_equal(cycles->status, TARE_STATUS_APPORTIONED);
    assert_int_equal(cycles->shared_with_count, 2);
    assert_string_equal(cycles->shared_with[0], "a");
    assert_string_equal(cycles->shared_with[1], "c");
    assert_null(tare_counter_find(row_named(profile, "b"), "sram-read-bytes"));
    tare_profile_free(profile);
}

static void weights_are_exact_at_the_limit(void **state)
{
    (void)state;
    struct tare_device *device = new_device();
    const uint64_t weights[] = {UINT64_MAX / 3, 0, UINT64_MAX / 3 * 2};
    add(device, MAC(0, INT64_MAX, .weights = weights, LAYERS("a", "b", "c")));
    struct tare_profile *profile = folded(device, defaults);
    assert_int_equal(total_in(profile, "a", "cycles"), INT64_MAX / 3 + 1);
    assert_int_equal(total_in(profile, "b", "cycles"), 0);
    assert_int_equal(total_in(profile, "c", "cycles"), INT64_MAX - INT64_MAX / 3 - 1);
    tare_profile_free(profile);
}

static void sum_busy_and_span_differ(void **state)
{
    (void)state;
    struct tare_device *device = new_device();
    add(device, DMA(0, 40, .dram_read_bytes = 300, LAYERS("a")));
    add(device, MAC(30, 100, LAYERS("a")));
    add(device, DMA(150, 200, .dram_write_bytes = 150, LAYERS("a")));
    add(device, DMA(210, 220, .name = "FLUSH"));
    struct tare_profile *profile =
        folded(device, (struct tare_fold_options){.total_cycles = 250, .clock_hz = 2e9});
    assert_int_equal(total_in(profile, "a", "cycles"), 160);
    assert_int_equal(total_in(profile, "a", "busy"), 150);
    assert_int_equal(row_named(profile, "a")->end, 200);
    assert_int_equal(row_named(profile, "unclassified")->start, 210);
    assert_int_equal(total_in(profile, "device", "cycles"), 250);
    assert_int_equal(total_in(profile, "device", "engine-cycles"), 170);

    assert_float_equal(metric_in(profile, "a", "dram-bytes-per-cycle"), 3, 1e-6);
    assert_float_equal(metric_in(profile, "a", "dram-bandwidth"), 6, 1e-6);
    assert_float_equal(metric_in(profile, "dma", "utilisation"), 40, 1e-6);
    assert_int_equal(row_named(profile, "dma")->details.gaps, 2);
    assert_int_equal(other_detail(row_named(profile, "dma"), "idle"), 120);
    assert_int_equal(row_named(profile, "dma")->details.longest_gap, 110);
    assert_int_equal(row_named(profile, "dma")->details.longest_gap_start, 40);
    assert_int_equal(other_detail(row_named(profile, "a"), "transfer_hidden"), 10);
    for (size_t i = 0; i < profile->finding_count; i++)
        assert_int_equal(profile->findings[i]->severity, TARE_SEVERITY_NOTE);
    tare_profile_free(profile);
}

static void a_layer_waits_on_what_is_not_hidden(void **state)
{
    (void)state;
    struct tare_device *device = new_device();
    add(device, MAC(0, 1000, LAYERS("first")));
    add(device, DMA(100, 1000, LAYERS("prefetched")));
    add(device, MAC(1000, 1100, LAYERS("prefetched")));
    /* Its compute is longer than the transfer that shows, but all of it waits behind transfer. */
    add(device, DMA(2000, 3000, LAYERS("streamed")));
    add(device, MAC(2400, 3000, LAYERS("streamed")));
    struct tare_profile *profile = folded(device, defaults);
    assert_string_equal(bound_of(profile, "prefetched"), "compute");
    assert_float_equal(metric_in(profile, "prefetched", "transfer-hidden"), 100, 1e-6);
    assert_string_equal(bound_of(profile, "streamed"), "memory");
    assert_float_equal(metric_in(profile, "streamed", "transfer-hidden"), 60, 1e-6);
    tare_profile_free(profile);

    device = new_device();
    add(device, MAC(0, 10, LAYERS("alone")));
    profile = folded(device, defaults);
    assert_string_equal(bound_of(profile, "alone"), "");
    assert_int_equal(profile->finding_count, 0);
    tare_profile_free(profile);
}

static void a_total_below_the_span_is_a_warning(void **state)
{
    (void)state;
    struct tare_device *device = new_device();
    add(device, MAC(0, 100, LAYERS("a")));
    struct tare_profile *profile = folded(device, (struct tare_fold_options){.total_cycles = 50});
    assert_int_equal(profile->finding_count, 1);
    assert_int_equal(profile->findings[0]->severity, TARE_SEVERITY_WARNING);
    assert_float_equal(metric_in(profile, "mac", "utilisation"), 100, 1e-6);
    tare_profile_free(profile);
}

static void rows_past_the_limit_are_summed(void **state)
{
    (void)state;
    struct tare_device *device = new_device();
    add(device, MAC(0, 1, LAYERS("a")));
    add(device, MAC(1, 31, LAYERS("b")));
    add(device, MAC(31, 33, LAYERS("c")));
    add(device, MAC(33, 73, LAYERS("d")));
    struct tare_profile *profile = folded(device, (struct tare_fold_options){.max_rows = 2});
    assert_string_equal(profile->scopes[1]->name, "b");
    assert_string_equal(profile->scopes[2]->name, "d");
    assert_int_equal(total_in(profile, "others", "cycles"), 3);
    assert_int_equal(row_named(profile, "others")->details.gathered, 2);
    tare_profile_free(profile);
}

static void a_huge_fusion_names_only_some_partners(void **state)
{
    (void)state;
    enum { COUNT = 1000, REPEATS = 251 };
    static char names[COUNT][8];
    const char *layers[COUNT];
    for (int i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "l%d", i);
        layers[i] = names[i];
    }
    struct tare_device *device = new_device();
    for (int64_t i = 0; i < REPEATS; i++)
        add(device, MAC(i * COUNT, (i + 1) * COUNT, .layers = layers, .layer_count = COUNT));
    struct tare_profile *profile = folded(device, defaults);
    const struct tare_scope *last = row_named(profile, "l999");
    assert_int_equal(last->counters[0]->total, REPEATS);
    assert_int_equal(last->counters[0]->shared_with_count, 32);
    assert_int_equal(row_named(profile, "l999")->details.shared_with_more, 1);
    assert_int_equal(last->call_count, 0);
    assert_int_equal(row_named(profile, "mac")->call_count, REPEATS);
    tare_profile_free(profile);
}

static void bad_records_are_refused_and_leave_no_trace(void **state)
{
    (void)state;
    struct tare_device *device = new_device();
    struct tare_profile *profile;
    assert_int_equal(tare_device_fold(device, NULL, &profile), -EINVAL);
    assert_null(profile);

    add(device, MAC(0, 10, .dram_read_bytes = INT64_MAX, LAYERS("good")));
    assert_int_equal(tare_device_add(device, MAC(5, 4, LAYERS("bad"))), -EINVAL);
    assert_string_equal(tare_last_error(), "the record ends at 4, before its start at 5");
    assert_int_equal(tare_device_add(device, MAC(-1, 4, LAYERS("bad"))), -EINVAL);
    assert_int_equal(tare_device_add(device, MAC(0, 4, LAYERS("bad", NULL))), -EINVAL);
    assert_int_equal(tare_device_add(device, MAC(0, 4, .layer_count = 1)), -EINVAL);
    assert_int_equal(tare_device_add(device, RECORD(.end = 4)), -EINVAL);
    assert_int_equal(tare_device_add(device, DMA(0, 4, .sram_read_bytes = -1)), -EINVAL);
    assert_int_equal(tare_device_add(device, DMA(0, 4, .dram_read_bytes = 1, LAYERS("bad"))),
                     -EOVERFLOW);
    assert_int_equal(
        tare_device_add(device, MAC(0, 4, .weights = (uint64_t[]){0, 0}, LAYERS("bad", "worse"))),
        -EINVAL);
    assert_int_equal(tare_device_add(device, &(struct tare_record){.engine = "mac"}), -EINVAL);

    profile = folded(device, defaults);
    assert_int_equal(profile->scope_count, 3);
    assert_int_equal(total_in(profile, "device", "engine-cycles"), 10);
    tare_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fused_layers_lose_no_remainder),
        cmocka_unit_test(weights_are_exact_at_the_limit),
        cmocka_unit_test(sum_busy_and_span_differ),
        cmocka_unit_test(a_layer_waits_on_what_is_not_hidden),
        cmocka_unit_test(a_total_below_the_span_is_a_warning),
        cmocka_unit_test(rows_past_the_limit_are_summed),
        cmocka_unit_test(a_huge_fusion_names_only_some_partners),
        cmocka_unit_test(bad_records_are_refused_and_leave_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
