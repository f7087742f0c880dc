#include "simulate/dump_sums.h"
#include "simulate/geometry.h"
#include "unit.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVENTS "events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim\n"

static int add_text(struct tare_dump_sums *sums, const char *text)
{
    char *copy = strdup(text);
    struct tare_dump dump;
    int result = tare_dump_parse(&dump, copy);
    if (result == 0)
        result = tare_dump_sums_add(sums, &dump);
    free(copy);
    return result;
}

static void add(struct tare_dump_sums *sums, int pid, int thread, const char *blocks,
                const char *trigger, int instructions)
{
    char text[400];
    snprintf(text, sizeof text,
             "pid: %d\nthread: %d\ndesc: Timerange: Basic block %s\ndesc: Trigger: %s\n" EVENTS
             "summary: 1\ntotals: %d\n",
             pid, thread, blocks, trigger, instructions);
    assert_int_equal(add_text(sums, text), 0);
}

static void functions_hold_their_own_costs(void **state)
{
    (void)state;
    struct tare_dump_sums sums = {.keep_functions = true};
    assert_int_equal(add_text(&sums, "pid: 1\npositions: instr line\n" EVENTS
                                     "ob=(1) /lib/libx.so\nfn=(1) (anonymous namespace)::f(int)\n"
                                     "0x10 3 5 2\ncfn=(2) g\ncalls=1 0x20 4\n+1 * 900 900\n"
                                     "+2 -1 1\n\nfn=(2)\n* * 7\nfn=(3) 0x0000000000001234\n1 1 4\n"
                                     "totals: 17 2\n"),
                     0);
    if (sums.function_count != 3)
        abort();
    assert_string_equal(sums.functions[0].name, "(anonymous namespace)::f(int)");
    assert_string_equal(sums.functions[0].object, "libx.so");
    assert_int_equal(sums.functions[0].costs.of[TARE_COST_FETCHES], 6);
    assert_int_equal(sums.functions[0].costs.of[TARE_COST_READS], 2);
    assert_int_equal(sums.functions[1].costs.of[TARE_COST_FETCHES], 7);
    assert_string_equal(sums.functions[2].name, "(no symbol in libx.so)");
    assert_int_equal(sums.totals.of[TARE_COST_FETCHES], 17);
    tare_dump_sums_clear(&sums);
}

static void broken_dumps_are_refused(void **state)
{
    (void)state;
    struct tare_dump_sums sums = {.keep_functions = true};
    assert_int_equal(add_text(&sums, ""), -ENODATA);
    assert_int_equal(add_text(&sums, EVENTS "fn=f\n0 12\ntotals: 1"), -ENODATA);
    assert_int_equal(add_text(&sums, "events: Ir\ntotals: 1\n"), -EINVAL);
    assert_int_equal(add_text(&sums, "thread: 0\n" EVENTS "totals: 1\n"), -EINVAL);
    assert_int_equal(add_text(&sums, EVENTS "fn=(4)\n0 1\ntotals: 1\n"), -EINVAL);
    tare_dump_sums_clear(&sums);
}

static void a_child_does_not_repeat_its_parents_threads(void **state)
{
    (void)state;
    struct tare_dump_sums sums = {0};
    tare_dump_sums_program(&sums, 1);
    add(&sums, 1, 2, "0 - 10", "--dump-before=__ctype_init", 1);
    add(&sums, 1, 1, "10 - 20", "--dump-before=fork", 20);
    tare_dump_sums_program(&sums, 2);
    add(&sums, 2, 1, "20 - 30", "Program termination", 300);
    add(&sums, 2, 2, "20 - 30", "Program termination", 4000);
    assert_int_equal(tare_dump_sums_gaps(&sums).unfinished, 1);
    add(&sums, 1, 1, "20 - 40", "Program termination", 50000);
    add(&sums, 1, 2, "20 - 40", "Program termination", 4000);
    assert_int_equal(sums.totals.of[TARE_COST_FETCHES], 54321);
    struct tare_gaps gaps = tare_dump_sums_gaps(&sums);
    assert_int_equal(gaps.unfinished + gaps.threaded_exec + gaps.unseen, 0);
    tare_dump_sums_clear(&sums);
}

static void forks_and_execs_without_a_dump_are_noticed(void **state)
{
    (void)state;
    struct tare_dump_sums sums = {0};
    tare_dump_sums_program(&sums, 1);
    tare_dump_sums_program(&sums, 2);
    add(&sums, 2, 1, "0 - 30", "Program termination", 1);
    assert_int_equal(tare_dump_sums_gaps(&sums).unseen, 1);
    tare_dump_sums_program(&sums, 1);
    assert_int_equal(tare_dump_sums_gaps(&sums).unseen, 2);
    tare_dump_sums_clear(&sums);
}

static void geometries_are_read_as_people_type_them(void **state)
{
    (void)state;
    static const char *const good[] = {"32768,8,64", "32K,8,64", "32kib, 8, 64B", " 32 KB,8,64 "};
    static const char *const bad[] = {"",          "32K",        "32K,8",
                                      "32K,8,64,", "32K,0,64",   "-32K,8,64",
                                      "32K,3,64",  "48K,8,64",   "32K,8,48",
                                      "64,2,64",   "2048M,8,64", "32K,99999999999999999999,64",
                                      "32Q,8,64"};
    struct tare_geometry geometry;
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_int_equal(tare_geometry_parse(&geometry, "--icache", good[i]), 0);
        assert_string_equal(tare_geometry_text(geometry).text, "32768,8,64");
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_int_equal(tare_geometry_parse(&geometry, "--icache", bad[i]), -EINVAL);
    assert_int_equal(tare_geometry_parse(&geometry, "--dcache", "48K,12,64"), 0);
    assert_int_equal(tare_geometry_sets(geometry), 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_hold_their_own_costs),
        cmocka_unit_test(broken_dumps_are_refused),
        cmocka_unit_test(a_child_does_not_repeat_its_parents_threads),
        cmocka_unit_test(forks_and_execs_without_a_dump_are_noticed),
        cmocka_unit_test(geometries_are_read_as_people_type_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
