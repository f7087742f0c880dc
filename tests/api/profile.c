/* tare/profile.h, on the stored version 1 profile. That file must never change. */
#include "unit.h"

#include <errno.h>
#include <jansson.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tare/profile.h>

static char path[4096];
static struct tare_profile *profile;

static char *printed(const char *format)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_int_equal(tare_profile_print(profile, stream, format), 0);
    fclose(stream);
    return text;
}

static void version_1_opens_whole(void **state)
{
    (void)state;
    char *text;
    assert_int_equal(tare_profile_json(profile, &text), 0);
    json_t *stored = json_load_file(path, 0, NULL), *written = json_loads(text, 0, NULL);
    if (!json_equal(stored, written))
        fail_msg("%s", text);
    json_decref(stored);
    json_decref(written);
    free(text);
}

static void numbers_are_found_by_name(void **state)
{
    (void)state;
    double value;
    const char *status;
    assert_int_equal(
        tare_profile_value(profile, "parse", "instructions:u", "mean", &value, &status), 0);
    assert_true(value == 2001);
    assert_string_equal(status, "measured");
    assert_int_equal(tare_profile_value(profile, "./server --once/parse", "branch-miss-rate",
                                        "value", &value, &status),
                     0);
    assert_true(value == 2);
    assert_string_equal(status, "estimated");
    assert_int_equal(tare_profile_value(profile, "parse", NULL, "count", &value, NULL), 0);
    assert_true(value == 3000);
}

static void a_missing_number_is_not_zero(void **state)
{
    (void)state;
    double value = 0;
    const char *status;
    assert_int_equal(
        tare_profile_value(profile, "./server --once", "cache-misses", "total", &value, &status),
        -ENODATA);
    assert_true(isnan(value));
    assert_string_equal(status, "unavailable");
    assert_non_null(strstr(tare_last_error(), "no such event"));
    assert_int_equal(
        tare_profile_value(profile, "./server --once", "peak-rss", "total", &value, NULL),
        -ENODATA);
    assert_int_equal(tare_profile_value(profile, "arse", "cycles", "total", &value, NULL), -ENOENT);
    assert_int_equal(tare_profile_value(profile, "parse", "cycles", "total", &value, NULL),
                     -ENOENT);
    assert_int_equal(tare_profile_value(profile, "parse", "branches:u", "sum", &value, NULL),
                     -EINVAL);
    assert_int_equal(tare_profile_save(profile, "x", "xml"), -EINVAL);
    struct tare_profile *none;
    assert_int_equal(tare_profile_load(&none, "/"), -EISDIR);
    assert_null(none);
}

static void assert_text(const json_t *object, const char *key, const char *text)
{
    const char *stored = json_string_value(json_object_get(object, key));
    assert_string_equal(text ?: "(none)", stored ?: "(none)");
}

static void assert_number(const json_t *object, const char *key, double number)
{
    const json_t *stored = json_object_get(object, key);
    assert_true(json_is_number(stored) ? number == json_number_value(stored) : isnan(number));
}

static void assert_scope(const json_t *object, const char *key, long scope)
{
    assert_int_equal(scope, json_integer_value(json_object_get(object, key)) - 1);
}

#define TEXT(field) assert_text(item, #field, info.field)
#define NUMBER(field) assert_number(item, #field, info.field)

static void check_counters(int scope, json_t *counters)
{
    struct tare_counter_info info = {.size = sizeof info};
    const char *key;
    json_t *item;
    int i = 0;
    json_object_foreach (counters, key, item) {
        assert_int_equal(tare_profile_counter(profile, scope, i++, &info), 0);
        assert_string_equal(info.key, key);
        TEXT(event), TEXT(privilege), TEXT(covers), TEXT(source), TEXT(unit), TEXT(status);
        TEXT(reason), NUMBER(total), NUMBER(self), NUMBER(low), NUMBER(high), NUMBER(mean);
        NUMBER(stddev), NUMBER(min), NUMBER(median), NUMBER(p99), NUMBER(max);
    }
    assert_int_equal(tare_profile_counter(profile, scope, i, &info), -ENOENT);
}

static void check_metrics(int scope, json_t *metrics)
{
    struct tare_metric_info info = {.size = sizeof info};
    const char *key;
    json_t *item;
    int i = 0;
    json_object_foreach (metrics, key, item) {
        assert_int_equal(tare_profile_metric(profile, scope, i++, &info), 0);
        assert_string_equal(info.key, key);
        assert_string_equal(info.unit, json_string_value(json_object_get(item, "unit")) ?: "");
        TEXT(status), TEXT(reason), NUMBER(value);
    }
    assert_int_equal(tare_profile_metric(profile, scope, i, &info), -ENOENT);
}

static void listings_match_the_file(void **state)
{
    (void)state;
    json_t *stored = json_load_file(path, 0, NULL), *item;
    size_t i;
    json_array_foreach (json_object_get(stored, "scopes"), i, item) {
        struct tare_scope_info info = {.size = sizeof info};
        assert_int_equal(tare_profile_scope(profile, (int)i, &info), 0);
        TEXT(name), TEXT(kind), NUMBER(count), assert_scope(item, "parent", info.parent);
        check_counters((int)i, json_object_get(item, "counters"));
        check_metrics((int)i, json_object_get(item, "metrics"));
    }
    struct tare_scope_info scope = {.size = sizeof scope};
    assert_int_equal(tare_profile_scope(profile, (int)i, &scope), -ENOENT);
    assert_int_equal(tare_profile_scope(profile, -1, &scope), -ENOENT);

    struct tare_finding_info info = {.size = sizeof info};
    json_array_foreach (json_object_get(stored, "findings"), i, item) {
        assert_int_equal(tare_profile_finding(profile, (int)i, &info), 0);
        TEXT(id), TEXT(severity), TEXT(message), TEXT(advice);
        assert_scope(item, "scope", info.scope);
    }
    assert_non_null(info.id);
    assert_int_equal(tare_profile_finding(profile, (int)i, &info), -ENOENT);
    json_decref(stored);
}

/* input.sh builds such a locale and runs this again. */
static void a_decimal_comma_changes_nothing(void **state)
{
    static const char *const formats[] = {"text", "markdown", "csv", "json"};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        setlocale(LC_NUMERIC, "C");
        char *plain = printed(formats[i]);
        if (!setlocale(LC_NUMERIC, "comma")) {
            free(plain);
            skip();
            return;
        }
        assert_string_equal(localeconv()->decimal_point, ",");
        char *local = printed(formats[i]);
        assert_string_equal(local, plain);
        free(plain);
        free(local);
    }
    tare_profile_free(profile);
    assert_int_equal(tare_profile_load(&profile, path), 0);
    version_1_opens_whole(state);
    setlocale(LC_NUMERIC, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_opens_whole),
        cmocka_unit_test(numbers_are_found_by_name),
        cmocka_unit_test(a_missing_number_is_not_zero),
        cmocka_unit_test(listings_match_the_file),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
    };
    const char *source = getenv("TARE_SOURCE");
    if (!source)
        return 77;
    snprintf(path, sizeof path, "%s/tests/released/version1.json", source);
    if (tare_profile_load(&profile, path) < 0) {
        fprintf(stderr, "%s\n", tare_last_error());
        return 1;
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tare_profile_free(profile);
    return failures;
}
