/* Decimal text to integers, with no double between. */
#include "import/folding.h"
#include "unit.h"

#include <string.h>

static void reads_known_numbers(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int shift;
        enum tare_decimal result;
        int64_t value;
    } cases[] = {
        {"1700000000000000.001", 3, TARE_DECIMAL_EXACT, 1700000000000000001},
        {"1.700000000000000001e15", 3, TARE_DECIMAL_EXACT, 1700000000000000001},
        {"12E-3", 3, TARE_DECIMAL_EXACT, 12},
        {"-.5", 3, TARE_DECIMAL_EXACT, -500},
        {"7.", 0, TARE_DECIMAL_EXACT, 7},
        {"0e999999999999999999999", 0, TARE_DECIMAL_EXACT, 0},
        {"9223372036854775807", 0, TARE_DECIMAL_EXACT, INT64_MAX},
        {"0.29999999999999999", 3, TARE_DECIMAL_ROUNDED, 300},
        {"0.0004", 3, TARE_DECIMAL_ROUNDED, 0},
        {"9e-999999999999", 3, TARE_DECIMAL_ROUNDED, 0},
        {"9223372036854775808", 0, TARE_DECIMAL_TOO_LARGE, 0},
        {"9223372036854775807.5", 0, TARE_DECIMAL_TOO_LARGE, 0},
        {"1e999999999999", 0, TARE_DECIMAL_TOO_LARGE, 0},
        {"", 0, TARE_DECIMAL_INVALID, 0},
        {"-.", 0, TARE_DECIMAL_INVALID, 0},
        {"1e", 0, TARE_DECIMAL_INVALID, 0},
        {"1.2.3", 0, TARE_DECIMAL_INVALID, 0},
        {"nan", 0, TARE_DECIMAL_INVALID, 0},
    };
    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++) {
        int64_t value = 0;
        assert_int_equal(
            tare_decimal_read(cases[i].text, strlen(cases[i].text), cases[i].shift, &value),
            cases[i].result);
        assert_int_equal(value, cases[i].value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_known_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
