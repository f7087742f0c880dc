#include "cli/doctor/doctor.h"
#include "linux/events/sysfs.h"
#include "linux/kernel.h"

#include <stdio.h>
#include <string.h>

#define CPU_FOLDER "/sys/devices/system/cpu"

static void add_setting(json_t *rows, const char *check, const char *value, bool disturbs,
                        const char *advice)
{
    tare_doctor_add(rows, check, disturbs ? TARE_HEALTH_NOTE : TARE_HEALTH_OK,
                    disturbs ? advice : NULL, "%s", value);
}

static void check_watchdog(json_t *rows, bool has_pmu)
{
    int64_t on = 0;
    tare_sysfs_integer(&on, "/proc/sys/kernel/nmi_watchdog");
    add_setting(rows, "watchdog",
                !on       ? "off"
                : has_pmu ? "on, and may hold one counter"
                          : "on",
                on && has_pmu, "'sudo sysctl kernel.nmi_watchdog=0' frees its counter.");
}

#if defined(__x86_64__) || defined(__i386__)

static void find_hypervisor(char *name, size_t size)
{
    if (!tare_cpuid_shows_hypervisor())
        return;
    struct tare_cpuid answer = tare_cpuid(0x40000000);
    unsigned words[] = {answer.ebx, answer.ecx, answer.edx};
    snprintf(name, size, "%.12s", words[0] ? (const char *)words : "unnamed");
    if (!strcmp(name, "KVMKVMKVM"))
        name[3] = '\0';
}

#else

/* No register tells, so the firmware's words must. */
static void find_hypervisor(char *name, size_t size)
{
    static const char *const files[] = {"/sys/hypervisor/type", "/sys/class/dmi/id/sys_vendor",
                                        "/sys/class/dmi/id/product_name",
                                        "/sys/firmware/devicetree/base/compatible"};
    static const char *const signs[] = {"xen", "qemu", "kvm", "virt", "vmware", "parallels"};
    for (size_t file = 0; file < sizeof files / sizeof *files; file++) {
        tare_sysfs_text(name, size, "%s", files[file]);
        for (size_t sign = 0; sign < sizeof signs / sizeof *signs; sign++)
            if (strcasestr(name, signs[sign]))
                return;
    }
    *name = '\0';
}

#endif

static void check_hypervisor(json_t *rows)
{
    char name[64] = "";
    find_hypervisor(name, sizeof name);
    add_setting(rows, "hypervisor", *name ? name : "none seen", *name,
                "Other guests disturb times and caches. Compare with 'tare compare', which "
                "cancels drift, or by instructions.");
}

static void check_governor(json_t *rows)
{
    char governor[32] = "", other[32];
    struct tare_listing *policies = tare_sysfs_directory(CPU_FOLDER "/cpufreq");
    for (const char *policy; (policy = tare_sysfs_next(policies));)
        if (!tare_sysfs_text(other, sizeof other, CPU_FOLDER "/cpufreq/%s/scaling_governor",
                             policy) &&
            (!*governor || strcmp(other, "performance") != 0))
            memcpy(governor, other, sizeof governor);
    add_setting(rows, "governor",
                *governor ? governor : "none: this kernel does not set the frequency",
                *governor && strcmp(governor, "performance") != 0,
                "The frequency follows the load, and times follow it. 'sudo cpupower "
                "frequency-set -g performance' steadies them.");
}

static void check_boost(json_t *rows)
{
    int64_t on, off;
    if (tare_sysfs_integer(&off, CPU_FOLDER "/intel_pstate/no_turbo") == 0)
        on = !off;
    else if (tare_sysfs_integer(&on, CPU_FOLDER "/cpufreq/boost") < 0)
        return;
    add_setting(rows, "boost", on ? "on" : "off", on,
                "Times vary with temperature and with other cores' load; cycles less so.");
}

static void check_smt(json_t *rows)
{
    int64_t active = 0;
    tare_sysfs_integer(&active, CPU_FOLDER "/smt/active");
    add_setting(rows, "smt", active ? "on" : "off", active,
                "Work on a sibling thread changes cycles and misses. Pin with --pin, and "
                "keep that core's other thread idle.");
}

static void check_isolation(json_t *rows)
{
    char cpus[256];
    tare_sysfs_text(cpus, sizeof cpus, CPU_FOLDER "/isolated");
    tare_doctor_add(rows, "isolated-cpus", TARE_HEALTH_OK,
                    *cpus ? "Use one with --pin, for the quietest runs." : NULL, "%s",
                    *cpus ? cpus : "none");
}

void tare_doctor_settings(json_t *rows, bool has_pmu)
{
    check_watchdog(rows, has_pmu);
    check_hypervisor(rows);
    check_governor(rows);
    check_boost(rows);
    check_smt(rows);
    check_isolation(rows);
}
