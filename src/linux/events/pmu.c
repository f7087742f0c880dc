/* Events that sysfs describes: PMU/TERM=VALUE,.../ and the aliases in a PMU's events folder. */
#include "base/ascii.h"
#include "base/error.h"
#include "linux/events/names.h"
#include "linux/events/sysfs.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PMU_FILE(file) TARE_PMU_DIRECTORY "/%s/" file

static bool starts_with_any(const char *text, const char *prefixes)
{
    for (size_t length; (length = strcspn(prefixes, " ")); prefixes += length + 1)
        if (!strncmp(text, prefixes, length))
            return true;
    return false;
}

bool tare_pmu_is_core(const char *pmu)
{
    return !strcmp(pmu, "cpu") || starts_with_any(pmu, "cpu_ armv apple_ cpum_cf ");
}

/* PMUs that other machines have, as against typos. */
static bool is_known_elsewhere(const char *pmu)
{
    return tare_pmu_is_core(pmu) ||
           starts_with_any(pmu, "uncore_ amd_ arm_ intel_ cstate_ ibs_ hisi_ nvidia_ power msr ");
}

static int by_type(const void *one, const void *other)
{
    const struct tare_core_type *a = one, *b = other;
    return (a->type > b->type) - (a->type < b->type);
}

int tare_core_types_find(struct tare_core_types *cores)
{
    if (cores->known)
        return cores->count;
    cores->known = true;
    int count = 0;
    bool hybrid = false;
    struct tare_listing *pmus = tare_sysfs_directory(TARE_PMU_DIRECTORY);
    for (const char *pmu; (pmu = tare_sysfs_next(pmus));) {
        char cpus[8];
        if (!tare_pmu_is_core(pmu) || !strcmp(pmu, "cpu"))
            continue;
        /* A Core i5-12400 lists small cores that it does not have. */
        bool empty = tare_sysfs_text(cpus, sizeof cpus, PMU_FILE("cpus"), pmu) == 0 && !*cpus;
        hybrid |= empty || count > 0 || tare_starts_with(pmu, "cpu_");
        if (!empty && count < TARE_MAX_CORE_TYPES)
            snprintf(cores->items[count++].name, sizeof cores->items[0].name, "%.47s", pmu);
    }
    if (!hybrid)
        return 0;
    for (int i = 0; i < count; i++) {
        int64_t type;
        if (tare_sysfs_integer(&type, PMU_FILE("type"), cores->items[i].name) < 0)
            return 0;
        cores->items[i].type = (uint32_t)type;
    }
    qsort(cores->items, (size_t)count, sizeof cores->items[0], by_type);
    return cores->count = count;
}

static __u64 *config_field(struct perf_event_attr *attr, const char *name, size_t length)
{
    if (tare_spells(name, length, "config"))
        return &attr->config;
    if (tare_spells(name, length, "config1"))
        return &attr->config1;
    return tare_spells(name, length, "config2") ? &attr->config2 : NULL;
}

/* Spreads `value` over the bits that a format such as "config:0-7,32-35" names. */
static int deposit(struct perf_event_attr *attr, const char *key, const char *format,
                   uint64_t value)
{
    size_t length = strcspn(format, ":");
    __u64 *field = config_field(attr, format, length);
    struct tare_cpus bits; /* the same list syntax */
    if (!field || !format[length] || tare_cpus_parse(&bits, format + length + 1) < 0)
        return tare_fail(EINVAL, "'%s' has the format '%s', which tare cannot set", key, format);
    int width = 0;
    for (int bit = 0; bit < 64; bit++)
        if (tare_cpus_have(&bits, bit)) {
            *field = (*field & ~(1ULL << bit)) | (value & 1) << bit;
            value >>= 1;
            width++;
        }
    return value ? tare_fail(EINVAL, "the value of '%s' does not fit its %d bits", key, width) : 0;
}

static int term_value(const struct tare_term *term, unsigned long long *value)
{
    *value = 1;
    if (!term->value)
        return 0;
    char *end;
    errno = 0;
    bool hex = term->value[0] == '0' && tare_lower(term->value[1]) == 'x';
    *value = strtoull(term->value, &end, hex ? 16 : 10);
    if (term->value[0] < '0' || term->value[0] > '9' || *end || errno)
        return tare_fail(EINVAL, "'%s' needs a number, not '%s'", term->key, term->value);
    return 0;
}

static int apply_field(struct perf_event_attr *attr, const char *pmu, const struct tare_term *term)
{
    char format[64] = "";
    if (config_field(attr, term->key, strlen(term->key)))
        snprintf(format, sizeof format, "%s:0-63", term->key);
    else if (tare_sysfs_text(format, sizeof format, PMU_FILE("format/%s"), pmu, term->key) < 0)
        return TARE_NOT_MINE;
    unsigned long long value;
    int result = term_value(term, &value);
    return result < 0 ? result : deposit(attr, term->key, format, value);
}

static bool is_alias(const char *file)
{
    return !strchr(file, '.'); /* NAME.scale, NAME.unit and the like describe NAME */
}

/* `given` are the terms beside the alias, which must fill in each of its "KEY=?". */
static int apply_alias(struct perf_event_attr *attr, const char *pmu, const char *alias,
                       const struct tare_term *given, int count)
{
    char text[256], *rest = text;
    if (!is_alias(alias) || tare_sysfs_text(text, sizeof text, PMU_FILE("events/%s"), pmu, alias))
        return TARE_NOT_MINE;
    for (char *value; (value = strsep(&rest, ","));) {
        const char *key = strsep(&value, "=");
        int result = TARE_NOT_MINE;
        if (!value || strcmp(value, "?") != 0)
            result = apply_field(attr, pmu, &(struct tare_term){key, value});
        for (int i = 0; result > 0 && i < count; i++)
            if (!strcmp(given[i].key, key))
                result = 0;
        if (result)
            return result < 0 ? result
                              : tare_fail(EINVAL, "'%s' needs a value for '%s'", alias, key);
    }
    return 0;
}

int tare_alias_encode(struct perf_event_attr *attr, const char *pmu, const char *alias)
{
    return apply_alias(attr, pmu, alias, NULL, 0);
}

/* Counts go into one of tare's units where there is one. Others stay raw, beside their scale. */
static void take_unit(struct tare_event *event)
{
    static const struct {
        char name[8];
        enum tare_unit unit;
        double size;
    } units[] = {{"", TARE_UNIT_COUNT, 1},
                 {"Joules", TARE_UNIT_NJ, 1e9},
                 {"MiB", TARE_UNIT_BYTES, 1 << 20},
                 {"bytes", TARE_UNIT_BYTES, 1}};
    for (size_t i = 0; event->scale > 0 && i < TARE_COUNT_OF(units); i++)
        if (tare_spells(event->scale_unit, strlen(event->scale_unit), units[i].name)) {
            event->unit = units[i].unit;
            event->factor = event->scale * units[i].size;
            event->scale = *event->scale_unit ? 1 / units[i].size : 0;
        }
}

static void read_scale(struct tare_event *event, const char *pmu, const char *alias)
{
    char text[64];
    if (tare_sysfs_text(text, sizeof text, PMU_FILE("events/%s.scale"), pmu, alias) < 0)
        return;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return;
    event->scale = strtod_l(text, NULL, plain);
    freelocale(plain);
    tare_sysfs_text(event->scale_unit, sizeof event->scale_unit, PMU_FILE("events/%s.unit"), pmu,
                    alias);
    take_unit(event);
}

static void visit_folder(struct tare_listing *folder, struct tare_nearest *nearest)
{
    for (const char *name; (name = tare_sysfs_next(folder));)
        if (is_alias(name))
            tare_nearest_visit(nearest, "pmu", name, "");
}

static int apply_term(struct tare_event *event, const char *pmu, const struct tare_term *terms,
                      int count, int place)
{
    const struct tare_term *term = &terms[place];
    int result = apply_field(&event->attrs[0], pmu, term);
    if (result == TARE_NOT_MINE && !term->value) {
        result = apply_alias(&event->attrs[0], pmu, term->key, terms, count);
        if (result == 0)
            read_scale(event, pmu, term->key);
    }
    if (result != TARE_NOT_MINE)
        return result;

    struct tare_event generic = {0};
    if (!term->value && tare_pmu_is_core(pmu) &&
        !tare_generic_resolve(&generic, term->key, &(struct tare_core_types){.known = true}) &&
        generic.needs_counter) {
        if (generic.attrs[0].type != PERF_TYPE_RAW)
            event->attrs[0].type = generic.attrs[0].type;
        event->attrs[0].config = generic.attrs[0].config;
        return 0;
    }
    struct tare_nearest nearest = {.typed = term->key};
    visit_folder(tare_sysfs_directory(PMU_FILE("format"), pmu), &nearest);
    visit_folder(tare_sysfs_directory(PMU_FILE("events"), pmu), &nearest);
    return tare_fail(EINVAL, "the PMU '%s' has no term or event '%s'%s", pmu, term->key,
                     tare_nearest_hint(&nearest));
}

/* False if the name does not fit. */
static bool name_terms(struct tare_event *event, const char *pmu, const struct tare_term *terms,
                       int count)
{
    size_t size = sizeof event->canonical;
    size_t length = (size_t)snprintf(event->canonical, size, "%s/", pmu);
    for (int i = 0; i < count && length < size; i++) {
        unsigned long long value;
        char number[24] = "";
        if (terms[i].value && term_value(&terms[i], &value) == 0)
            snprintf(number, sizeof number, "=0x%llx", value);
        length += (size_t)snprintf(event->canonical + length, size - length, "%s%s%c", terms[i].key,
                                   number, i + 1 < count ? ',' : '/');
    }
    return length < size;
}

static int missing_pmu(struct tare_event *event, const char *pmu)
{
    if (is_known_elsewhere(pmu)) {
        tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT, "this machine has no PMU '%s'",
                            pmu);
        return 0;
    }
    struct tare_nearest nearest = {.typed = pmu};
    visit_folder(tare_sysfs_directory(TARE_PMU_DIRECTORY), &nearest);
    return tare_fail(EINVAL, "unknown PMU '%s'%s", pmu, tare_nearest_hint(&nearest));
}

/* On a hybrid CPU, ties an event to the core type whose PMU was named. */
static void bind_to_core_type(struct tare_event *event, uint32_t type,
                              struct tare_core_types *cores)
{
    struct perf_event_attr own = event->attrs[0];
    if (own.type != type)
        own.config |= (uint64_t)type << PERF_PMU_TYPE_SHIFT;
    event->attrs[0].type = type;
    tare_generic_confine(event, cores);
    for (int i = 0; i < cores->count; i++)
        if (cores->items[i].type == type)
            event->attrs[i] = own;
}

int tare_pmu_resolve(struct tare_event *event, const char *pmu, const struct tare_term *terms,
                     int count, struct tare_core_types *cores, int *fault)
{
    int64_t type;
    *fault = -1;
    if (!name_terms(event, pmu, terms, count))
        return tare_fail(EINVAL, "these terms are too long; give their sum as config=VALUE");
    event->source = TARE_SOURCE_HARDWARE;
    event->needs_counter = tare_pmu_is_core(pmu);
    if (!count)
        return tare_fail(EINVAL, "'%s' needs an event between its slashes", pmu);
    if (!strcmp(pmu, "cpu") && tare_core_types_find(cores) == 1)
        pmu = cores->items[0].name;
    if (tare_sysfs_integer(&type, PMU_FILE("type"), pmu) < 0) {
        int result = event->needs_counter ? TARE_NOT_MINE
                                          : tare_boxes_resolve(event, pmu, terms, count, fault);
        name_terms(event, pmu, terms, count);
        return result == TARE_NOT_MINE ? missing_pmu(event, pmu) : result;
    }

    event->attrs[0].type = (uint32_t)type;
    for (*fault = 0; *fault < count; ++*fault) {
        int result = apply_term(event, pmu, terms, count, *fault);
        if (result < 0)
            return result;
    }
    if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT)
        event->source = TARE_SOURCE_SOFTWARE;
    if (!event->needs_counter)
        tare_sysfs_text(event->cpus, sizeof event->cpus, PMU_FILE("cpumask"), pmu);
    else if (tare_core_types_find(cores))
        bind_to_core_type(event, (uint32_t)type, cores);
    return 0;
}

static bool has_alias(const char *pmu, const char *alias)
{
    char text[8];
    return tare_sysfs_text(text, sizeof text, PMU_FILE("events/%s"), pmu, alias) == 0;
}

static int resolve_on_all_core_types(struct tare_event *event, const char *pmu, const char *alias,
                                     const struct tare_core_types *cores)
{
    snprintf(event->canonical, sizeof event->canonical, "%s", alias);
    event->source = TARE_SOURCE_HARDWARE;
    event->needs_counter = true;
    event->core_types = cores->count;
    for (int i = 0; i < cores->count; i++) {
        event->attrs[i].type = cores->items[i].type;
        int result = tare_alias_encode(&event->attrs[i], cores->items[i].name, alias);
        if (result < 0)
            return result;
        if (result == TARE_NOT_MINE)
            tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                                "only some core types have it; %s/%s/ counts on those alone", pmu,
                                alias);
        else
            read_scale(event, cores->items[i].name, alias);
    }
    return 0;
}

int tare_alias_resolve(struct tare_event *event, const char *name, struct tare_core_types *cores)
{
    char alias[sizeof event->name] = "", owner[256] = "";
    for (size_t i = 0; name[i] && i + 1 < sizeof alias; i++)
        alias[i] = tare_lower(name[i]);
    if (!is_alias(alias) || strchr(alias, ':'))
        return TARE_NOT_MINE;
    int owners = 0, fault;
    struct tare_listing *pmus = tare_sysfs_directory(TARE_PMU_DIRECTORY);
    for (const char *pmu; (pmu = tare_sysfs_next(pmus));)
        if (!tare_pmu_is_core(owner) && has_alias(pmu, alias)) {
            snprintf(owner, sizeof owner, "%s", pmu);
            owners++;
        }
    if (!owners)
        return TARE_NOT_MINE;
    if (owners > 1 && !tare_pmu_is_core(owner))
        return tare_fail(EINVAL, "%d PMUs have '%s'; name one, as in %s/%s/", owners, alias, owner,
                         alias);
    if (tare_pmu_is_core(owner) && tare_core_types_find(cores))
        return resolve_on_all_core_types(event, owner, alias, cores);
    return tare_pmu_resolve(event, owner, &(struct tare_term){alias, NULL}, 1, cores, &fault);
}

void tare_alias_names(tare_name_visitor *visit, void *context)
{
    struct tare_listing *pmus = tare_sysfs_directory(TARE_PMU_DIRECTORY);
    for (const char *pmu; (pmu = tare_sysfs_next(pmus));) {
        struct tare_listing *aliases = tare_sysfs_directory(PMU_FILE("events"), pmu);
        for (const char *alias; (alias = tare_sysfs_next(aliases));) {
            char name[520], terms[256];
            if (!is_alias(alias))
                continue;
            snprintf(name, sizeof name, "%s/%s/", pmu, alias);
            tare_sysfs_text(terms, sizeof terms, PMU_FILE("events/%s"), pmu, alias);
            visit(context, "pmu", name, terms);
        }
    }
}
