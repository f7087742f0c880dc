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
    char *text = printed("json");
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
