#include "experiment/pin.h"

#include "base/error.h"
#include "launch/launcher.h"
#include "linux/events/sysfs.h"

#include <string.h>

/* The kernel leaves out in silence the CPUs that it cannot give. */
static int pin_self(const char *list, struct tare_cpus *wanted)
{
    struct tare_cpus given = {0};
    if (tare_cpus_parse(wanted, list) < 0)
        return tare_fail(EINVAL, "--pin takes CPUs such as 2 or 0-3,8, not '%s'", list);
    if (sched_setaffinity(0, sizeof *wanted, wanted->sets) < 0 ||
        sched_getaffinity(0, sizeof given, given.sets) < 0 ||
        !CPU_EQUAL_S(sizeof given, given.sets, wanted->sets))
        return tare_fail(EINVAL, "cannot pin to CPU %s: it is absent, offline or not allowed here",
                         list);
    return 0;
}

int tare_pin_check(const char *list)
{
    struct tare_cpus before = {0}, wanted;
    sched_getaffinity(0, sizeof before, before.sets);
    int result = pin_self(list, &wanted);
    sched_setaffinity(0, sizeof before, before.sets);
    return result;
}

int tare_pin(const char *list)
{
    struct tare_cpus cpus;
    struct tare_launcher *launcher;
    int result = pin_self(list, &cpus) ?: tare_launcher_get(&launcher);
    if (result == 0 && sched_setaffinity(launcher->pid, sizeof cpus, cpus.sets) < 0)
        return tare_fail(errno, "cannot pin to CPU %s: %s", list, strerror(errno));
    return result;
}
