/* The events that -M chooses, on CPUs fed through the kernel seam. */
#include "linux/events/cpu.h"
#include "fed.h"
#include "linux/kernel.h"
#include "unit.h"

#include <string.h>

static const char *maker;
static unsigned signature;

static struct tare_cpuid fed_cpuid(unsigned leaf)
{
    struct tare_cpuid answer = {.eax = leaf == 1 ? signature : 0};
    memcpy(&answer.ebx, maker, sizeof answer.ebx);
    return answer;
}

static void check(const char *fed_maker, unsigned fed_signature, const char *event)
{
    struct tare_metrics *metrics;
    maker = fed_maker;
    signature = fed_signature;
    assert_int_equal(tare_metrics_parse(&metrics, "l3-mpi"), 0);
    assert_contains(tare_metrics_events(metrics), event);
    tare_metrics_free(metrics);
}

static void the_cpu_and_its_pmu_choose_the_events(void **state)
{
    (void)state;
    tare_cpuid = fed_cpuid;
    check("GenuineIntel", 0x50654, "LLC-load-misses");
    fed_file(PMUS "cpu/type", "4");
    check("GenuineIntel", 0x50654, "mem_load_retired.l3_miss"); /* Skylake */
    check("GenuineIntel", 0x506c9, "LLC-load-misses");          /* Goldmont */
    check("AuthenticAMD", 0xa00f11, "beyond_ccx");              /* Zen 3 */
    check("AuthenticAMD", 0x830f10, "LLC-load-misses");         /* Zen 2 */
    fed_file(PMUS "armv8_pmuv3/events/ll_cache_miss_rd", "event=0x37");
    check("none", 0, "ll_cache_miss_rd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_cpu_and_its_pmu_choose_the_events, fed_setup,
                                        fed_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
