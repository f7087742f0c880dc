/* Sizes, alone and as the shape of a cache. */
#include "base/size.h"
#include "simulate/geometry.h"
#include "unit.h"

#include <math.h>

static void sizes_have_known_values(void **unused)
{
    (void)unused;
    static const struct {
        const char *text;
        int64_t bytes;
        const char *rest;
    } known[] = {{"4096", 4096, ""},
                 {"010B", 10, ""},
                 {"32k", 32768, ""},
                 {"32KB", 32768, ""},
                 {" 32 KiB ,8", 32768, ",8"},
                 {"8Mi", 8388608, ""},
                 {"1.5G", 1610612736, ""},
                 {"2tib", 2199023255552, ""},
                 {"1e6", 1000000, ""},
                 {"3P", 3, "P"},
                 {"3iB", 3, "iB"}};
    const char *rest;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        assert_true(tare_size_parse(known[i].text, &rest) == (double)known[i].bytes);
        assert_string_equal(rest, known[i].rest);
    }
    assert_true(isnan(tare_size_parse("K", &rest)));
    assert_true(isnan(tare_size_parse("", &rest)));
}

static void a_cache_takes_whole_sizes(void **unused)
{
    (void)unused;
    struct tare_geometry cache;
    assert_int_equal(tare_geometry_parse(&cache, "--icache", "32 KiB, 8, 64B"), 0);
    assert_string_equal(tare_geometry_text(cache).text, "32768,8,64");
    static const char *const wrong[] = {
        "",         "4096",     "4096,1,", "4096.5,1,32",  "-4096,1,32",
        "nan,1,32", "inf,1,32", "2G,1,32", "4096,1e30,32", "4096,1,32,"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_true(tare_geometry_parse(&cache, "--icache", wrong[i]) < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sizes_have_known_values),
                                       cmocka_unit_test(a_cache_takes_whole_sizes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
