/* Every public call with NULL for each pointer, and with structs of other releases' sizes. */
#include "unit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>
#include <tare/counters.h>
#include <tare/device.h>

#define REFUSED(call) assert_int_equal(call, -EINVAL)
#define ACCEPTED(call) assert_int_equal(call, 0)

static const char *const layers[] = {"conv"};
static const struct tare_record record = {
    .size = sizeof record, .engine = "mac", .end = 7, .layers = layers, .layer_count = 1};
static const struct tare_counters_options options = {
    .size = sizeof options, .events = "wall-time", .shares = 1};
static struct tare_counters *set;
static struct tare_snapshot *before, *after;
static struct tare_device *device;
static struct tare_profile *profile, *made;

static void nothing(void *context)
{
    (void)context;
}

static void null_in_profile_calls(void **state)
{
    (void)state;
    char *json;
    double value;
    REFUSED(tare_profile_fetch(NULL));
    REFUSED(tare_profile_load(NULL, "x"));
    REFUSED(tare_profile_load(&made, NULL));
    assert_string_equal(tare_last_error(), "tare_profile_load: path is NULL");
    REFUSED(tare_profile_save(NULL, "/dev/null", "text"));
    REFUSED(tare_profile_save(profile, NULL, "text"));
    ACCEPTED(tare_profile_save(profile, "/dev/null", NULL));
    FILE *stream = fopen("/dev/null", "we");
    REFUSED(tare_profile_print(NULL, stream, "text"));
    REFUSED(tare_profile_print(profile, NULL, "text"));
    ACCEPTED(tare_profile_print(profile, stream, NULL));
    fclose(stream);
    REFUSED(tare_profile_json(NULL, &json));
    REFUSED(tare_profile_json(profile, NULL));
    REFUSED(tare_profile_scope(NULL, 0, &(struct tare_scope_info){.size = 8}));
    REFUSED(tare_profile_scope(profile, 0, NULL));
    REFUSED(tare_profile_counter(NULL, 0, 0, &(struct tare_counter_info){.size = 8}));
    REFUSED(tare_profile_counter(profile, 0, 0, NULL));
    REFUSED(tare_profile_metric(NULL, 0, 0, &(struct tare_metric_info){.size = 8}));
    REFUSED(tare_profile_metric(profile, 0, 0, NULL));
    REFUSED(tare_profile_finding(NULL, 0, &(struct tare_finding_info){.size = 8}));
    REFUSED(tare_profile_finding(profile, 0, NULL));
    REFUSED(tare_profile_value(NULL, "parse", "branches:u", "total", &value, NULL));
    REFUSED(tare_profile_value(profile, NULL, "branches:u", "total", &value, NULL));
    REFUSED(tare_profile_value(profile, "parse", NULL, "total", &value, NULL));
    REFUSED(tare_profile_value(profile, "parse", "branches:u", NULL, &value, NULL));
    REFUSED(tare_profile_value(profile, "parse", "branches:u", "total", NULL, NULL));
    tare_profile_free(NULL);
}

static void null_in_counter_calls(void **state)
{
    (void)state;
    struct tare_counters *other;
    struct tare_snapshot *snapshot;
    struct tare_count count = {.size = sizeof count};
    REFUSED(tare_counters_open(NULL, &options));
    ACCEPTED(tare_counters_open(&other, NULL));
    tare_counters_close(other);
    assert_null(tare_counters_name(NULL, 0));
    assert_string_equal(tare_counters_unavailable(NULL, 0), "the set has no such counter");
    REFUSED(tare_snapshot_new(NULL, set));
    REFUSED(tare_snapshot_new(&snapshot, NULL));
    REFUSED(tare_snapshot_take(NULL));
    REFUSED(tare_snapshot_subtract(NULL, before, 0, &count));
    REFUSED(tare_snapshot_subtract(after, NULL, 0, &count));
    REFUSED(tare_snapshot_subtract(after, before, 0, NULL));
    REFUSED(tare_snapshot_share(NULL, before, 0, 0, NULL, &count));
    REFUSED(tare_snapshot_share(after, NULL, 0, 0, NULL, &count));
    REFUSED(tare_snapshot_share(after, before, 0, 0, NULL, NULL));
    assert_int_equal(tare_snapshot_share(after, before, 0, 0, NULL, &count), -ENODATA);
    REFUSED(tare_snapshot_profile(NULL, before, "x", &made));
    REFUSED(tare_snapshot_profile(after, NULL, "x", &made));
    REFUSED(tare_snapshot_profile(after, before, "x", NULL));
    ACCEPTED(tare_snapshot_profile(after, before, NULL, &made));
    tare_profile_free(made);
    REFUSED(tare_counters_measure(NULL, "x", NULL, NULL, &made));
    REFUSED(tare_counters_measure(NULL, "x", nothing, NULL, NULL));
    ACCEPTED(tare_counters_measure(NULL, NULL, nothing, NULL, &made));
    tare_profile_free(made);
    tare_snapshot_free(NULL);
    tare_counters_close(NULL);
}

static void null_in_device_calls(void **state)
{
    (void)state;
    REFUSED(tare_device_new(NULL));
    REFUSED(tare_device_add(NULL, &record));
    REFUSED(tare_device_add(device, NULL));
    REFUSED(tare_device_fold(NULL, NULL, &made));
    REFUSED(tare_device_fold(device, NULL, NULL));
    tare_device_free(NULL);
}

static void null_in_region_calls(void **state)
{
    (void)state;
    struct tare_scope_info scope = {.size = sizeof scope};
    tare_region_begin(NULL);
    tare_region_end(NULL);
    struct tare_region *unnamed = tare_region_get(NULL);
    ACCEPTED(tare_profile_fetch(&made));
    assert_int_equal(tare_profile_scope(made, 0, &scope), -ENOENT);
    tare_profile_free(made);
    tare_region_begin(unnamed);
    tare_region_end(unnamed);
}

/* Each uses one struct, which is filled with poison past its size. */
static int open_with(void *given)
{
    struct tare_counters *other;
    int result = tare_counters_open(&other, given);
    tare_counters_close(other);
    return result;
}

static int measure_with(void *given)
{
    int result = tare_counters_measure(given, NULL, nothing, NULL, &made);
    tare_profile_free(made);
    return result;
}

static int fold_with(void *given)
{
    int result = tare_device_fold(device, given, &made);
    tare_profile_free(made);
    return result;
}

static int add_with(void *given)
{
    return tare_device_add(device, given);
}

enum { ROOM = 256, POISON = 0xa5 };

union buffer {
    size_t size;
    unsigned char bytes[ROOM];
};

static void check_options(int (*use)(void *), const void *model, size_t least)
{
    size_t known = *(const size_t *)model;
    union buffer given = {0};
    for (size_t size = least; size <= known + 16; size += 4) {
        memset(&given, POISON, ROOM);
        memset(&given, 0, size);
        memcpy(&given, model, size < known ? size : known);
        given.size = size;
        ACCEPTED(use(&given));
    }
    given.size = known + 16;
    given.bytes[known + 15] = 1;
    assert_int_equal(use(&given), -E2BIG);
    given.size = 0;
    REFUSED(use(&given));
    given.size = SIZE_MAX;
    REFUSED(use(&given));
}

static void options_may_be_smaller_or_larger(void **state)
{
    (void)state;
    struct tare_counters_options plain = {.size = sizeof plain, .events = "wall-time"};
    struct tare_fold_options fold = {.size = sizeof fold, .name = "npu", .max_rows = 3};
    check_options(open_with, &options, sizeof(size_t));
    check_options(measure_with, &plain, sizeof(size_t));
    check_options(fold_with, &fold, sizeof(size_t));
    check_options(add_with, &record, offsetof(struct tare_record, work));

    struct tare_scope_info scope = {.size = sizeof scope};
    fold.size = offsetof(struct tare_fold_options, level);
    ACCEPTED(tare_device_fold(device, &fold, &made));
    ACCEPTED(tare_profile_scope(made, 0, &scope));
    assert_string_equal(scope.name, "npu");
    tare_profile_free(made);
}

static int get_result(size_t which, void *result)
{
    switch (which) {
    case 0:
        return tare_snapshot_subtract(after, before, 0, result);
    case 1:
        return tare_profile_scope(profile, 1, result);
    case 2:
        return tare_profile_counter(profile, 1, 0, result);
    case 3:
        return tare_profile_metric(profile, 1, 0, result);
    default:
        return tare_profile_finding(profile, 0, result);
    }
}

static void results_may_be_smaller_or_larger(void **state)
{
    (void)state;
    const size_t known[] = {sizeof(struct tare_count), sizeof(struct tare_scope_info),
                            sizeof(struct tare_counter_info), sizeof(struct tare_metric_info),
                            sizeof(struct tare_finding_info)};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        union buffer whole = {.bytes = {0}}, given, expected;
        REFUSED(get_result(i, &whole));
        whole.size = known[i];
        ACCEPTED(get_result(i, &whole));
        for (size_t size = sizeof size; size <= known[i] + 16; size += sizeof size) {
            memset(&given, POISON, ROOM);
            expected = given;
            memcpy(&expected, &whole, size);
            given.size = expected.size = size;
            ACCEPTED(get_result(i, &given));
            assert_memory_equal(&given, &expected, ROOM);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_in_profile_calls),
        cmocka_unit_test(null_in_counter_calls),
        cmocka_unit_test(null_in_device_calls),
        cmocka_unit_test(null_in_region_calls),
        cmocka_unit_test(options_may_be_smaller_or_larger),
        cmocka_unit_test(results_may_be_smaller_or_larger),
    };
    char path[4096];
    setenv("TARE_OUTPUT", "/dev/null", 1);
    snprintf(path, sizeof path, "%s/tests/released/version1.json", getenv("TARE_SOURCE"));
    if (tare_profile_load(&profile, path) || tare_counters_open(&set, &options) ||
        tare_snapshot_new(&before, set) || tare_snapshot_new(&after, set) ||
        tare_snapshot_take(before) || tare_snapshot_take(after) || tare_device_new(&device) ||
        tare_device_add(device, &record)) {
        fprintf(stderr, "%s\n", tare_last_error());
        return 1;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
