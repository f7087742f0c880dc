/* Vendors' event names, through libpfm4. It is loaded only when a name needs it, because relocating
 * its tables takes longer than all the rest of start-up. */
#include "base/array.h"
#include "base/ascii.h"
#include "linux/events/names.h"
#include "linux/events/sysfs.h"

/* libpfm4's copy of the kernel's header would clash with the real one. */
#define __PERFMON_PERF_EVENT_H__
#include <perfmon/pfmlib_perf_event.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static struct {
    bool loaded;
    __typeof__(pfm_initialize) *initialize;
    __typeof__(pfm_strerror) *strerror;
    __typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
    __typeof__(pfm_get_pmu_info) *get_pmu_info;
    __typeof__(pfm_get_event_info) *get_event_info;
    __typeof__(pfm_get_event_attr_info) *get_event_attr_info;
    __typeof__(pfm_get_event_next) *get_event_next;
} pfm;

static void load(void)
{
    void *library = dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL);
#define FIND(call) (pfm.call = dlsym(library, "pfm_" #call))
    pfm.loaded = library && FIND(initialize) && FIND(strerror) && FIND(get_os_event_encoding) &&
                 FIND(get_pmu_info) && FIND(get_event_info) && FIND(get_event_attr_info) &&
                 FIND(get_event_next) && pfm.initialize() == PFM_SUCCESS;
}

bool tare_vendor_library_loads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return pfm.loaded;
}

/* Steps to the next PMU that libpfm4 knows, present or not. Start with *id at 0. */
static bool next_pmu(int *id, pfm_pmu_info_t *pmu)
{
    /* The library may be newer than its header, and know more. */
    while (++*id < 2 * PFM_PMU_MAX) {
        *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
        if (pfm.get_pmu_info((pfm_pmu_t)*id, pmu) == PFM_SUCCESS &&
            pmu->type != PFM_PMU_TYPE_OS_GENERIC)
            return true;
    }
    return false;
}

bool tare_vendor_library_knows_cpu(void)
{
    pfm_pmu_info_t pmu;
    for (int id = 0; tare_vendor_library_loads() && next_pmu(&id, &pmu);)
        if (pmu.is_present && pmu.type == PFM_PMU_TYPE_CORE && pmu.pmu != PFM_PMU_INTEL_X86_ARCH)
            return true;
    return false;
}

static bool describe(int index, pfm_event_info_t *info)
{
    *info = (pfm_event_info_t){.size = sizeof *info};
    return index >= 0 && pfm.get_event_info(index, PFM_OS_NONE, info) == PFM_SUCCESS;
}

/* Keeps what to count and at which privilege. Gives a libpfm4 status. */
static int encode(const char *name, struct perf_event_attr *attr, struct tare_event *event,
                  pfm_pmu_info_t *pmu)
{
    /* libpfm4 writes into its own idea of the struct, which may be longer than ours. */
    union {
        struct perf_event_attr attr;
        char room[256];
    } full = {.room = {0}};
    pfm_perf_encode_arg_t argument = {.attr = &full.attr, .size = sizeof argument};
    int status = pfm.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
    if (status != PFM_SUCCESS)
        return status;
    *attr = (struct perf_event_attr){.type = full.attr.type,
                                     .config = full.attr.config,
                                     .config1 = full.attr.config1,
                                     .config2 = full.attr.config2};
    if (full.attr.exclude_user != full.attr.exclude_kernel)
        event->privilege = full.attr.exclude_user ? TARE_PRIVILEGE_KERNEL : TARE_PRIVILEGE_USER;
    pfm_event_info_t info;
    *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
    return describe(argument.idx, &info) ? pfm.get_pmu_info(info.pmu, pmu) : PFM_ERR_NOTFOUND;
}

static const char *without_pmu(const char *name)
{
    const char *separator = strstr(name, "::");
    return separator ? separator + 2 : name;
}

static void name_canonically(struct tare_event *event, const char *name)
{
    size_t prefix = (size_t)(without_pmu(name) - name), i = 0;
    for (; name[i] && i + 1 < sizeof event->canonical; i++) {
        event->canonical[i] = (i < prefix ? tare_lower : tare_upper)(name[i]);
        if (name[i] == '.')
            event->canonical[i] = ':';
    }
    event->canonical[i] = '\0';
}

/* The events of PMUs that this machine lacks. Asking libpfm4 for them all takes about 10 ms, so
 * it is done once. */
static struct foreign_event {
    const char *name, *pmu;
} * foreign_events;
static size_t foreign_count;

static void list_foreign_events(void)
{
    pfm_pmu_info_t pmu;
    pfm_event_info_t info;
    for (int id = 0; next_pmu(&id, &pmu);)
        for (int index = pmu.first_event; !pmu.is_present && describe(index, &info);
             index = pfm.get_event_next(index))
            TARE_APPEND(foreign_events, foreign_count, (struct foreign_event){info.name, pmu.name});
}

/* The name of a PMU that is not in this machine and has the event, or NULL. */
static const char *found_elsewhere(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_foreign_events);
    const char *base = without_pmu(name);
    size_t length = strcspn(base, ":.");
    for (size_t i = 0; i < foreign_count; i++)
        if (tare_spells(base, length, foreign_events[i].name) &&
            (base == name || tare_spells(name, base - name - 2, foreign_events[i].pmu)))
            return foreign_events[i].pmu;
    return NULL;
}

static void encode_on_all_core_types(struct tare_event *event, const char *name, const char *owner,
                                     const struct tare_core_types *cores)
{
    unsigned found = 0;
    pfm_pmu_info_t pmu, same;
    for (int id = 0; next_pmu(&id, &pmu);) {
        char qualified[256];
        struct perf_event_attr attr;
        snprintf(qualified, sizeof qualified, "%s::%s", pmu.name, name);
        if (!pmu.is_present || encode(qualified, &attr, event, &same) != PFM_SUCCESS)
            continue;
        for (int i = 0; i < cores->count; i++)
            if (cores->items[i].type == attr.type) {
                event->attrs[i] = attr;
                found |= 1U << i;
            }
    }
    event->core_types = cores->count;
    if (found + 1 != 1U << cores->count)
        tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                            "only some core types have it; %s::%s counts on those alone", owner,
                            name);
}

/* On Arm, libpfm4 knows the first CPU alone, and its encoding names no core type. */
static bool lacks_core_type(const struct tare_event *event, struct tare_core_types *cores)
{
    return tare_core_types_find(cores) && !tare_starts_with(cores->items[0].name, "cpu_") &&
           event->attrs[0].type == PERF_TYPE_RAW;
}

static void find_socket_cpus(struct tare_event *event)
{
    struct tare_listing *pmus = tare_sysfs_directory(TARE_PMU_DIRECTORY);
    for (const char *pmu; (pmu = tare_sysfs_next(pmus));) {
        int64_t type;
        if (tare_sysfs_integer(&type, TARE_PMU_DIRECTORY "/%s/type", pmu) == 0 &&
            type == event->attrs[0].type)
            tare_sysfs_text(event->cpus, sizeof event->cpus, TARE_PMU_DIRECTORY "/%s/cpumask", pmu);
    }
}

int tare_vendor_resolve(struct tare_event *event, const char *name, struct tare_core_types *cores)
{
    if (!tare_vendor_library_loads())
        return TARE_NOT_MINE;
    pfm_pmu_info_t pmu;
    int status = encode(name, &event->attrs[0], event, &pmu);
    name_canonically(event, name);
    event->source = TARE_SOURCE_HARDWARE;
    if (status == PFM_ERR_NOTFOUND || status == PFM_ERR_NOTSUPP) {
        const char *owner = found_elsewhere(name);
        if (!owner)
            return TARE_NOT_MINE;
        event->needs_counter = true;
        if (tare_vendor_library_knows_cpu())
            tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                                "this CPU has no such event (libpfm4 knows it from %s)", owner);
        else
            tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT, TARE_NO_VENDOR_TABLE);
        return 0;
    }
    if (status != PFM_SUCCESS) {
        struct tare_nearest nearest = {.typed = without_pmu(name)};
        tare_vendor_names(tare_nearest_visit, &nearest);
        return tare_fail(EINVAL, "'%s': %s%s", name, pfm.strerror(status),
                         tare_nearest_hint(&nearest));
    }
    uint32_t type = event->attrs[0].type;
    if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT) {
        event->source = TARE_SOURCE_SOFTWARE;
        return 0;
    }
    event->needs_counter = pmu.type != PFM_PMU_TYPE_UNCORE;
    if (!event->needs_counter)
        find_socket_cpus(event);
    else if (lacks_core_type(event, cores))
        tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                            "libpfm4 does not say which core types have it; name one, as in "
                            "%s/event=0x%llx/",
                            cores->items[0].name, event->attrs[0].config);
    else if (tare_core_types_find(cores) && without_pmu(name) == name)
        encode_on_all_core_types(event, name, pmu.name, cores);
    else
        tare_generic_confine(event, cores);
    return 0;
}

/* `pmu` is "" where the name needs none. */
static void visit_event(const char *pmu, const pfm_event_info_t *info, tare_name_visitor *visit,
                        void *context)
{
    char name[256];
    bool masked = false;
    int length = snprintf(name, sizeof name, "%.40s%s%.100s", pmu, *pmu ? "::" : "", info->name);
    for (int i = 0; i < info->nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm.get_event_attr_info(info->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        snprintf(name + length, sizeof name - (size_t)length, ":%s", mask.name);
        visit(context, "vendor", name, mask.desc ? mask.desc : "");
        masked = true;
    }
    if (!masked)
        visit(context, "vendor", name, info->desc ? info->desc : "");
}

void tare_vendor_names(tare_name_visitor *visit, void *context)
{
    pfm_pmu_info_t pmu;
    pfm_event_info_t info;
    bool hybrid = tare_core_types_find(&(struct tare_core_types){0}) > 1;
    for (int id = 0; tare_vendor_library_loads() && next_pmu(&id, &pmu);)
        for (int index = pmu.first_event; pmu.is_present && describe(index, &info);
             index = pfm.get_event_next(index))
            visit_event(hybrid || pmu.type != PFM_PMU_TYPE_CORE ? pmu.name : "", &info, visit,
                        context);
}
