/* What machine a profile comes from. All of /proc/cpuinfo is slow to make on a large one. */
#include "linux/events/event.h"
#include "linux/events/sysfs.h"
#include "linux/kernel.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { NAME_SIZE = 96 };

static bool ask_x86(char *name)
{
    struct tare_cpuid words[3];
    if (tare_cpuid(0x80000000).eax < 0x80000004)
        return false;
    for (unsigned i = 0; i < 3; i++)
        words[i] = tare_cpuid(0x80000002 + i);
    return snprintf(name, NAME_SIZE, "%.48s", (const char *)words) > 0;
}

/* Arm's main ID register, which has a maker and a part number but no name. */
static bool ask_arm(char *name)
{
    static const struct {
        unsigned part;
        char name[12];
    } parts[] = {
        {0xd03, "Cortex-A53"},  {0xd05, "Cortex-A55"},  {0xd07, "Cortex-A57"},
        {0xd08, "Cortex-A72"},  {0xd09, "Cortex-A73"},  {0xd0b, "Cortex-A76"},
        {0xd0c, "Neoverse-N1"}, {0xd40, "Neoverse-V1"}, {0xd41, "Cortex-A78"},
        {0xd49, "Neoverse-N2"}, {0xd4f, "Neoverse-V2"},
    };
    int64_t id;
    if (tare_sysfs_integer(&id, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") < 0)
        return false;
    unsigned maker = id >> 24 & 0xff, part = id >> 4 & 0xfff;
    snprintf(name, NAME_SIZE, "Arm implementer 0x%02x part 0x%03x", maker, part);
    for (size_t i = 0; maker == 'A' && i < TARE_COUNT_OF(parts); i++)
        if (parts[i].part == part)
            snprintf(name, NAME_SIZE, "Arm %s", parts[i].name);
    return true;
}

/* One short read makes the kernel describe only the first CPU. */
static void read_first_cpu(char *name)
{
    static const char keys[][16] = {"\nmodel name", "\nuarch", "\ncpu\t", "\nisa"};
    char text[512];
    tare_sysfs_text(text, sizeof text, "/proc/cpuinfo");
    for (size_t i = 0; !*name && i < TARE_COUNT_OF(keys); i++) {
        const char *line = strstr(text, keys[i]), *colon = line ? strchr(line, ':') : NULL;
        if (colon)
            snprintf(name, NAME_SIZE, "%.*s", (int)strcspn(colon + 1, "\n"), colon + 1);
    }
}

void tare_host_describe(struct tare_profile *profile)
{
    char name[NAME_SIZE] = "";
    struct utsname system = {0};
    uname(&system);
    if (!ask_x86(name) && !ask_arm(name))
        read_first_cpu(name);
    for (size_t length = strlen(name); length && name[length - 1] == ' ';)
        name[--length] = '\0';
    profile->host.cpu =
        tare_profile_text(profile, *name ? name + strspn(name, " ") : system.machine);
    profile->host.kernel = tare_profile_text(profile, system.release);
    profile->host.architecture = tare_profile_text(profile, system.machine);
    profile->host.cpus = sysconf(_SC_NPROCESSORS_ONLN);
}
