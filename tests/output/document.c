#include "output/document.h"
#include "base/utf8.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static void numbers_have_three_digits(void **state)
{
    (void)state;
    static const struct {
        double value;
        enum tare_unit unit;
        const char *text;
    } cases[] = {
        {0, TARE_UNIT_COUNT, "0"},
        {2001, TARE_UNIT_COUNT, "2,001"},
        {2.5, TARE_UNIT_COUNT, "2.50"},
        {12345, TARE_UNIT_COUNT, "12.3k"},
        {999600, TARE_UNIT_COUNT, "1.00M"},
        {99960, TARE_UNIT_COUNT, "100k"},
        {-1.26e7, TARE_UNIT_COUNT, "-12.6M"},
        {0.004, TARE_UNIT_COUNT, "0.004"},
        {999.7, TARE_UNIT_NS, "1.00 µs"},
        {4.2e12, TARE_UNIT_NS, "4,200 s"},
        {4718592, TARE_UNIT_BYTES, "4.50 MiB"},
        {NAN, TARE_UNIT_NS, ""},
    };
    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++)
        assert_string_equal(tare_number(cases[i].value, cases[i].unit).text, cases[i].text);
    assert_string_equal(tare_number_exact(-INT64_MAX, TARE_UNIT_COUNT).text,
                        "-9,223,372,036,854,775,807");
    assert_string_equal(tare_number_exact(TARE_ABSENT, TARE_UNIT_COUNT).text, "");
    assert_string_equal(tare_number_ratio(0.00123, "").text, "0.00123");
    assert_string_equal(tare_number_ratio(3.2, "GHz").text, "3.20 GHz");
    assert_string_equal(tare_number_share(1, 0).text, "");
}

static void any_bytes_become_printable(void **state)
{
    (void)state;
    char *text = tare_text_printable("é\033[2J\n\xC2\x9B\xFF\xED\xA0\x80\xE2\x82");
    assert_string_equal(text, "é\\x1b[2J\\n\\x9b������");
    free(text);
}

static void check_rendering(enum tare_format format, const char *expected)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    struct tare_document document =
        tare_document_start(stream, &(struct tare_write_options){.format = format, .width = 40});
    tare_document_heading(&document, "a|b <i>");
    tare_table_begin(&document, "nrrR");
    tare_table_header(&document, "name|empty|value|extra");
    tare_table_row(&document);
    tare_table_cell(&document, TARE_STYLE_PLAIN, "  a_long_name_that_cannot_fit_in_here_2");
    tare_table_cell(&document, TARE_STYLE_PLAIN, "%s", "");
    tare_table_number(&document, TARE_STATUS_ESTIMATED, tare_number(1500, TARE_UNIT_NS));
    tare_table_cell(&document, TARE_STYLE_STRONG, "*wide extra*");
    tare_table_end(&document);
    tare_document_item(&document, TARE_STYLE_BAD,
                       "note:", "one two three four five six seven eight nine", "- act");
    assert_int_equal(tare_document_finish(&document), 0);
    fclose(stream);
    assert_string_equal(text, expected);
    free(text);
}

static void text_fits_its_width(void **state)
{
    (void)state;
    check_rendering(TARE_FORMAT_TEXT, "a|b <i>\n"
                                      "  name                             value\n"
                                      "    a_long_name_that_…n_here_2  ~1.50 µs\n\n"
                                      "  name                             extra\n"
                                      "    a_long_name_th…_here_2  *wide extra*\n"
                                      "  ~ estimated\n\n"
                                      "note: one two three four five six seven\n"
                                      "  eight nine\n"
                                      "  - act\n");
}

static void markdown_keeps_text_as_text(void **state)
{
    (void)state;
    check_rendering(TARE_FORMAT_MARKDOWN,
                    "### a\\|b \\<i\\>\n\n"
                    "| name | value | extra |\n|:--|--:|--:|\n"
                    "| &nbsp;&nbsp;a_long_name_that_cannot_fit_in_here_2 | \\~1.50 µs | **\\*wide "
                    "extra\\*** |\n\n"
                    "\\~ estimated\n\n"
                    "- **note:** one two three four five six seven eight nine<br>\\- act\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_have_three_digits),
        cmocka_unit_test(any_bytes_become_printable),
        cmocka_unit_test(text_fits_its_width),
        cmocka_unit_test(markdown_keeps_text_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
