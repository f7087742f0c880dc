/* Event names, against a fed sysfs. */
#include "fed.h"
#include "linux/events/names.h"
#include "linux/events/sysfs.h"
#include "unit.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int setup(void **state)
{
    int result = fed_setup(state);
    fed_file(PMUS "cpu/type", "4");
    fed_file(PMUS "cpu/format/event", "config:0-7,32-35");
    fed_file(PMUS "cpu/format/umask", "config:8-15");
    fed_file(PMUS "cpu/format/edge", "config:18");
    fed_file(PMUS "cpu/format/ldlat", "config1:0-15");
    fed_file(PMUS "cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
    fed_file(PMUS "cpu/events/open-ended", "event=0x10,umask=?");
    fed_file(PMUS "power/type", "21");
    fed_file(PMUS "power/cpumask", "0,32");
    fed_file(PMUS "power/format/event", "config:0-7");
    fed_file(PMUS "power/events/energy-pkg", "event=0x02");
    fed_file(PMUS "power/events/energy-pkg.scale", "2.5e-10");
    fed_file(PMUS "power/events/energy-pkg.unit", "Joules");
    fed_file("/sys/kernel/tracing/events/sched/sched_switch/id", "316");
    return result;
}

static void names_give_known_encodings(void **state)
{
    (void)state;
    static const struct {
        const char *typed, *key, *canonical;
        uint32_t type;
        uint64_t config;
    } cases[] = {
        {"cpu-cycles", "cpu-cycles", "cycles", 0, 0},
        {" Instructions\r\n", "Instructions", "instructions", 0, 1},
        {"branch-instructions:u", "branch-instructions:u", "branches", 0, 4},
        {"branch-misses,", "branch-misses", "branch-misses", 0, 5},
        {"cycles:upp", "cycles:upp", "cycles", 0, 0},
        {"cs", "cs", "context-switches", 1, 3},
        {"L1-dcache-load-misses", "L1-dcache-load-misses", "L1-dcache-load-misses", 3, 0x10000},
        {"llc-stores", "llc-stores", "LLC-stores", 3, 0x102},
        {"l1d-prefetch-miss", "l1d-prefetch-miss", "L1-dcache-prefetch-misses", 3, 0x10200},
        {"dTLB-misses", "dTLB-misses", "dTLB-load-misses", 3, 0x10003},
        {"r01c2:k", "r01c2:k", "r1c2", 4, 0x1c2},
        {"cpu/event=0x8,name=x/u", "x", "cpu/event=0x8/", 4, 8},
        {"cpu/event=8, umask=1,edge/", "cpu/event=8, umask=1,edge/",
         "cpu/event=0x8,umask=0x1,edge/", 4, 0x40108},
        {"cpu/event=0x1c2/:u", "cpu/event=0x1c2/:u", "cpu/event=0x1c2/", 4, 0x1000000c2},
        {"cpu/config=0x1234/", "cpu/config=0x1234/", "cpu/config=0x1234/", 4, 0x1234},
        {"cpu/r1a8/", "cpu/r1a8/", "cpu/r1a8/", 4, 0x1a8},
        {"cpu/mem-loads,umask=2/", "cpu/mem-loads,umask=2/", "cpu/mem-loads,umask=0x2/", 4, 0x2cd},
        {"cpu/umask=3,open-ended/", "cpu/umask=3,open-ended/", "cpu/umask=0x3,open-ended/", 4,
         0x310},
        {"mem-loads", "mem-loads", "cpu/mem-loads/", 4, 0x1cd},
        {"instructions/name='mine'/u", "mine", "instructions", 0, 1},
        {"sched:sched_switch:k", "sched:sched_switch:k", "sched:sched_switch", 2, 316},
        {"mem:0x1000/8:w/name=w/u", "w", "mem:0x1000/8:w", 5, 0},
    };
    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++) {
        const struct tare_events *events = parsed(cases[i].typed);
        assert_int_equal(events->count, 1);
        assert_string_equal(events->items[0].name, cases[i].key);
        assert_string_equal(events->items[0].canonical, cases[i].canonical);
        assert_int_equal(events->items[0].attrs[0].type, cases[i].type);
        assert_int_equal(events->items[0].attrs[0].config, cases[i].config);
        assert_int_equal(events->items[0].obstacle, TARE_OBSTACLE_NONE);
    }
    assert_int_equal(parsed("mem-loads")->items[0].attrs[0].config1, 3);
}

static void assert_refused(const char *text, const char *message)
{
    static struct tare_events events;
    assert_true(tare_events_parse(&events, text, TARE_PRIVILEGE_ALL) < 0);
    assert_contains(tare_last_error(), message);
    assert_int_equal(events.count, 0);
}

static void mistakes_get_their_place_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"faults,cycels", "column 8: unknown event 'cycels'; did you mean 'cycles'?"},
        {"L1-dcache-load-mises", "did you mean 'L1-dcache-load-misses'?"},
        {"page_faults", "did you mean 'page-faults'?"},
        {"instr", "did you mean 'instructions'?"},
        {"mem-lods", "did you mean 'mem-loads'?"},
        {"sched:sched_swtich", "did you mean 'sched:sched_switch'?"},
        {"cpu/event=1,umsk=2/", "column 13: the PMU 'cpu' has no term or event 'umsk'; did you "
                                "mean 'umask'?"},
        {"pwoer/event=1/", "unknown PMU 'pwoer'; did you mean 'power'?"},
        {"cpu/umask=0x100/", "does not fit its 8 bits"},
        {"cpu/event=-1/", "needs a number"},
        {"cpu/open-ended/", "needs a value for 'umask'"},
        {"cpu/event=1", "column 4: this '/' is never closed"},
        {"cpu//", "needs an event"},
        {"cycles:z", "column 8: unknown modifier 'z'"},
        {"cycles:", "a modifier"},
        {"cycles:uh", "':h'"},
        {"wall-time:u", "takes no modifier"},
        {"", "column 1: an event's name is missing"},
        {"cycles,,faults", "column 8: an event's name is missing"},
        {"cycles faults", "column 8: a comma is missing"},
        {"cs,{cycles,faults", "column 4: this '{' is never closed"},
        {"{cycles,{faults}}", "column 9: groups do not nest"},
        {"cycles}", "column 7: this '}' closes no group"},
        {"{cycles}:x", "column 10: unknown modifier 'x'"},
        {"mem:main", "needs an address"},
        {"mem:0x10/3", "1, 2, 4 or 8"},
        {"mem:0x10:wx", "either execution"},
        {"cycles/name=a/,faults/name=a/", "column 16: two different events are named 'a'"},
    };
    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void limits_are_refused(void **state)
{
    (void)state;
    char text[1024] = "";
    for (int i = 0; i < TARE_MAX_EVENTS; i++)
        snprintf(text + strlen(text), 8, "r%x,", i);
    assert_int_equal(parsed(text)->count, TARE_MAX_EVENTS);
    snprintf(text + strlen(text), 8, "cycles");
    assert_refused(text, "at most 63 events");
    memset(text, 'a', 500);
    assert_refused(text, "at most 150 characters");
}

static void modifiers_set_privilege_and_key(void **state)
{
    (void)state;
    const struct tare_event *events =
        parsed("{cycles,instructions:k,cs}:u,(faults,r1):k,r2")->items;
    static const char *const keys[] = {"cycles:u", "instructions:k", "cs",
                                       "faults:k", "r1:k",           "r2"};
    static const int privileges[] = {1, 2, 0, 2, 2, 0}, groups[] = {1, 1, 1, 2, 2, 0};
    for (size_t i = 0; i < TARE_COUNT_OF(keys); i++) {
        assert_string_equal(events[i].name, keys[i]);
        assert_int_equal(events[i].privilege, privileges[i]);
        assert_int_equal(events[i].attrs[0].exclude_kernel, privileges[i] == 1);
        assert_int_equal(events[i].attrs[0].exclude_user, privileges[i] == 2);
        assert_int_equal(events[i].together, groups[i]);
    }

    struct tare_events *user = parsed("wall-time");
    assert_int_equal(tare_events_parse(user, "cycles,cycles:k,task-clock", TARE_PRIVILEGE_USER), 0);
    assert_string_equal(user->items[1].name, "cycles:u");
    assert_string_equal(user->items[2].name, "cycles:k");
    assert_string_equal(user->items[3].name, "task-clock");
}

static void counts_that_ignore_a_modifier_do_not_claim_it(void **state)
{
    (void)state;
    assert_int_equal(parsed("task-clock:u")->items[0].privilege, TARE_PRIVILEGE_ALL);
    assert_contains(parsed("context-switches:u")->items[0].reason, "would read 0");
}

static void repeats_join_groups_but_labels_count_apart(void **state)
{
    (void)state;
    const struct tare_events *events = parsed("{cycles,r1},{r2,cpu-cycles},cycles:u");
    assert_int_equal(events->count, 4);
    assert_int_equal(events->items[0].together, events->items[1].together);
    assert_int_equal(events->items[0].together, events->items[2].together);
    assert_int_equal(events->items[3].together, 0);
    assert_int_equal(parsed("r8,r8/name=a/,r8/name=b/,r8/name=a/")->count, 3);
}

static void other_kinds_carry_their_facts(void **state)
{
    (void)state;
    const struct tare_event *events =
        parsed("energy-pkg,mem:4096/2:rw,peak-rss,duration_time")->items;
    assert_string_equal(events[0].cpus, "0,32");
    assert_true(events[0].unit == TARE_UNIT_NJ && fabs(events[0].factor - 0.25) < 1e-12);
    assert_string_equal(events[0].scale_unit, "Joules");
    assert_false(events[0].needs_counter);
    assert_int_equal(events[1].attrs[0].bp_addr, 4096);
    assert_int_equal(events[1].attrs[0].bp_len, 2);
    assert_int_equal(events[1].attrs[0].bp_type, HW_BREAKPOINT_RW);
    assert_int_equal(events[2].unit, TARE_UNIT_BYTES);
    assert_int_equal(events[3].kind, TARE_EVENT_WALL_TIME);
    assert_int_equal(parsed("task-clock")->items[0].unit, TARE_UNIT_NS);
    assert_contains(parsed("armv8_pmuv3/event=8/")->items[0].reason, "no PMU 'armv8_pmuv3'");
}

static void vendor_names_come_from_libpfm4(void **state)
{
    (void)state;
#ifndef __x86_64__
    skip();
#endif
    setenv("LIBPFM_FORCE_PMU", "skl", 1);
    if (!dlopen("libpfm.so.4", RTLD_LAZY))
        skip();
    assert_true(tare_vendor_library_loads());
    const struct tare_event *event = parsed("mem_load_retired.l2_hit:u")->items;
    assert_string_equal(event->canonical, "MEM_LOAD_RETIRED:L2_HIT");
    assert_int_equal(event->attrs[0].config & 0xffff, 0x02d1);
    assert_int_equal(event->privilege, TARE_PRIVILEGE_USER);
    assert_int_equal(parsed("skl::UOPS_ISSUED:ANY:c=2")->items[0].attrs[0].config >> 24, 2);
    assert_int_equal(parsed("UOPS_ISSUED:k:ANY")->items[0].privilege, TARE_PRIVILEGE_KERNEL);
    assert_contains(parsed("RETIRED_BRANCH_INSTRUCTIONS")->items[0].reason, "knows it from amd64");
    assert_refused("MEM_LOAD_RETIRED:L2_HTI", "mean 'MEM_LOAD_RETIRED:L2_HIT'?");
    assert_refused("MEM_LAOD_RETIRED:L2_HIT", "mean 'MEM_LOAD_RETIRED:L2_HIT'?");
}

static void every_listed_name_parses(void *context, const char *family, const char *name,
                                     const char *description)
{
    (void)family, (void)description;
    assert_string_equal(parsed(name)->items[0].canonical, name);
    ++*(int *)context;
}

static void listed_names_are_canonical(void **state)
{
    (void)state;
    int count = 0;
    tare_generic_names(every_listed_name_parses, &count);
    tare_tracepoint_names(every_listed_name_parses, &count);
    assert_int_equal(count, 24 + 32 + 1);
}

static void cpu_lists(void **state)
{
    (void)state;
    struct tare_cpus cpus;
    assert_int_equal(tare_cpus_parse(&cpus, "0-2, 8,4000"), 0);
    assert_int_equal(CPU_COUNT_S(sizeof cpus, cpus.sets), 5);
    assert_true(tare_cpus_have(&cpus, 4000));
    static const char *const bad[] = {"",   "3-1", "1,",  "-1",
                                      "1-", "a",   "1 2", "99999999999999999999"};
    for (size_t i = 0; i < TARE_COUNT_OF(bad); i++)
        assert_int_equal(tare_cpus_parse(&cpus, bad[i]), -EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vendor_names_come_from_libpfm4), /* first: it picks libpfm4's CPU */
        cmocka_unit_test(names_give_known_encodings),
        cmocka_unit_test(mistakes_get_their_place_and_cause),
        cmocka_unit_test(limits_are_refused),
        cmocka_unit_test(modifiers_set_privilege_and_key),
        cmocka_unit_test(counts_that_ignore_a_modifier_do_not_claim_it),
        cmocka_unit_test(repeats_join_groups_but_labels_count_apart),
        cmocka_unit_test(other_kinds_carry_their_facts),
        cmocka_unit_test(listed_names_are_canonical),
        cmocka_unit_test(cpu_lists),
    };
    return cmocka_run_group_tests(tests, setup, fed_teardown);
}
