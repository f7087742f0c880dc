/* Events of a whole socket: sums over numbered uncore PMUs, and tare's names for the usual ones. */
#include "base/ascii.h"
#include "linux/events/names.h"
#include "linux/events/sysfs.h"

#include <stdio.h>
#include <string.h>

static bool is_box_of(const char *pmu, const char *family)
{
    if (!tare_starts_with(pmu, family))
        return false;
    const char *rest = pmu + strlen(family);
    return !*rest || (*rest == '_' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]);
}

/* False if they do not fit. */
static bool add_cpus(struct tare_event *event, const char *pmu)
{
    char own[sizeof event->cpus], all[sizeof own + 2], part[sizeof own + 2];
    tare_sysfs_text(own, sizeof own, TARE_PMU_DIRECTORY "/%s/cpumask", pmu);
    snprintf(all, sizeof all, ",%s,", event->cpus);
    snprintf(part, sizeof part, ",%s,", own);
    size_t length = strlen(event->cpus), room = sizeof event->cpus - length;
    return !*own || strstr(all, part) ||
           (size_t)snprintf(event->cpus + length, room, ",%s", own) < room;
}

int tare_boxes_resolve(struct tare_event *event, const char *family, const struct tare_term *terms,
                       int count, int *fault)
{
    int result = TARE_NOT_MINE;
    struct tare_listing *pmus = tare_sysfs_directory(TARE_PMU_DIRECTORY);
    for (const char *pmu; (pmu = tare_sysfs_next(pmus));) {
        int64_t type;
        if (result < 0 || !is_box_of(pmu, family) ||
            tare_sysfs_integer(&type, TARE_PMU_DIRECTORY "/%s/type", pmu) < 0)
            continue;
        if (result == TARE_NOT_MINE)
            result = tare_pmu_resolve(event, pmu, terms, count,
                                      &(struct tare_core_types){.known = true}, fault);
        if (event->box_count < TARE_MAX_BOXES && add_cpus(event, pmu))
            event->boxes[event->box_count++] = (uint16_t)type;
        else
            tare_event_obstruct(event, TARE_OBSTACLE_RESOURCES,
                                "tare adds at most %d PMUs; name each, as in %.60s", TARE_MAX_BOXES,
                                pmu);
    }
    return result;
}

enum { CACHE_LINE = 64 };

static const struct socket_event {
    char name[16], description[56];
    enum tare_unit unit;
    /* The first that this machine has. With no alias, it is a count of AMD's CAS commands. */
    struct source {
        char family[24], alias[16], rdwrmask[2];
    } sources[4];
} socket_events[] = {
    {"package-energy",
     "Energy that the sockets used, from RAPL",
     TARE_UNIT_NJ,
     {{"power", "energy-pkg", ""}}},
    {"memory-energy",
     "Energy that the sockets' memory used, from RAPL",
     TARE_UNIT_NJ,
     {{"power", "energy-ram", ""}}},
    {"memory-reads",
     "Bytes that the memory controllers read",
     TARE_UNIT_BYTES,
     {{"uncore_imc", "cas_count_read", ""},
      {"uncore_imc", "data_reads", ""},
      {"uncore_imc_free_running", "data_read", ""},
      {"amd_umc", "", "1"}}},
    {"memory-writes",
     "Bytes that the memory controllers wrote",
     TARE_UNIT_BYTES,
     {{"uncore_imc", "cas_count_write", ""},
      {"uncore_imc", "data_writes", ""},
      {"uncore_imc_free_running", "data_write", ""},
      {"amd_umc", "", "2"}}},
};

static bool resolve_source(struct tare_event *event, const struct source *source,
                           enum tare_unit unit)
{
    const struct tare_term alias = {source->alias, NULL},
                           commands[] = {{"event", "0x0a"}, {"rdwrmask", source->rdwrmask}};
    struct tare_event found = *event;
    int fault, result = *source->alias
                            ? tare_boxes_resolve(&found, source->family, &alias, 1, &fault)
                            : tare_boxes_resolve(&found, source->family, commands, 2, &fault);
    if (!*source->alias) {
        found.unit = TARE_UNIT_BYTES;
        found.factor = CACHE_LINE;
    }
    if (result != 0 || found.unit != unit)
        return false;
    *event = found;
    return true;
}

int tare_socket_resolve(struct tare_event *event, const char *name)
{
    for (size_t i = 0; i < TARE_COUNT_OF(socket_events); i++) {
        const struct socket_event *known = &socket_events[i];
        bool found = false;
        if (!tare_spells(name, strlen(name), known->name))
            continue;
        for (size_t j = 0; !found && j < TARE_COUNT_OF(known->sources); j++)
            found =
                *known->sources[j].family && resolve_source(event, &known->sources[j], known->unit);
        snprintf(event->canonical, sizeof event->canonical, "%.15s", known->name);
        event->source = TARE_SOURCE_HARDWARE;
        event->unit = known->unit;
        if (!found)
            tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT, "this machine shows no %s",
                                known->unit == TARE_UNIT_NJ ? "RAPL counter for it"
                                                            : "memory controller that tare knows");
        return 0;
    }
    return TARE_NOT_MINE;
}

void tare_socket_names(tare_name_visitor *visit, void *context)
{
    for (size_t i = 0; i < TARE_COUNT_OF(socket_events); i++)
        visit(context, "tool", socket_events[i].name, socket_events[i].description);
}
